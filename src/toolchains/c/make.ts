import type { Folder, Kind } from '../kind.ts';

const RULE = /^([^\s:=#][^:=#\n]*):(?!=)(.*(?:\n(?:\t.*|#.*|$))*)/gm;

export const make: Kind = {
  name: 'Make',
  sources: /./,
  runner: /\bmake\b/,
  commandsIn(folder) {
    const rules = rulesIn(folder);
    const target = (...names: string[]): string | undefined => {
      const name = names.find((candidate) => rules.has(candidate));
      return name && `make ${name}`;
    };
    return rules.size > 0 && { build: target('build'), lint: target('lint'), test: target('test', 'check') };
  },
  isPartOf: () => false,
  testScript(folder) {
    const rules = rulesIn(folder);
    const reached = new Set([rules.has('test') ? 'test' : 'check']);
    for (const name of reached)
      for (const word of rules.get(name)?.split('\n')[0]?.split(/\s+/) ?? []) reached.add(word);
    return [...reached].map((name) => rules.get(name) ?? '').join('\n');
  },
};

/** Each target's prerequisites on one line, and then its recipe. */
function rulesIn(folder: Folder): Map<string, string> {
  const makefile = folder.read('GNUmakefile') || folder.read('Makefile') || folder.read('makefile');
  const rules = [...makefile.matchAll(RULE)];
  return new Map(
    rules.flatMap(([, targets = '', body = '']) =>
      targets
        .trim()
        .split(/\s+/)
        .map((name) => [name, body]),
    ),
  );
}
