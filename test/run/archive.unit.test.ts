// A stored journal with a line removed.

import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { expect, test } from 'vitest';
import { readJournal } from '../../src/journal/lines.ts';
import { fold } from '../../src/run/fold.ts';
import { RUN_JOURNAL } from '../../src/run/journal.ts';
import { renderLog } from '../../src/run/views/log.ts';
import { Refusal } from '../../src/support/errors.ts';
import { scratchDir } from '../support/world.ts';

const JOURNAL = 'test/fixtures/run-v1/logs/issue-21/events.jsonl';

test('a journal less any line, and cut anywhere after it, is refused or sound', () => {
  const lines = fs.readFileSync(JOURNAL, 'utf8').split(/(?<=\n)/);
  const file = path.join(scratchDir(), 'events.jsonl');
  const read = (kept) => {
    fs.writeFileSync(file, kept.join(''));
    return attempt(() => readJournal(file, RUN_JOURNAL));
  };
  const passed = fold(read(lines)[1]).rounds.filter(({ decision }) => decision?.outcome === 'passed');
  let refusals = 0;
  for (const removed of lines.keys()) {
    let kept = lines.toSpliced(removed, 1);
    const [error] = read(kept);
    if (error) {
      expect(error).toBeInstanceOf(Refusal);
      refusals += 1;
      // As the refusal advises.
      kept = kept.slice(0, Number(/jsonl:(\d+) /.exec(error.message)[1]) - 1);
    }
    const [, events] = read(kept);
    renderLog(fold(events), events);
    for (let end = removed; end <= events.length; end += 1) {
      const { approved, rounds } = fold(events.slice(0, end));
      if (!approved) continue;
      expect(passed.map(({ commit }) => commit)).toContain(rounds.at(-1).commit);
      expect(rounds.at(-1)).toMatchObject({
        screening: expect.any(Array),
        reviewer: expect.any(String),
      });
    }
  }
  expect(refusals).toBeGreaterThan(5);
});
