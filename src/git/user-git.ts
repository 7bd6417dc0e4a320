import path from 'node:path';
import { omitBy } from 'es-toolkit';
import type { Project } from '../config/project.ts';
import type { Settings } from '../config/schema.ts';
import { Refusal } from '../support/errors.ts';
import { bundled } from '../support/package.ts';
import { type Filters, readFilters } from './filters.ts';
import { Git } from './git.ts';

/** Set when we are started from a git hook, where they would redirect every command. */
const REPOSITORY_VARIABLE =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|OBJECT_DIRECTORY|EXTERNAL_DIFF)$/;
/** Identity, signing, credentials, transport and filters. What only changes git's output is left behind. */
const CARRIED =
  /^(?:(?:user|author|committer|gpg|credential|http|url|ssh|protocol|filter|lfs)\.|commit\.gpgsign$|core\.(?:sshcommand|askpass|autocrlf|eol)$|remote\.origin\.(?:promisor|partialclonefilter|proxy)$)/;

const DEFAULTS: [string, string][] = [
  ['user.name', 'autoresearch'],
  ['user.email', 'autoresearch@localhost'],
];

const ENFORCED: [string, string][] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['core.quotePath', 'false'],
  // Our commits have no ref until they are pushed.
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
];

/** The user's repository, with their git config as it was before any agent started, and with no hooks. */
export class UserGit {
  private constructor(
    readonly git: Git,
    readonly config: Map<string, string>,
    /** Where objects and config live; in a linked worktree this is not `.git`. */
    readonly commonDir: string,
    readonly settings: Pick<Settings, 'base' | 'copy' | 'signOff'>,
    /** Empty on a detached HEAD. */
    readonly branch: string,
    readonly filters: Filters,
  ) {}

  static async open({ root, env, settings }: Project): Promise<UserGit> {
    const inherited = omitBy(env, (_, name) => REPOSITORY_VARIABLE.test(String(name)));
    const plain = new Git(root, { ...inherited, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' });
    const [version, listed, commonDir, branch] = await Promise.all([
      plain.text(['version']),
      plain.list(['config', '--list', '-z']),
      plain.text(['rev-parse', '--path-format=absolute', '--git-common-dir']),
      plain.text(['branch', '--show-current']),
    ]);
    requireMergeTree(version);
    const entries = listed.map((entry): [string, string] => {
      const [key = '', ...value] = entry.split('\n');
      return [key, value.length > 0 ? value.join('\n') : 'true'];
    });
    const git = plain
      .with({
        GIT_CONFIG_GLOBAL: bundled('config/gitconfig'),
        GIT_CONFIG_NOSYSTEM: '1',
        GIT_NO_REPLACE_OBJECTS: '1',
        GIT_CONFIG_COUNT: '0',
      })
      .configured([...DEFAULTS, ...entries.filter(([key]) => CARRIED.test(key)), ...ENFORCED]);
    const config = new Map(entries);
    return new UserGit(git, config, commonDir, settings, branch, await readFilters(git, config, settings.copy));
  }

  get originUrl(): string | undefined {
    return this.address('remote.origin.url');
  }

  get pushUrl(): string | undefined {
    return this.address('remote.origin.pushurl');
  }

  /** The flags that make `commit-tree` sign as `git commit` would. */
  get signing(): string[] {
    return this.isOn('commit.gpgsign') ? ['-S'] : [];
  }

  /** By the setting and by git's config. A repository may ask for it too. */
  get signsOff(): boolean {
    return this.settings.signOff === 'auto' ? this.isOn('format.signoff') : this.settings.signOff;
  }

  private isOn(key: string): boolean {
    return /^(?:true|yes|on|1)$/i.test(this.config.get(key) ?? '');
  }

  /** A relative path is made absolute, since we do not work from the user's checkout. */
  private address(key: string): string | undefined {
    const url = this.config.get(key);
    return url && !url.includes(':') ? path.resolve(this.git.cwd, url) : url;
  }
}

function requireMergeTree(version: string): void {
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major * 100 + minor < 238) throw new Refusal(`${version} is too old.`, 'Install git 2.38 or newer.');
}
