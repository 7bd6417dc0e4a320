// In package.json and pyproject.toml only some sections are settings of the checks; a new dependency is ordinary code.

import path from 'node:path';
import { isEqual, omit, pick } from 'es-toolkit';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import type { ChangedFile, Content } from '../../git/change.ts';

type Table = Record<string, unknown>;

interface Format {
  parse(text: string): Table;
  stringify(manifest: Table): string;
  /** The sections of the test runner, and those of linters, formatters and type checkers. */
  runner: string[];
  lint: string[];
  /** The manifest `into`, with these sections as `from` has them. */
  swap(into: Table, from: Table, sections: string[]): Table;
}

const swapKeys = (into: Table, from: Table, keys: string[]): Table => ({ ...omit(into, keys), ...pick(from, keys) });

const FORMATS: Record<string, Format> = {
  'package.json': {
    parse: (text) => JSON.parse(text.replace(/^\uFEFF/, '')),
    stringify: (manifest) => JSON.stringify(manifest, null, 2),
    runner: ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc'],
    lint: ['scripts', 'eslintConfig', 'eslintIgnore', 'prettier', 'stylelint', 'xo', 'standard', 'tsd'],
    swap(into, from, sections) {
      // Of the scripts, those with "test" in their name are the runner's.
      const [ours, theirs] = [Object(into.scripts), Object(from.scripts)];
      const testScripts = Object.keys({ ...ours, ...theirs }).filter((name) => name.includes('test'));
      const scripts = testScripts.length > 0 ? { scripts: swapKeys(ours, theirs, testScripts) } : {};
      return swapKeys({ ...into, ...scripts }, from, sections);
    },
  },
  'pyproject.toml': {
    parse: parseToml,
    stringify: stringifyToml,
    runner: ['pytest', 'coverage'],
    lint: ['ruff', 'mypy', 'pyright', 'basedpyright', 'ty', 'black', 'isort', 'pylint', 'flake8'],
    swap: (into, from, sections) => ({ ...into, tool: swapKeys(Object(into.tool), Object(from.tool), sections) }),
  },
};

/** Nothing unless the file is a manifest in which those sections changed. */
export function swapManifestSections(file: ChangedFile): { asInBase: Content; asInChange: Content } | undefined {
  const { before, after } = file;
  const name = path.basename(file.path);
  if (!before || !after || !Object.hasOwn(FORMATS, name)) return undefined;
  const { parse, stringify, runner, lint, swap } = FORMATS[name] as Format;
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
