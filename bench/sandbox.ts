// What the sandbox costs: npx tsx bench/sandbox.ts [EARLIER CLONE SETUP]
// With a clone of an earlier autoresearch, a project's clone and its setup command, it also times a second run's setup.
import fs from 'node:fs';
import path from 'node:path';
import { median, noop, pickBy, sum } from 'es-toolkit';
import { execa } from 'execa';
import { openProject } from '../src/config/project.ts';
import { journalFile, runDir } from '../src/journal/layout.ts';
import { readJournal } from '../src/journal/lines.ts';
import { RUN_JOURNAL } from '../src/run/journal.ts';
import { openScratchSession } from '../src/session/scratch.ts';
import { readSurroundings } from '../src/session/session.ts';
import { createProject, RUN_SH, report } from './project.ts';

const COMMANDS = 41;
const RUNS = 5;

/** In seconds. A change's commands are the slower ones, since they have a layer over the cache. */
async function timeOfCommand(sandbox: string): Promise<number> {
  using bench = await createProject('sandbox-agent.mjs', { 'package.json': '{}' }, { sandbox });
  const project = openProject(bench.root, { ...process.env, XDG_STATE_HOME: path.join(bench.root, '../state') });
  const options = { project, signal: new AbortController().signal, onEvent: noop };
  await using session = await openScratchSession(options, await readSurroundings(project), 'bench');
  const { workspace } = session;
  const base = await workspace.store.git.text(['rev-parse', 'HEAD']);
  const checkout = workspace.checkout('gates');
  await workspace.reset(checkout, { base, commit: await workspace.store.commit(`${base}^{tree}`, [base], 'A change') });
  const times: number[] = [];
  while (times.length < COMMANDS) {
    const started = performance.now();
    await workspace.shell(checkout, 'true', 60_000, noop, noop);
    times.push((performance.now() - started) / 1000);
  }
  return median(times);
}

/** The seconds of setup on the base and on the change, in each run but the first. The two programs take turns. */
async function timesOfSetup(programs: string[], clone: string, setup: string): Promise<number[][]> {
  using bench = await createProject(
    'sandbox-agent.mjs',
    {},
    { setup, gates: { build: false, lint: false, test: 'true' } },
  );
  await execa('sh', ['-c', 'git -C "$0" archive HEAD | tar -x -C "$1"', clone, bench.root]);
  const times = programs.map((): number[] => []);
  for (let issue = 0; issue < (RUNS + 1) * programs.length; issue += 1) {
    const turn = issue % programs.length;
    fs.mkdirSync(path.join(bench.root, '.autoresearch/issues'), { recursive: true });
    fs.writeFileSync(path.join(bench.root, `.autoresearch/issues/${issue + 1}.md`), '# Add a note\n');
    for (const args of ['add --all', 'commit -qm Issue'])
      await bench.run(['git', '-c', 'user.name=bench', '-c', 'user.email=bench@localhost', ...args.split(' ')]);
    const env = pickBy(process.env, (_, name) => /^NODE_EXTRA_CA_CERTS$|^COREPACK_|_proxy$/i.test(String(name)));
    await bench.run([programs[turn] as string, String(issue + 1), '1'], { env });
    const events = readJournal(
      journalFile(runDir(path.join(bench.root, '.autoresearch/logs'), String(issue + 1))),
      RUN_JOURNAL,
    );
    // The only gate is `true`, so the wait for the gates is the wait for setup, with all that it takes to start one.
    const waits = events.flatMap((event, index) =>
      event.type === 'waiting' && event.what.startsWith('the gates')
        ? Date.parse(events[index + 1]?.at ?? '') - Date.parse(event.at)
        : [],
    );
    if (waits.length !== 2) throw new Error(`The gates ran ${waits.length} times, and not twice.`);
    if (issue >= programs.length) times[turn]?.push(sum(waits) / 1000);
  }
  return times;
}

report('Seconds that the sandbox adds to a command', (await timeOfCommand('auto')) - (await timeOfCommand('off')), {
  atMost: 0.15,
});

const [earlier, clone, setup] = process.argv.slice(2);
if (earlier && clone && setup) {
  const [now = 0, before = 0] = (await timesOfSetup([RUN_SH, path.resolve(earlier, 'run.sh')], clone, setup)).map(
    median,
  );
  report(
    `A later run's setups (${now.toFixed(1)} s) over the earlier program's (${before.toFixed(1)} s)`,
    now / before,
    { atMost: 1.3 },
  );
}
