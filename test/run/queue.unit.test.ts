import path from 'node:path';
import { expect, test } from 'vitest';
import { lock } from '../../src/support/lock.ts';
import { waitInLine } from '../../src/support/queue.ts';
import { scratchDir } from '../support/world.ts';

const ask = (file, name, more = {}) =>
  waitInLine(file, {
    name,
    patience: 60_000,
    limit: 60_000,
    signal: new AbortController().signal,
    onWait: async () => {},
    ...more,
  });

test('turns come in the order of asking, although the holder asks again at once', async () => {
  const file = path.join(scratchDir(), 'merge.lock');
  const order = [];
  const take = async (name) => {
    const { held } = await ask(file, name);
    order.push(name);
    held[Symbol.dispose]();
  };
  const first = await ask(file, 'a');
  const waiting = ['b', 'c', 'd'].map(take);
  first.held[Symbol.dispose]();
  await Promise.all([...waiting, take('a')]);
  expect(order).toEqual(['b', 'c', 'd', 'a']);
});

test('the wait ends for a holder that shows no sign of life, and at its limit for one that does', async () => {
  const file = path.join(scratchDir(), 'merge.lock');
  {
    using _ = lock(file);
    expect(await ask(file, 'b', { patience: 100 })).toEqual({ held: undefined, holder: 'another run' });
  }
  using _ = (await ask(file, 'a')).held;
  const told = [];
  expect(await ask(file, 'b', { limit: 200, onWait: (holder) => told.push(holder) })).toEqual({
    held: undefined,
    holder: 'a',
  });
  expect(told).toEqual(['a']);
});
