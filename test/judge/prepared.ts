// The judge by itself, on a base whose gates have run: real git and real test runners, and no run around them.
//
//   const base = shared(() => prepare({ files, config }));
//   const { outcome, doubts } = await (await base()).judge(solve(), [proof]);      // the gates, and then these
//   await (await base()).judge(solve(), [proof], { reviewer: [approve()] });

import fs from 'node:fs';
import path from 'node:path';
import { toMerged } from 'es-toolkit';
import { expect } from 'vitest';
import { graft } from '../../src/git/tree.ts';
import { resultsOf } from '../../src/judge/dossier.ts';
import { judge } from '../../src/judge/judge.ts';
import { FOR_A_MERGE } from '../../src/judge/policy.ts';
import { doubtsIn } from '../../src/judge/result.ts';
import { summarize, summaryAsText } from '../../src/judge/summary.ts';
import { gates } from '../../src/judge/verifiers/gates.ts';
import { runBaseline } from '../../src/project/baseline.ts';
import { readProject } from '../../src/project/read.ts';
import { contextFor } from '../../src/run/briefing.ts';
import { issueText } from '../../src/run/issue/text.ts';
import { openScratchSession } from '../../src/session/scratch.ts';
import { readSurroundings } from '../../src/session/session.ts';
import { ISSUE, NAMED } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

/** The project with named tests, unless it `isPlain`. */
export async function prepare({ isPlain = false, files = {}, config = {}, env = {}, ...more } = {}) {
  const named = isPlain ? { config: { gates: { test: 'sh check.sh' } } } : NAMED;
  const settings = { ...named.config, ...config, tests: { mutants: 'veto', ...config.tests } };
  const world = await createWorld({ files: { ...named.files, ...files }, config: settings, ...more });
  Object.assign(world.env, env);
  const project = world.project();
  const events = [];
  const options = { project, signal: new AbortController().signal, onEvent: (event) => events.push(event) };
  const opened = await openScratchSession(options, await readSurroundings(project), 'judge');
  const { workspace } = await readProject(opened.workspace, world.base, world.scratch);
  await runBaseline(workspace, world.base, world.scratch);
  const context = contextFor({ brief: issueText({ ...ISSUE, comments: [] }), rules: opened.rules }, 'claude', 1);
  const brief = { agent: 'claude', round: 1, context, askingWords: [ISSUE.body] };
  /** The size of a file in the home folder, to which commands add a byte. */
  const counted = (name) => fs.statSync(path.join(world.env.HOME, name), { throwIfNoEntry: false })?.size ?? 0;

  async function judgeStep(
    { write },
    verifiers = [],
    { reviewer, settings = {}, acceptances, first = [gates], ...rest } = {},
  ) {
    const raw = Object.entries(write).map(([path, text]) => ({
      path,
      content: text === null ? undefined : { bytes: Buffer.from(text) },
    }));
    const commit = await graft(workspace.store.git, world.base, raw);
    const revision = { base: world.base, commit };
    const logDir = fs.mkdtempSync(path.join(world.scratch, 'round-'));
    const candidate = { ...revision, label: 'it', change: await workspace.store.change(revision), logDir, ...rest };
    const session = {
      ...opened,
      workspace,
      ask: world.ask({ reviewer }),
      settings: toMerged(opened.settings, settings),
    };
    const policy = { screening: [...first, ...verifiers], review: reviewer && FOR_A_MERGE.review };
    const before = counted('runs');
    world.calls.length = events.length = 0;
    const { dossier, decision } = await judge(session, candidate, policy, { brief, acceptances });
    const results = resultsOf(dossier);
    return {
      outcome: decision.outcome,
      reason: decision.reasons.join('\n'),
      dossier,
      doubts: doubtsIn(results),
      facts: Object.assign({}, ...results.map(({ facts }) => facts)),
      summary: summaryAsText(summarize(dossier)),
      prompts: world.prompts('reviewer'),
      runs: counted('runs') - before,
      events: [...events],
      logDir,
    };
  }
  return { world, counted, judge: judgeStep };
}

/** For a base that only one test needs. */
export async function judgeOnce(options, ...what) {
  return (await prepare(options)).judge(...what);
}

export const refusal = (outcome, reason) => ({ outcome, reason: expect.stringMatching(reason) });

/** A test command that counts its runs. */
export const counting = (command) => `printf x >> "$HOME/runs"; ${command}`;

/** An expression that counts its evaluations from 1, across processes. */
export const NTH =
  "(require('fs').appendFileSync(process.env.HOME + '/n', 'x'), require('fs').statSync(process.env.HOME + '/n').size)";
