// How long a 5 MB lockfile's change takes to read: npx tsx bench/dependencies.ts
// Whether the table is right on real commits:        npx tsx bench/dependencies.ts CLONE…
// There, the answer key is the subject that an update bot wrote, such as "Bump left-pad from 1.0.0 to 1.1.0".
// COMMITS says how many to take, SUBJECT which, and TABLES=1 prints each table.

import { createHash } from 'node:crypto';
import path from 'node:path';
import { openProject } from '../src/config/project.ts';
import { doubtSchema } from '../src/judge/doubts.ts';
import { tableAsText } from '../src/judge/result.ts';
import { examineDependencies } from '../src/judge/verifiers/dependencies/dependencies.ts';
import { readListings } from '../src/project/packages/listings.ts';
import { movesIn } from '../src/project/packages/moves.ts';
import { openScratchSession } from '../src/session/scratch.ts';
import { readSurroundings, type Session } from '../src/session/session.ts';
import { matcher } from '../src/support/globs.ts';
import { globsFor } from '../src/toolchains/toolchains.ts';
import { commitWith, git } from './commits.ts';
import { createProject, report } from './project.ts';

const SIZE = 5_000_000;
const MOST_COMMITS = Number(process.env.COMMITS ?? 40);
const BUMP = /\bbump (\S+) from \S+ to v?(\d[\w.]*)/i;

type Format = [head: string, entry: (name: string, version: string, hash: string) => string, tail?: string];

const FORMATS: Record<string, Format> = {
  'package-lock.json': [
    '{ "packages": {\n',
    (name, version, hash) =>
      `"node_modules/${name}": {\n"version": "${version}",\n"resolved": "https://registry.npmjs.org/${name}/-/${name}-${version}.tgz",\n"integrity": "${hash}",\n"dependencies": { "a": "^1.0.0", "b": "^2.0.0" }\n},\n`,
    '"": {} } }\n',
  ],
  'pnpm-lock.yaml': [
    "lockfileVersion: '9.0'\npackages:\n",
    (name, version, hash) =>
      `  ${name}@${version}:\n    resolution: {integrity: ${hash}}\n    engines: {node: '>=8'}\n    peerDependencies:\n      a: ^1.0.0\n      b: ^2.0.0\n\n`,
  ],
  'yarn.lock': [
    '# yarn lockfile v1\n\n',
    (name, version, hash) =>
      `${name}@^1.0.0:\n  version "${version}"\n  resolved "https://registry.yarnpkg.com/${name}/-/${name}-${version}.tgz"\n  integrity ${hash}\n  dependencies:\n    a "^1.0.0"\n    b "^2.0.0"\n\n`,
  ],
  'bun.lock': [
    '{ "packages": {\n',
    (name, version, hash) =>
      `"${name}": ["${name}@${version}", "", { "dependencies": { "a": "^1.0.0", "b": "^2.0.0" } }, "${hash}"],\n\n`,
    '} }\n',
  ],
  'uv.lock': [
    'version = 1\n',
    (name, version, hash) =>
      `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = { registry = "https://pypi.org/simple" }\nwheels = [\n  { url = "https://files.pythonhosted.org/packages/ab/${name}-${version}-py3-none-any.whl", hash = "${hash}", size = 1 },\n]\n\n`,
  ],
  'Cargo.lock': [
    'version = 4\n',
    (name, version, hash) =>
      `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = "registry+https://github.com/rust-lang/crates.io-index"\nchecksum = "${hash}"\ndependencies = [\n "a",\n "b",\n]\n\n`,
  ],
};

/** With `isBumped`, one package in a hundred has another version. */
function lockfile([head, entry, tail = '']: Format, isBumped: boolean): string {
  let text = head;
  for (let index = 0; text.length < SIZE; index += 1) {
    const hash = `sha512-${createHash('sha512').update(String(index)).digest('base64')}`;
    text += entry(`package-${index}`, isBumped && index % 100 === 0 ? '1.0.1' : '1.0.0', hash);
  }
  return text + tail;
}

async function sessionIn(root: string): Promise<Session & AsyncDisposable> {
  const project = openProject(root, process.env, [{ source: 'the benchmark', values: { sandbox: 'off' } }]);
  return openScratchSession(
    { project, signal: new AbortController().signal, onEvent: () => {} },
    await readSurroundings(project),
    'bench',
  );
}

async function time(file: string, format: Format): Promise<void> {
  using project = await createProject('', { [file]: lockfile(format, false) });
  const base = await git(project.root, ['rev-parse', 'HEAD']);
  const commit = await commitWith(project.root, { base, commit: base }, { [file]: lockfile(format, true) });
  await using session = await sessionIn(project.root);
  const change = await session.workspace.store.change({ base, commit });
  const started = performance.now();
  const moves = (await readListings(session.workspace, base, change)).sides.flatMap(movesIn);
  report(`${file}, ${moves.length} bumps: seconds`, (performance.now() - started) / 1000, { atMost: 1 });
}

async function checkHistory(clone: string): Promise<void> {
  const isRead = matcher([...globsFor('lockfiles'), ...globsFor('packageLists')]);
  const files = (await git(clone, ['ls-tree', '-r', '--name-only', 'HEAD'])).split('\n').filter(isRead);
  const which = [`-${MOST_COMMITS}`, '--no-merges', '--min-parents=1', '-i', `--grep=${process.env.SUBJECT ?? ''}`];
  const log = await git(clone, ['log', ...which, '--format=%H %P %s', '--', ...files]);
  await using session = await sessionIn(clone);
  const tally = { commits: 0, bumps: 0, bumpsRight: 0, bumpsWithDoubts: 0 };
  for (const [, commit = '', base = '', subject = ''] of log.matchAll(/^(\w+) (\w+) (.*)/gm)) {
    const found = await examineDependencies(session, {
      base,
      change: await session.workspace.store.change({ base, commit }),
    });
    const doubts = (found.doubts ?? []).map((doubt) => doubtSchema.parse(doubt));
    const [, name, version = ''] = BUMP.exec(subject) ?? [];
    const isRight = found.table?.rows.some(
      ([own, , after]) => own?.toLowerCase() === name?.toLowerCase() && after?.includes(version),
    );
    tally.commits += 1;
    tally.bumps += Number(Boolean(name));
    tally.bumpsRight += Number(Boolean(name && isRight));
    tally.bumpsWithDoubts += Number(Boolean(name && doubts.length > 0));
    console.log(
      `${commit.slice(0, 8)} ${subject}: ${found.summary || 'nothing'}${name && !isRight ? ' NOT IN THE TABLE' : ''}`,
    );
    if (found.table && process.env.TABLES) console.log(tableAsText(found.table));
    for (const text of [
      ...doubts.map((doubt) => doubt.text),
      ...(found.outcome === 'guard_failed' ? (found.reasons ?? []) : []),
    ])
      console.log(`    ${text}`);
  }
  console.log(path.basename(clone), JSON.stringify(tally));
}

const clones = process.argv.slice(2);
for (const clone of clones) await checkHistory(path.resolve(clone));
if (clones.length === 0) for (const [file, format] of Object.entries(FORMATS)) await time(file, format);
