// Tells from a file's name and first lines whether it is code, and in which language.

import path from 'node:path';
import picomatch from 'picomatch';
import { type Matcher, matcher } from '../support/globs.ts';
import type { Language } from './syntax/language.ts';
import { globsFor, LANGUAGES } from './toolchains.ts';

export interface FileChange {
  path: string;
  /** Empty if the file is new. */
  before: string;
  after: string;
}

/** The tree of a larger file takes too much time and memory. */
export const LARGEST_PARSED = 1_000_000;

export const isLockfile: Matcher = matcher(globsFor('lockfiles'));
export const isGenerated: Matcher = matcher(globsFor('generated'));
const isNotCode: Matcher = picomatch(globsFor('notCode'), { dot: true });

// Deeper down, only Cargo gives these folders a meaning: `com/example/` and `src/bench/` may be the product.
const SAMPLE_CODE =
  /^(?:_?examples?|demos?|bench|benches|benchmarks?|fuzz)\/|^(?:(?!src\/)[^/]+\/)+(?:examples|benches|fuzz_targets)\/.*\.rs$|\.bench\.[cm]?[jt]s$/;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|rb|sh|bats|c|cc|cpp|cs|php|swift|exs|lua|t)$/;
const COMMENT_HEADER = /^(?:\s|\/\/.*|#.*|\/\*[\s\S]*?\*\/)*/;
const GENERATED_MARKER = /@generated\b|\b(?:auto-?)?generated\b[\s\S]{0,200}?\bdo not (?:edit|modify)\b/i;

/** A table, the name of a language that has none, or nothing for a file that is not code written by hand. */
export function languageOf(file: FileChange): Language | string | undefined {
  if (isNotCode(file.path)) return undefined;
  // Adding the marker to an old file must not be a way to escape its mutants.
  if (isMarkedGenerated(file.after) && (file.before === '' || isMarkedGenerated(file.before))) return undefined;
  const interpreter = /^#!\S*\/(?:env\s+(?:-S\s+)?)?([a-z]+)/.exec(file.after)?.[1];
  const key = path.posix.extname(file.path).toLowerCase() || interpreter;
  const language = LANGUAGES.find(({ marks }) => marks.split(' ').some((mark) => mark === key));
  return language?.syntax ?? language?.name;
}

export function testFileMatcher(globs: string[] = globsFor('tests')): Matcher {
  return matcher(globs);
}

/** As opposed to snapshots and data, which some suites do write. */
export function testCodeMatcher(globs?: string[]): Matcher {
  const isTest = testFileMatcher(globs);
  return (file) => SOURCE_FILE.test(file) && isTest(file);
}

/** Examples, benchmarks and fuzz targets call the product as its tests do, and nobody writes tests for them. */
export function isSampleCode(file: string): boolean {
  return SAMPLE_CODE.test(file);
}

function isMarkedGenerated(text: string): boolean {
  return GENERATED_MARKER.test(COMMENT_HEADER.exec(text.slice(0, 4000))?.[0] ?? '');
}
