// What we know about one language's tools. A path may start with `~`, and a variable's name may be a glob.

import { omit, pick } from 'es-toolkit';
import type { Ecosystem } from './ecosystem.ts';
import type { Format } from './formats.ts';
import type { Folder, Kind } from './kind.ts';
import type { Runner } from './results/runner.ts';
import type { Language } from './syntax/language.ts';

type Env = NodeJS.ProcessEnv;

export interface Toolchain {
  kinds: Kind[];
  /** A file that shows that a repository uses it. */
  manifests: RegExp;
  /** Where two have seen the same tests, the earlier is believed. */
  runners?: Runner[];
  languages?: SourceLanguage[];
  files?: Partial<FileGlobs>;
  /** Loaded only for a change to its packages, since the parsers are large. */
  ecosystem?(): Promise<{ ecosystem: Ecosystem }>;
  /** Variables that have its package managers pass over young versions, unless the project or the user has set an age. */
  releaseAge?(folder: Folder, userSettings: string): Env;
  /** What a package manager says of a lockfile that does not fit its manifest, and the command that mends it. */
  staleLockfiles?: [symptom: RegExp, command: string][];
  /** For manifests in which only some sections are settings of the checks, by the file's name. */
  manifestSections?: Record<string, ManifestSections>;
  /** The variables that commands get, with spaces between them. */
  variables?: string;
  /** Those of them that name files or folders which commands need. */
  pathVariables?: string;
  /** Where its programs are installed, outside the system's folders. Nothing there may be a credential. */
  installations?(env: Env): (string | undefined)[];
  /** Each variable that moves a cache, with the cache's name. */
  cacheVariables?: Record<string, string>;
  /** Caches that no variable moves. A folder ends with a slash. */
  cachePaths?: string[];
  /** The public hosts that its package managers download from. */
  registries?: string[];
  /** Variables that name the user's own registries. */
  registryVariables?: string;
  /** Variables that hold a registry's login. */
  loginVariables?: RegExp;
  /** The user's settings. A relative path is in the user's checkout, which is at `root`. */
  configFiles?(env: Env, root: string): ConfigFile[];
  /** What must differ in the sandbox. `proxyPort` is absent where the network is open. */
  inSandbox?(place: { env: Env; checkoutDir: string; proxyPort: number | undefined }): Env;
}

export interface SourceLanguage {
  name: string;
  /** Its extensions and the interpreters of its scripts, with spaces between them. */
  marks: string;
  /** Absent where we have no parser. */
  syntax?: Language;
}

export interface FileGlobs {
  /** Tests, with their data and snapshots. */
  tests: string[];
  runnerSettings: string[];
  /** Those of linters, formatters and type checkers. */
  lintSettings: string[];
  /** Code, unless a line that decides which tests or lints run has changed. */
  buildFiles: string[];
  /** When one of these or a lockfile changes, setup runs again. */
  setupInputs: string[];
  lockfiles: string[];
  /** They say which packages to install, or from where. A change to one that no reader knows is a doubt. */
  packageLists: string[];
  generated: string[];
  /** Written in the language, but no part of the product: declarations, and the settings of tools. */
  notCode: string[];
}

export type Table = Record<string, unknown>;

export interface ManifestSections {
  parse(text: string): Table;
  stringify(manifest: Table): string;
  /** The sections of the test runner, and those of linters, formatters and type checkers. */
  runner: string[];
  lint: string[];
  /** The manifest `into`, with these sections as `from` has them. */
  swap(into: Table, from: Table, sections: string[]): Table;
}

export function swapKeys(into: Table, from: Table, keys: string[]): Table {
  return { ...omit(into, keys), ...pick(from, keys) };
}

/** Commands see a copy of it: setup with the registries' logins, and the others without. */
export interface ConfigFile {
  file: string;
  format: Format;
  /** Where the copy lies, if not in the file's place. */
  seenAt?: string;
  /** Whether a key holds a login, although its name does not say so. */
  isLogin?(key: string): boolean;
  /** Whether a key is kept even from setup, since installing does not need it. */
  isWithheld?(key: string, text: string): boolean;
  /** For a tool that fails when a key is missing: its logins get another value instead. */
  needsAllKeys?: boolean;
  /** What the copy says where the user's does not say otherwise. */
  additions?(cacheDir: string): object;
}

export function configHome(env: Env): string {
  return env.XDG_CONFIG_HOME || '~/.config';
}

export function dataHome(env: Env): string {
  return env.XDG_DATA_HOME || '~/.local/share';
}
