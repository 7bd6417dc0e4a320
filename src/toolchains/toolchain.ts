// What we know about one language's tools. A path may start with `~`, and a variable's name may be a glob.
import type { Format } from './formats.ts';
import type { Kind } from './kind.ts';

type Env = NodeJS.ProcessEnv;

export interface Toolchain {
  kinds: Kind[];
  /** A file that shows that a repository uses it. */
  manifests: RegExp;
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
  /** The user's settings. A relative path is in the user's checkout. */
  configFiles?(env: Env): ConfigFile[];
  /** What must differ in the sandbox. `proxyPort` is absent where the network is open. */
  inSandbox?(place: { env: Env; checkoutDir: string; proxyPort: number | undefined }): Env;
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
  /** What the copy says where the user has no such file, or in addition to it. */
  additions?(cacheDir: string): Record<string, string>;
}

export function configHome(env: Env): string {
  return env.XDG_CONFIG_HOME || '~/.config';
}

export function dataHome(env: Env): string {
  return env.XDG_DATA_HOME || '~/.local/share';
}
