// In package.json and pyproject.toml only some sections are settings of the checks; a new dependency is ordinary code.

import path from 'node:path';
import { isEqual } from 'es-toolkit';
import type { ChangedFile, Content } from '../../git/change.ts';
import { TOOLCHAINS } from '../../toolchains/toolchains.ts';

const SECTIONS = new Map(TOOLCHAINS.flatMap(({ manifestSections = {} }) => Object.entries(manifestSections)));

/** Nothing unless the file is a manifest in which those sections changed. */
export function swapManifestSections(file: ChangedFile): { asInBase: Content; asInChange: Content } | undefined {
  const { before, after } = file;
  const sections = SECTIONS.get(path.basename(file.path));
  if (!before || !after || !sections) return undefined;
  const { parse, stringify, runner, lint, swap } = sections;
  try {
    const [old, changed] = [parse(before.text), parse(after.text)];
    const asInBase = swap(changed, old, [...runner, ...lint]);
    if (isEqual(asInBase, swap(changed, changed, []))) return undefined;
    return { asInBase: { text: stringify(asInBase) }, asInChange: { text: stringify(swap(old, changed, runner)) } };
  } catch {
    // With no sections to tell apart, the whole file counts.
    return { asInBase: before, asInChange: after };
  }
}
