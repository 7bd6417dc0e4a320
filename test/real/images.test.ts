import { expect } from 'vitest';
import { LARGEST_IMAGE } from '../../src/agents/images.ts';
import { image } from '../support/images.ts';
import { testWith } from '../support/needs.ts';
import { createRealWorld, withoutOwnRetries } from '../support/real.ts';

const test = testWith('bwrap');

for (const [agent, role, imageBlock] of [
  ['codex', 'implementer', /"type":"input_image"/g],
  ['claude', 'reviewer', /"type":"image"/g],
]) {
  test(`${agent}'s model gets each image with its name, up to the largest that we send`, async () => {
    const world = await createRealWorld();
    const [small, large] = [image('small.png'), image('large.png', Math.floor(Math.sqrt(LARGEST_IMAGE)) - 1)];
    const { message, failure, requests, transcript } = await world.turn(agent, role, undefined, {}, [small, large]);
    expect({ message, failure }).toEqual({ message: 'Done.', failure: undefined });
    const [{ text }] = requests;
    expect(text.match(imageBlock)).toHaveLength(2);
    const parts = ['small.png', small.data.toString('base64'), 'large.png', 'Go on.'].map((part) => text.indexOf(part));
    expect(parts).not.toContain(-1);
    expect(parts).toEqual(parts.toSorted((a, b) => a - b));
    expect(transcript).toBe('Done.\n\n');
  });

  test(`${agent} is not blamed when its model refuses an image`, async () => {
    const world = await createRealWorld();
    const error = { type: 'invalid_request_error', message: 'Could not process image' };
    world.model.fault = { status: 400, body: { type: 'error', error } };
    const { failure } = await world.turn(agent, role, undefined, {}, [image('a.png')]);
    expect(failure).toMatchObject({ kind: 'images' });
  });
}

test("a fault of the model's API is still one when the images make our prompt too long for one read", async () => {
  const world = withoutOwnRetries(await createRealWorld());
  world.model.fault = { status: 529 };
  const images = ['a', 'b', 'c', 'd'].map((name) => image(`${name}.png`, 1700));
  expect((await world.turn('claude', 'implementer', undefined, {}, images)).failure).toMatchObject({ kind: 'api' });
});
