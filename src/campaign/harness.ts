// Finds the harness, and the files that are the harness. They are taken from the user's checkout, committed or not.
import fs from 'node:fs';
import path from 'node:path';
import { uniq } from 'es-toolkit';
import { parse } from 'shell-quote';
import { type Revision, SYMLINK } from '../git/change.ts';
import type { Store } from '../git/store.ts';
import { Refusal } from '../support/errors.ts';
import { readTextIfAny } from '../support/text.ts';
import { scriptsIn } from '../toolchains/node/kind.ts';
import type { Calibration, Objective } from './events.ts';

export type HarnessFile = NonNullable<Calibration['harnessFiles']>[number];

export type HarnessFiles = Record<'harness' | 'holdout' | 'compare', HarnessFile[]>;

/** Beside a score.sh, an autoresearch.sh is usually the loop that called it. */
const USUAL_NAMES = ['score.sh', 'autoresearch.sh', '.auto/measure.sh'];
const RUNS_A_FILE =
  /^(?:\.|source|(?:ba|z|da)?sh|node|tsx|ts-node|deno|bun|python[\d.]*|pypy3?|pytest|uv|ruby|perl|php|lua|julia|Rscript|java|go)$/;
const RUNS_A_SCRIPT = /^(?:npm|pnpm|yarn|bun)$/;
const WRAPPER = /^(?:\w+=.*|-.*|\d[\d.,smh-]*|env|exec|time|timeout|nice|taskset|npx)$/;

export function findHarness(root: string): string {
  const file = USUAL_NAMES.find((name) => isFile(path.join(root, name)));
  if (file) return isExecutable(path.join(root, file)) ? `./${file}` : `bash ${file}`;
  throw new Refusal(
    `There is no harness: none of ${USUAL_NAMES.join(', ')} is in the repository, and there is no --harness.`,
    `Write a score.sh that prints the metric, such as:

  #!/usr/bin/env bash
  set -e; npm run build >&2
  echo "METRIC bytes=$(wc -c < dist/main.js)"`,
  );
}

export async function storeHarnesses(
  store: Store,
  root: string,
  { harness, holdout, compare }: Objective,
): Promise<HarnessFiles> {
  return {
    harness: await storeHarness(store, root, harness),
    holdout: holdout ? await storeHarness(store, root, holdout) : [],
    compare: compare ? await storeHarness(store, root, compare) : [],
  };
}

/** Stores the files that the command runs. Those that it only reads, as in `wc -c app.js`, are what is measured. */
async function storeHarness(store: Store, root: string, command: string): Promise<HarnessFile[]> {
  const named = filesRunBy(command, root, root, []);
  const files = uniq([...named, ...named.map((file) => fs.realpathSync(file))]).filter((file) => isIn(root, file));
  const stored = files.sort().map(async (file): Promise<HarnessFile> => {
    const isLink = fs.lstatSync(file).isSymbolicLink();
    const blob = isLink
      ? await store.git.text(['hash-object', '-w', '--stdin'], fs.readlinkSync(file))
      : await store.git.text(['hash-object', '-w', '--no-filters', '--', file]);
    return { path: path.relative(root, file), mode: isLink ? SYMLINK : isExecutable(file) ? '100755' : '100644', blob };
  });
  return Promise.all(stored);
}

/** The commit with these files laid over it. A harness that the user has not committed stays off the branch. */
export async function withHarness(store: Store, commit: string, files: HarnessFile[]): Promise<Revision> {
  return { commit: await store.graft(commit, files, (file) => file), base: commit };
}

/** `scripts` are the package scripts on the way here, which may call each other. */
function filesRunBy(command: string, root: string, start: string, scripts: string[]): string[] {
  let cwd = start;
  return simpleCommands(command).flatMap((words): string[] => {
    const [program = '', ...args] = words.slice(words.findIndex((word) => !WRAPPER.test(word)));
    const existing = (names: string[]): string[] => names.map((name) => path.resolve(cwd, name)).filter(isFile);
    const tool = path.basename(program);
    const ownScript = program.includes('/') && !RUNS_A_FILE.test(tool) ? [program] : [];
    const script = [...ownScript, ...(RUNS_A_FILE.test(tool) ? args : [])].find((word) => existing([word]).length > 0);
    const place = program === 'cd' ? args[0] : script;
    if (place && path.isAbsolute(place) && isIn(root, place)) {
      throw new Refusal(
        `The harness names ${place}, so it would measure your checkout and not the experiment.`,
        `Write it relative to the repository: ./${path.relative(root, place)}`,
      );
    }
    if (program === 'cd') cwd = path.resolve(cwd, place ?? '.');
    if (script) return existing([script]);
    if (tool === 'make') return existing(['GNUmakefile', 'Makefile', 'makefile']).slice(0, 1);
    if (!RUNS_A_SCRIPT.test(tool)) return [];
    const known = scriptsIn(readTextIfAny(path.join(cwd, 'package.json')) ?? '');
    const name = args.find((word) => Object.hasOwn(known, word) && !scripts.includes(word));
    return name
      ? [...existing(['package.json']), ...filesRunBy(String(known[name]), root, cwd, [...scripts, name])]
      : [];
  });
}

function simpleCommands(command: string): string[][] {
  const commands: string[][] = [[]];
  let isRedirected = false;
  // Variables stay as they are written. `${…}` forms that the parser refuses name no file either way.
  for (const token of parse(command.replaceAll('${', '$_{').replaceAll('\n', ';'), (name) => `$${name}`)) {
    const redirects = typeof token !== 'string' && 'op' in token && /[<>](?!\()/.test(token.op);
    if (typeof token !== 'string' && !redirects) commands.push([]);
    else if (typeof token === 'string' && !isRedirected) commands.at(-1)?.push(token);
    isRedirected = redirects;
  }
  return commands;
}

function isIn(root: string, file: string): boolean {
  return `${file}/`.startsWith(`${root}/`);
}

function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}

function isExecutable(file: string): boolean {
  return (fs.statSync(file).mode & 0o100) !== 0;
}
