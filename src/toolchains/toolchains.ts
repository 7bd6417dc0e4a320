// Each language has a folder, and is named here.

import { cToolchain } from './c/toolchain.ts';
import { common } from './common.ts';
import { goToolchain } from './go/toolchain.ts';
import { jvmToolchain } from './jvm/toolchain.ts';
import type { Kind } from './kind.ts';
import { nodeToolchain } from './node/toolchain.ts';
import { pythonToolchain } from './python/toolchain.ts';
import type { Runner } from './results/runner.ts';
import { rubyToolchain } from './ruby/toolchain.ts';
import { rustToolchain } from './rust/toolchain.ts';
import { shellToolchain } from './shell/toolchain.ts';
import type { FileGlobs, SourceLanguage, Toolchain } from './toolchain.ts';

/** At a repository's root, the first kind that has tests is the main suite. */
export const TOOLCHAINS: Toolchain[] = [
  goToolchain,
  rustToolchain,
  nodeToolchain,
  pythonToolchain,
  jvmToolchain,
  cToolchain,
  rubyToolchain,
  shellToolchain,
  common,
];

export const KINDS: Kind[] = TOOLCHAINS.flatMap(({ kinds }) => kinds);

export const RUNNERS: Runner[] = TOOLCHAINS.flatMap(({ runners = [] }) => runners);
export const LANGUAGES: SourceLanguage[] = TOOLCHAINS.flatMap(({ languages = [] }) => languages);

export function globsFor(role: keyof FileGlobs): string[] {
  return TOOLCHAINS.flatMap(({ files }) => files?.[role] ?? []);
}

/** Those of a repository with these files. */
export function toolchainsOf(files: string[]): Toolchain[] {
  return TOOLCHAINS.filter(({ manifests }) => files.some((file) => manifests.test(file)));
}
