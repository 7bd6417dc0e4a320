// What a run finds on real repositories before its first turn, with no config: npx tsx bench/repositories.ts CLONE…
// It runs the clones' own code. Whether the commands are the right ones is for a reader of each project's CI to say.
// The clones behind the figures in the manual are listed in corpus.tsv.
import path from 'node:path';
import { countBy } from 'es-toolkit';
import { openProject } from '../src/config/project.ts';
import { recordOfBase, runBaseline } from '../src/project/baseline.ts';
import { readProject } from '../src/project/read.ts';
import { openScratchSession } from '../src/session/scratch.ts';
import { readSurroundings, type Session } from '../src/session/session.ts';
import { explain } from '../src/support/errors.ts';
import { short } from '../src/support/text.ts';

async function tryOut(session: Session): Promise<string[]> {
  const base = await session.workspace.store.user.git.text(['rev-parse', 'HEAD']);
  const logDir = path.join(session.workspace.project.logsDir, 'bench');
  const { workspace, notes: allowances } = await readProject(session.workspace, base, logDir);
  const { notes } = await runBaseline(workspace, base, logDir);
  const { tests } = await recordOfBase(workspace, base, logDir);
  const results = countBy(tests, ({ project, status }) => [project, status].filter(Boolean).join(', '));
  return [`Starts at ${short(base)}.`, ...workspace.gateCommands, JSON.stringify(results), ...allowances, ...notes];
}

for (const clone of process.argv.slice(2)) {
  const project = openProject(clone, process.env);
  const options = { project, signal: new AbortController().signal, onEvent: () => {} };
  await using session = await openScratchSession(options, await readSurroundings(project), 'bench');
  const lines = await tryOut(session).catch((error) => {
    process.exitCode = 1;
    return [explain(error)];
  });
  console.log(`${path.basename(project.root)}\n${lines.join('\n').replace(/^/gm, '  ')}`);
}
