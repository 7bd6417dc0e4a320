// Archives for the tests of status, logs and the report to read.

import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { CAMPAIGN_JOURNAL } from '../../src/campaign/journal.ts';
import { appendEvent } from '../../src/journal/lines.ts';
import { approve, breakSum, fixNumber, object } from '../support/calc.ts';

export const logsOf = (world) => path.join(world.root, '.autoresearch/logs');
export const journalOf = (world, name) => path.join(logsOf(world), name, 'events.jsonl');

/** Red gates, then a veto, then a pass at 9.8. Every turn but the first reports a cost, $1.75 in all. */
export const THREE_ROUNDS = {
  implementer: [breakSum(), fixNumber(2, { usd: 0.5, tokens: 1000 }), fixNumber(3, { usd: 0.75, tokens: 2000 })],
  reviewer: [
    { ...object('major'), usd: 0.25 },
    { ...object('suggestion', 'style'), usd: 0.25 },
  ],
};

export const ONE_ROUND = { implementer: [fixNumber(1)], reviewer: [approve()] };
/** One round with red gates, and then a turn that makes no round. */
export const GIVES_UP = { implementer: [breakSum(), { say: 'NEEDS-HUMAN: the issue contradicts the README' }] };

/** Starts a run in this process, and resolves once its reviewer is thinking. `finish` lets it merge. */
export async function runUntilReview(world) {
  let arrive = () => {};
  let release = () => {};
  const arrived = new Promise((resolve) => (arrive = resolve));
  const released = new Promise((resolve) => (release = resolve));
  const think = () => {
    arrive();
    return released.then(() => approve());
  };
  const running = world.run({ ...ONE_ROUND, reviewer: [think] });
  const finish = () => {
    release();
    return running;
  };
  onTestFinished(finish);
  await Promise.race([arrived, running]);
  return { finish };
}

/** Copies issue 21's archive under another name, with its journal's text edited. */
export function copyArchive(world, name, edit = (journal) => journal) {
  fs.cpSync(path.join(logsOf(world), 'issue-21'), path.join(logsOf(world), name), { recursive: true });
  fs.writeFileSync(journalOf(world, name), edit(fs.readFileSync(journalOf(world, name), 'utf8')));
}

/** A campaign that starts at 100, with one experiment for each `[status, metric]`. */
export function writeCampaign(world, results, text = 'Start faster') {
  const record = (event) => appendEvent(journalOf(world, 'optimize-start'), CAMPAIGN_JOURNAL, event);
  const measured = (metric) => metric && { metric, secondary: {}, hints: [] };
  const plan = { goal: text, harness: text, direction: 'lower', evidence: 'default' };
  const lists = { scope: [], offLimits: [], constraints: [] };
  const common = { commit: 'a'.repeat(40), confidence: { basis: 'exact' }, runs: 2 };
  record({ type: 'opened', format: 2, name: 'start', branch: 'autoresearch/start', plan: { ...plan, ...lists } });
  record({
    type: 'baselined',
    ...common,
    fingerprint: 'f',
    metricName: 'ms',
    direction: 'lower',
    measured: measured(100),
  });
  for (const [index, [status, metric]] of results.entries()) {
    record({
      type: 'proposed',
      ...common,
      base: common.commit,
      iteration: index + 1,
      agent: 'codex',
      description: text,
    });
    record({ type: 'judged', ...common, iteration: index + 1, status, reason: text, measured: measured(metric) });
  }
  record({ type: 'ended', outcome: 'finished', note: 'Reached the limit.' });
}
