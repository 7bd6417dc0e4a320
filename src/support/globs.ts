import picomatch from 'picomatch';

export type Matcher = (path: string) => boolean;

/** Matches paths from the repository's root. A pattern also matches its own text, and all inside a folder it names. */
export function matcher(patterns: string[], options: { nocase?: boolean } = {}): Matcher {
  const globs = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  // Without the `s` flag, a newline in a file's name would slip past `**`.
  const flags = options.nocase ? 'is' : 's';
  const isMatch = picomatch([...globs, ...globs.map((glob) => `${glob}/**`)], { dot: true, nonegate: true, flags });
  return (path) => isMatch(path);
}
