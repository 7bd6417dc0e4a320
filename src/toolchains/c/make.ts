import { type Folder, type Kind, SET_APART } from '../kind.ts';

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
    return neededBy(rules.has('test') ? 'test' : 'check', rules)
      .map((name) => rules.get(name) ?? '')
      .join('\n');
  },
  otherTests(folder, command) {
    const rules = rulesIn(folder);
    const gated = command.startsWith('make ') ? neededBy(command.slice('make '.length), rules) : [];
    const isTests = (name: string): boolean =>
      SET_APART.test(name) &&
      name
        .replace(SET_APART, '')
        .split(/[-_]/)
        .every((word) => /^(?:tests?|check|run|)$/.test(word));
    return [...rules.keys()]
      .filter((name) => isTests(name) && /test|check|e2e|integration/.test(name) && !gated.includes(name))
      .map((name) => ({
        name,
        command: `make ${name}`,
        startedBy: [...rules.keys()].filter((other) => neededBy(other, rules).includes(name)),
      }));
  },
};

/** With the target itself. */
function neededBy(target: string, rules: Map<string, string>): string[] {
  const reached = new Set([target]);
  for (const name of reached) for (const word of rules.get(name)?.split('\n')[0]?.split(/\s+/) ?? []) reached.add(word);
  return [...reached];
}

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
