// Tells from a file's name and first lines whether it is code, and in which language.

import path from 'node:path';
import picomatch from 'picomatch';
import { type Matcher, matcher } from '../support/globs.ts';
import type { SourceLanguage } from './toolchain.ts';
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
export const hasGeneratedName: Matcher = matcher(globsFor('generated'));
/** Documentation and its pictures. */
export const isProse: Matcher = (file) =>
  /\.(?:mdx?|markdown|rst|adoc|png|jpg|gif|svg)$/i.test(file) ||
  /(?:^|\/)(?:LICENSES\/.*|(?:LICEN[CS]E(?:[-_]\w+)?|AUTHORS|CHANGELOG|CHANGES|NOTICE|HISTORY)(?:\.(?:txt|rdoc))?)$/i.test(
    file,
  );
const isNotCode: Matcher = picomatch(globsFor('notCode'), { dot: true });

// Deeper down, only Cargo gives these folders a meaning: `com/example/` and `src/bench/` may be the product.
const SAMPLE_CODE =
  /^(?:_?examples?|demos?|bench|benches|benchmarks?|fuzz|scripts?|tools|hack|ci|docs?|\.[^/]+)\/|^(?:(?!src\/)[^/]+\/)+(?:examples|benches|fuzz_targets)\/.*\.rs$|\.bench\.[cm]?[jt]s$/;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|scala|groovy|rb|sh|bats|c|cc|cpp|cs|php|swift|exs|lua|t)$/;
const COMMENT_HEADER = /^(?:\s|\/\/.*|#.*|\/\*[\s\S]*?\*\/)*/;
const GENERATED_MARKER = /@generated\b|\b(?:auto-?)?generated\b[\s\S]{0,200}?\bdo not (?:edit|modify)\b/i;

/** Nothing for a file that is not the product's code. */
export function languageOf(file: FileChange): SourceLanguage | undefined {
  if (isNotCode(file.path)) return undefined;
  const interpreter = /^#!\S*\/(?:env\s+(?:-S\s+)?)?([a-z]+)/.exec(file.after || file.before)?.[1];
  const key = path.posix.extname(file.path).toLowerCase() || interpreter;
  return LANGUAGES.find(({ marks }) => marks.split(' ').some((mark) => mark === key));
}

/** By its name or its first lines, as the base has them. A change cannot declare its own file generated. */
export function isGenerated(file: string, onBase: string | undefined): boolean {
  if (onBase === undefined) return false;
  return hasGeneratedName(file) || GENERATED_MARKER.test(COMMENT_HEADER.exec(onBase.slice(0, 4000))?.[0] ?? '');
}

export function isSourceFile(file: string): boolean {
  return SOURCE_FILE.test(file);
}

/** Also where it lies outside the tests' own folders. */
export function isTestData(file: string): boolean {
  return /(?:^|\/)_*(?:(?:[\w.]+[-_])?fixtures?|test[-_]?data)_*\//i.test(file);
}

export function testFileMatcher(globs: string[] = globsFor('tests')): Matcher {
  return matcher(globs);
}

/** As opposed to snapshots and data, which some suites do write. */
export function testCodeMatcher(globs?: string[]): Matcher {
  const isTest = testFileMatcher(globs);
  return (file) => SOURCE_FILE.test(file) && isTest(file);
}

/** Examples, benchmarks, fuzz targets and the maintainers' own scripts are beside the product, and nobody writes tests for them. */
export function isSampleCode(file: string): boolean {
  return SAMPLE_CODE.test(file);
}

/** Code is text whatever it holds. So is any other file in which a NUL is an exception. */
export function isBinary(file: string, text: string): boolean {
  if (!text.includes('\0') || isSourceFile(file) || text.startsWith('#!')) return false;
  const controls = text.length - text.replace(/[^\P{Cc}\s\x80-\x9f]/gu, '').length;
  return controls > 2 + text.length / 50;
}
