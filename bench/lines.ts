// What accounting for every line costs: npx tsx bench/lines.ts [EARLIER CLONE COMMIT]
// With a clone of an earlier autoresearch, it times the evidence for a commit of a project's clone, and nothing else.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { sumBy } from 'es-toolkit';
import { execa } from 'execa';
import { z } from 'zod';
import { journalFile, runDir } from '../src/journal/layout.ts';
import { readJournal } from '../src/journal/lines.ts';
import { resultsOf } from '../src/judge/dossier.ts';
import type { Result } from '../src/judge/result.ts';
import { fold } from '../src/run/fold.ts';
import { RUN_JOURNAL } from '../src/run/journal.ts';
import { commitWith, git } from './commits.ts';
import { createProject, RUN_SH, report } from './project.ts';

const SUITE_SECONDS = 30;
const FUNCTIONS = 300;

async function roundWith(functions: number, suiteSeconds: number): Promise<{ seconds: number; results: Result[] }> {
  const files = {
    'test/slow.test.js': `require('node:test')('slow', (_, done) => void setTimeout(done, ${suiteSeconds * 1000}));\n`,
    '.autoresearch/issues/1.md': `# Add ${functions} functions\n`,
  };
  using project = await createProject('lines-agent.mjs', files, {
    setup: false,
    gates: { test: 'node --test test/*.js' },
  });
  // The untested function keeps it from merging.
  await project.run(['sh', '-c', '"$0" 1 1; [ $? = 3 ]', RUN_SH]);
  const events = readJournal(journalFile(runDir(path.join(project.root, '.autoresearch/logs'), '1')), RUN_JOURNAL);
  const timeOf = (type: string): number => Date.parse(events.find((event) => event.type === type)?.at ?? '');
  return {
    seconds: (timeOf('decided') - timeOf('baselined')) / 1000,
    results: fold(events).rounds.flatMap(resultsOf),
  };
}

/** All that `verify` does after the gates. A new comment in each changed file makes the change new to every cache. */
async function secondsOfEvidence(program: string, clone: string, commit: string): Promise<number> {
  const changed = (await git(clone, ['diff', '--name-only', `${commit}^`, commit])).split('\n');
  const texts: Record<string, string> = {};
  for (const file of changed.filter((name) => /\.(?:[jt]s|go|rs|c|java)$/.test(name)))
    texts[file] = `${await git(clone, ['show', `${commit}:${file}`])}\n\n// ${randomUUID()}\n`;
  const salted = await commitWith(clone, { base: `${commit}^`, commit }, texts);
  const { stdout } = await execa(program, ['verify', '--json', salted, '--base', `${commit}^`], {
    cwd: clone,
    reject: false,
  });
  const { results } = z
    .object({ results: z.array(z.object({ verifier: z.string(), seconds: z.number() })) })
    .parse(JSON.parse(stdout));
  return sumBy(results.slice(results.findIndex(({ verifier }) => verifier === 'Gates') + 1), ({ seconds }) => seconds);
}

const [earlier, clone, commit] = process.argv.slice(2);
if (earlier && clone && commit) {
  const before = await secondsOfEvidence(path.resolve(earlier, 'run.sh'), clone, commit);
  const now = await secondsOfEvidence(RUN_SH, clone, commit);
  report(`The earlier program's evidence (${before.toFixed(1)} s) over ours (${now.toFixed(1)} s)`, before / now, {
    atLeast: 3,
  });
} else {
  const slow = await roundWith(2, SUITE_SECONDS);
  report(`A round over its suite of ${SUITE_SECONDS} s`, slow.seconds / SUITE_SECONDS, { atMost: 3 });
  const large = (await roundWith(FUNCTIONS, 0)).results.find(({ verifier }) => verifier === 'Lines');
  const examined = sumBy(large?.lines ?? [], ({ state, from, to }) =>
    /held|^run|not_run/.test(state) ? to - from + 1 : 0,
  );
  report(`Functions examined, in ${large?.seconds.toFixed(0)} s`, examined, { atLeast: FUNCTIONS });
}
