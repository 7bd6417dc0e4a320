// What detection knows about one kind of project.

import path from 'node:path';
import { readTextIfAny } from '../support/text.ts';
import type { Steps } from './steps.ts';

export const GATES = ['build', 'lint', 'test'] as const;
export type Gate = (typeof GATES)[number];
/** An absent or empty command is not run. */
export type Commands = Partial<Record<'setup' | Gate, string | undefined>>;

export interface Kind {
  name: string;
  /** Its source files, which tell it from another kind in the same folder. */
  sources: RegExp;
  /** How another project's test script would run this one's tests. */
  runner: RegExp;
  /** False if the folder holds no such project. `above` is the nearest project of this kind around it. */
  commandsIn(folder: Folder, above?: Folder): Commands | false;
  /** For a kind whose test command is a guess that its manifest does not bear out. */
  hasTests?(folder: Folder): boolean;
  /** Whether the project `above` tests this one too. It does, unless the kind says otherwise. */
  isPartOf?(folder: Folder, above: Folder): boolean;
  /** Its setup and build are of no use to a test command from the settings. */
  isAllOrNothing?: boolean;
  /** All that the test command runs, where the project spells that out. */
  testScript?(folder: Folder): string;
  /** The project's tests that its test command does not run. `above` is as for `commandsIn`. */
  otherTests?(folder: Folder, command: string, above?: Folder): OtherTests[];
  /** Whether setup is sure to make the same whatever the source files say. */
  setupOnlyFetches?(folder: Folder): boolean;
  /** It has no setup, since its gates download what they need. */
  fetchesAsItBuilds?: boolean;
  /** Whether this test command runs the detected lint command itself. */
  lintsAsItTests?(folder: Folder, command: string): boolean;
  /** The test command with only these steps, and the files that must be rewritten for that. */
  trim?(command: string, steps: Steps, read: (file: string) => Promise<string>): Promise<Trimmed>;
  /** How its framework serves its pages, for `init` to propose. */
  preview?(folder: Folder): { start: string; port: number } | undefined;
  /** What other projects would import it as. */
  packageName?(folder: Folder): string | undefined;
}

export interface OtherTests {
  /** Such as `test:integration`. */
  name: string;
  command: string;
  /** A command that holds one of these words runs them. */
  startedBy: string[];
}

/** What projects call the tests that they keep apart. */
export const SET_APART =
  /(?<![a-z])(?:integration|e2e|end.to.end|functional|acceptance|system|smoke|slow|contract|regression)(?![a-z])/i;

export interface Trimmed {
  command: string;
  files?: Record<string, string>;
}

/** One folder of a repository, with the tracked files at or below it. */
export class Folder {
  /** From this folder. */
  readonly files: string[];

  constructor(
    private readonly root: string,
    private readonly allFiles: string[],
    /** From the root, which is `.`. */
    readonly dir: string = '.',
  ) {
    this.files =
      dir === '.' ? allFiles : allFiles.flatMap((file) => (isInside(dir, file) ? file.slice(dir.length + 1) : []));
  }

  at(dir: string): Folder {
    return new Folder(this.root, this.allFiles, path.posix.join(this.dir, dir));
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.files.includes(name));
  }

  holds(pattern: RegExp): boolean {
    return this.files.some((file) => pattern.test(file));
  }

  /** Empty if there is no such file. */
  read(name: string): string {
    return (this.has(name) && readTextIfAny(path.join(this.root, this.dir, name))) || '';
  }

  pathFrom(above: Folder): string {
    return path.posix.relative(above.dir, this.dir);
  }
}

export function isInside(dir: string, file: string): boolean {
  return dir === '.' || file.startsWith(`${dir}/`);
}

/** Folders whose projects and tests are not the repository's own. */
export const NOT_OURS =
  /(?:^|\/)(?:[._][^/]*|(?:[\w.]+[-_])?(?:fixture|example|sample|demo|template|playground)s?|test[-_]?data|bench(?:es|marks?)?|fuzz|vendor(?:ed)?|third[-_]?party|3rd[-_]?party|extern(?:al)?|deps|node_modules|bower_components|site-packages|dist)\//i;
