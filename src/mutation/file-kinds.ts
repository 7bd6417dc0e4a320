// Tells from a file's name and first lines whether it is code, and in which language.
import path from 'node:path';
import { c } from '../toolchains/c/syntax.ts';
import { go } from '../toolchains/go/syntax.ts';
import { java } from '../toolchains/jvm/syntax.ts';
import { javascript, tsx, typescript } from '../toolchains/node/syntax.ts';
import type { Language } from '../toolchains/syntax/language.ts';
import { python } from '../toolchains/python/syntax.ts';
import { rust } from '../toolchains/rust/syntax.ts';

export interface FileChange {
  path: string;
  /** Empty if the file is new. */
  before: string;
  after: string;
}

/** A language's table or, where it has none, its name; then its extensions and the interpreters of its scripts. */
const LANGUAGES: [Language | string, string][] = [
  [javascript, '.js .mjs .cjs .jsx node'],
  [typescript, '.ts .mts .cts tsx'],
  [tsx, '.tsx'],
  [python, '.py python'],
  [go, '.go'],
  [rust, '.rs'],
  [java, '.java'],
  [c, '.c .h'],
  ['Assembly', '.s .asm'],
  ['Astro', '.astro'],
  ['C#', '.cs'],
  ['C++', '.cc .cpp .cxx .hh .hpp .hxx .cu'],
  ['Clojure', '.clj .cljs .cljc'],
  ['CoffeeScript', '.coffee'],
  ['Cython', '.pyx'],
  ['Dart', '.dart'],
  ['Elixir', '.ex .exs'],
  ['Elm', '.elm'],
  ['Erlang', '.erl'],
  ['F#', '.fs'],
  ['Fortran', '.f .f90'],
  ['Groovy', '.groovy'],
  ['Haskell', '.hs'],
  ['Julia', '.jl'],
  ['Kotlin', '.kt'],
  ['Lisp', '.lisp .el .scm .rkt'],
  ['Lua', '.lua lua'],
  ['Nim', '.nim'],
  ['Objective-C', '.m .mm'],
  ['OCaml', '.ml'],
  ['Perl', '.pl .pm perl'],
  ['PHP', '.php php'],
  ['PowerShell', '.ps1'],
  ['R', '.r'],
  ['Ruby', '.rb ruby'],
  ['Scala', '.scala'],
  ['Shell', '.sh .bash .zsh .fish sh bash zsh dash'],
  ['Solidity', '.sol'],
  ['SQL', '.sql'],
  ['Svelte', '.svelte'],
  ['Swift', '.swift'],
  ['Vue', '.vue'],
  ['Zig', '.zig'],
];

/** The tree of a larger file takes too much time and memory. */
export const LARGEST_PARSED = 1_000_000;

const DECLARATIONS = /\.d\.[cm]?ts$/;
// Tools are named, because `app.config.ts` may well be the product's own code.
const TOOL_CONFIG =
  /(?:^|\/)(?:\.\w+rc|(?:babel|eslint|jest|karma|playwright|postcss|prettier|rollup|tailwind|tsup|vite|vitest|webpack)\.conf(?:ig)?)\.[cm]?[jt]s$|^(?:setup|noxfile|docs?\/(?:source\/)?conf)\.py$/;
// Deeper down, only Cargo gives these folders a meaning: `com/example/` and `src/bench/` may be the product.
const SAMPLE_CODE =
  /^(?:_?examples?|demos?|bench|benches|benchmarks?|fuzz)\/|^(?:(?!src\/)[^/]+\/)+(?:examples|benches|fuzz_targets)\/.*\.rs$|\.bench\.[cm]?[jt]s$/;
const COMMENT_HEADER = /^(?:\s|\/\/.*|#.*|\/\*[\s\S]*?\*\/)*/;
const GENERATED_MARKER = /@generated\b|\b(?:auto-?)?generated\b[\s\S]{0,200}?\bdo not (?:edit|modify)\b/i;

/** A table, the name of a language that has none, or nothing for a file that is not code written by hand. */
export function languageOf(file: FileChange): Language | string | undefined {
  if (DECLARATIONS.test(file.path) || TOOL_CONFIG.test(file.path)) return undefined;
  // Adding the marker to an old file must not be a way to escape its mutants.
  if (isMarkedGenerated(file.after) && (file.before === '' || isMarkedGenerated(file.before))) return undefined;
  const interpreter = /^#!\S*\/(?:env\s+(?:-S\s+)?)?([a-z]+)/.exec(file.after)?.[1];
  const key = path.posix.extname(file.path).toLowerCase() || interpreter;
  return LANGUAGES.find(([, keys]) => keys.split(' ').some((each) => each === key))?.[0];
}

/** Examples, benchmarks and fuzz targets call the product as its tests do, and nobody writes tests for them. */
export function isSampleCode(file: string): boolean {
  return SAMPLE_CODE.test(file);
}

function isMarkedGenerated(text: string): boolean {
  return GENERATED_MARKER.test(COMMENT_HEADER.exec(text.slice(0, 4000))?.[0] ?? '');
}
