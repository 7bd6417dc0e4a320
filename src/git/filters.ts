// Git's filters turn what is stored into what is checked out, and back. The user's run for our checkouts too, except
// that an encrypted file stays encrypted unless the setting `copy` names it.

import fs from 'node:fs';
import path from 'node:path';
import { chunk, uniq } from 'es-toolkit';
import { rememberSecretLines } from '../support/mask.ts';
import { readTextIfAny } from '../support/text.ts';
import type { Git } from './git.ts';

/** git-crypt, transcrypt, sops, strongbox and their kin. */
const ENCRYPTING = /crypt|secret|vault|strongbox|(?<![a-z])(?:sops|age|gpg|openssl)(?![a-z])/i;
const COMMANDS = ['clean', 'smudge', 'process'];

type Config = Map<string, string>;

/** By its name or its commands. The name is all there is in a clone that was never unlocked. */
export function encrypts(config: Config, filter: string): boolean {
  return [filter, ...COMMANDS.map((kind) => config.get(`filter.${filter}.${kind}`) ?? '')].some((text) =>
    ENCRYPTING.test(text),
  );
}

/** The value that git's attributes give each of these files, where they give one. */
export async function attributeOf(
  git: Git,
  name: string,
  files: string[],
  flags: string[] = [],
): Promise<Map<string, string>> {
  const answer = await git.text(['check-attr', ...flags, '-z', '--stdin', name], files.join('\0'));
  const entries = chunk(answer.split('\0'), 3).filter(([, , value]) => value && !/^un(?:specified|set)$/.test(value));
  return new Map(entries.map(([file = '', , value = '']) => [file, value]));
}

export interface Filters {
  /** Those under which the user's filters work in a checkout of ours. */
  settings: [string, string][];
  /** The encrypted files that they decrypt there. */
  decrypted: string[];
}

/** `git` is in the user's repository. */
export async function readFilters(git: Git, config: Config, copy: string[]): Promise<Filters> {
  const names = uniq([...config.keys()].flatMap((key) => /^filter\.(?!lfs\.)(.+)\.\w+$/.exec(key)?.[1] ?? []));
  const decrypted = names.some((name) => encrypts(config, name)) ? await openedFiles(git, config, copy) : [];
  return { settings: settingsFor(names, config, git.cwd, decrypted), decrypted };
}

function settingsFor(filters: string[], config: Config, root: string, opened: string[]): Filters['settings'] {
  // A filter's keys are in the user's repository, and no agent can edit the scripts there.
  const goHome = `checkout=$PWD; cd ${forShell(root)} || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE`;
  const literal = (text: string): string => text.replaceAll('%', '%%');

  return filters.flatMap((filter) =>
    COMMANDS.flatMap((kind): [string, string][] => {
      const key = `filter.${filter}.${kind}`;
      const command = config.get(key);
      if (!command) return [];
      if (!encrypts(config, filter)) {
        if (kind === 'process') return [[key, `${goHome}; ${command}`]];
        return [[key, `${literal(goHome)}; ${command.replaceAll('%f', () => '"$checkout"/%f')}`]];
      }
      if (kind === 'process' || opened.length === 0)
        return [
          [key, ''],
          [`filter.${filter}.required`, 'false'],
        ];
      return [
        [key, `case %f in ${literal(`${opened.map(forShell).join('|')}) ${goHome}`)}; ${command}\n;; *) cat;; esac`],
      ];
    }),
  );
}

/** The encrypted files that `copy` names. What they hold is from now on masked, and refused in a change. */
async function openedFiles(git: Git, config: Config, copy: string[]): Promise<string[]> {
  const present = copy.filter((file) => !file.startsWith('..') && fs.existsSync(path.join(git.cwd, file)));
  if (present.length === 0) return [];
  const filters = await attributeOf(git, 'filter', await git.list(['ls-files', '-z', '--', ...present]));
  const files = [...filters].flatMap(([file, filter]) => (encrypts(config, filter) ? file : []));
  for (const file of files) rememberSecretLines(readTextIfAny(path.join(git.cwd, file)) ?? '');
  return files;
}

function forShell(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
