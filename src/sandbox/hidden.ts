// Finds the sandbox's share in a command's complaint that something is missing.
import fs from 'node:fs';
import path from 'node:path';
import { attempt, compact, uniq } from 'es-toolkit';
import which from 'which';
import type { Project } from '../config/project.ts';
import { followLinks, isWithin } from '../support/paths.ts';
import type { View } from './view.ts';

const MISSING =
  /not found|no such file|ENOENT|cannot (?:find|open|execute|load)|can't open|does not exist|bad interpreter|not permitted/i;
const PATH = /(?<![\w.:/-])\/[\w@+.-]+(?:\/[\w@+.-]+)+|(?<=['"`‘])\/[^'"`’\n]+(?=['"`’])/g;
const PROGRAM = /([\w.+-]+): (?:command )?not found$/gm;
const MOST_NAMED = 3;

export function hiddenPathsIn(output: string, view: View, { env }: Project): string[] {
  const complaints = output
    .split('\n')
    .filter((line) => MISSING.test(line))
    .join('\n');
  const programs = [...complaints.matchAll(PROGRAM)].map(([, name = '']) =>
    which.sync(name, { nothrow: true, path: env.PATH }),
  );
  const named = compact([...(complaints.match(PATH) ?? []), ...programs]).filter((file) => fs.existsSync(file));
  const isHidden = (file: string): boolean =>
    fs.existsSync(file) && !/^\/(?:dev|proc)\//.test(file) && view.ruleAt(followLinks(file)) === 'hidden';
  const causes = named.map((file) => (isHidden(file) ? file : interpreterOf(file)));
  return uniq(compact(causes).filter(isHidden)).slice(0, MOST_NAMED);
}

/** A shell says of a script that it is not found, when its interpreter is not. */
function interpreterOf(script: string): string | undefined {
  const stats = fs.statSync(script);
  const [, text] = attempt(() => (stats.isFile() && stats.size < 100_000 ? fs.readFileSync(script, 'utf8') : ''));
  return /^#!\s*(\/\S+)/.exec(text ?? '')?.[1];
}

export function describeHidden(files: string[], home: string): string {
  // A program needs the rest of its installation.
  const isInstalled = (file: string): boolean =>
    /\/bin\/[^/]+$/.test(file) && !isWithin(path.join(file, '../..'), home);
  const needed = uniq(files.map((file) => (isInstalled(file) ? path.join(file, '../..') : file)));
  return `The sandbox hides ${files.join(', ')}. A maintainer can open it with the setting sandboxReadable: ${JSON.stringify(needed)}.`;
}
