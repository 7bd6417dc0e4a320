import { memoize } from 'es-toolkit';
import picomatch from 'picomatch';

export type Matcher = (path: string) => boolean;

type Compilation = [globs: string[], flags: string];

/** The same long lists are asked for several times in each round. */
const compile = memoize(([globs, flags]: Compilation) => picomatch(globs, { dot: true, nonegate: true, flags }), {
  getCacheKey: JSON.stringify,
});

/** Matches the names of variables. The globs have white space between them. */
export function nameMatcher(...lists: (string | undefined)[]): Matcher {
  return matcher(lists.flatMap((list) => list?.split(/\s+/) ?? []));
}

/** Matches paths from the repository's root. A pattern also matches its own text, and all inside a folder it names. */
export function matcher(patterns: string[], options: { nocase?: boolean } = {}): Matcher {
  const globs = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  // Without the `s` flag, a newline in a file's name would slip past `**`.
  const flags = options.nocase ? 'is' : 's';
  const isMatch = compile([[...globs, ...globs.map((glob) => `${glob}/**`)], flags]);
  return (path) => isMatch(path);
}
