// Branches and mutants for code that we cannot parse. Its indentation stands for its structure.
import { diffArrays } from 'diff';
import { groupedBy } from '../support/groups.ts';
import { type ChangedBranch, type Mutant, mutantOf } from './changed-branch.ts';
import { STATES_VERSION, TOP_LEVEL } from './units.ts';

const MOST_MUTANTS = 8;
/** In milliseconds. Past it, every line that the old text lacks counts as changed. */
const PATIENCE = 2000;

const NO_CODE = new RegExp(
  `^(?:${[
    /[\W_]*$|#(?!\{)|\/\/|\/\*|\* |--\s|;;|<\?php|<\/?\w+[^=]*>$/,
    /(?:end|fi|done|esac|else|then|do|begin|ensure|try|finally|private|protected|public|default)[\W_]*$/,
    /(?:import|require(?:_relative|_once)?|using(?! var | ?\()|use|package|namespace|module|include|set [-+]|attr_\w+)\b(?![.?[]|\s*[-+|]*=)/,
    /(?:\w+\.)*(?:console|log|logger|Log)\.\w+\b|warn\b|STDERR\.|\$stderr\.|(?:echo|printf) .*>&2$/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
);
const FUNCTION =
  /\b(?:def|defp|function|func|fun|fn|sub)\s+([\w.:?!-]+)|^(?!(?:if|for|while|switch|catch|else|foreach)\b)(?:[\w<>[\],:*&]+ )*([\w:~-]+) ?\([^;]*\)[\w ]*\{?$/;
const CLASS = /^(?:\w+ )*(?:class|struct|interface|object|trait|enum)\s/;
const ARM = /^(?:\} ?)?(?:if|unless|el(?:se ?|s)?if|else|when|case|default|rescue|catch|except)\b|^[^\s(]+\)$/;
const PASSES_ERROR_ON = /^(?:raise|(?:raise|throw) \$?(?:e|ex|err|error));?$/;
const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g;

const bothWays = (...pairs: string[]): [string, string][] =>
  pairs
    .map((pair) => pair.split(' ') as [string, string])
    .flatMap(([a, b]): [string, string][] => [
      [a, b],
      [b, a],
    ]);
const OPERATORS = new Map([
  ...bothWays(
    '== !=',
    '=== !==',
    '&& ||',
    'and or',
    '+ -',
    '+= -=',
    '-eq -ne',
    '-lt -ge',
    '-gt -le',
    '-z -n',
    'eq ne',
    '=~ !~',
  ),
  ...Object.entries({ '*': '+', '/': '*', '%': '*', '<=': '>', '>=': '<' }),
]);
const WORDS = new Map(bothWays('true false', 'True False', 'TRUE FALSE'));

/** Each leaves the syntax sound, since a file that no longer loads would fail even a hollow test. Most telling first. */
const REWRITES: [kind: string, at: RegExp, to: (found: string) => string | undefined, isInString?: boolean][] = [
  ['swapped operator', /(?<=\s)\S+(?=\s)/g, (found) => OPERATORS.get(found)],
  // In a shell, these two also redirect.
  [
    'swapped operator',
    /(?<=\b(?:if|unless|while|until|return)\b.*\s)[<>](?=\s)/g,
    (found) => (found === '<' ? '>=' : '<='),
  ],
  ['other constant', /\b\w+\b/g, (found) => WORDS.get(found)],
  ['other constant', /(?<![\w$.&>{-])\d+(?![\w.>])/g, (found) => String(Number(found) + 1)],
  ['other string', STRING, (found) => `${found[0]}mutant${found.slice(1)}`, true],
  [
    'other value',
    /(?<![\w:])[A-Za-z_]\w*(?=[^\w|=]*$)/g,
    (found) => (/^(?:do|then|end|fi|done|in)$/.test(found) ? undefined : `${found}_mutant`),
  ],
];

interface Line {
  number: number;
  /** Where its code starts in the file. */
  start: number;
  code: string;
  /** The nearest line above that is indented less. */
  outer: Line | undefined;
  indent: number;
}

export function branchesInText(before: string, after: string): ChangedBranch[] {
  const lines = linesOf(after);
  const around = (line: Line | undefined, pattern: RegExp): Line | undefined =>
    line && (pattern.test(line.code) ? line : around(line.outer, pattern));
  const opensBranch = new RegExp(`${FUNCTION.source}|${ARM.source}`);
  const changed = changedAmong(lines, linesOf(before)).filter(isCode);
  // A function's first line is its own, but a condition belongs to what is around it.
  const byOpener = groupedBy(changed, (line) =>
    FUNCTION.test(line.code) && !ARM.test(line.code) ? line : around(line.outer, opensBranch),
  );

  return [...byOpener].map(([opener, own]) => {
    const definition = around(opener, FUNCTION);
    const [, keyworded, bare] = FUNCTION.exec(definition?.code ?? '') ?? [];
    const inner = opener ? linesBelow(opener, lines) : own;
    const statements = own.filter((line) => line !== definition || inner.length === 0);
    const isArm = opener !== definition;
    return {
      name: keyworded ?? bare ?? TOP_LEVEL,
      isArm,
      line: (isArm ? own[0] : (definition ?? own[0]))?.number ?? 1,
      lines: own.map(({ number }) => number),
      span: [own[0]?.number ?? 1, (inner.at(-1) ?? own.at(-1))?.number ?? 1],
      header: opener?.number ?? 1,
      source: (definition ? [definition, ...linesBelow(definition, lines)] : changed)
        .map(({ code }) => code)
        .join('\n'),
      place: (opener?.number ?? 0) - (definition?.number ?? 0),
      code: own.map(({ code }) => code).join('\n'),
      isExcused: inner.length === 1 && PASSES_ERROR_ON.test(inner[0]?.code ?? ''),
      mutants: mutantsOn(statements.length > 0 ? statements : inner.filter(isCode), after),
    };
  });
}

export function losesTopLevelLine(before: string, after: string): boolean {
  const kept = new Set(linesOf(after).map(({ code }) => code));
  return linesOf(before).some(
    (line) => line.indent === 0 && isCode(line) && !FUNCTION.test(line.code) && !kept.has(line.code),
  );
}

function isCode({ code }: Line): boolean {
  return !NO_CODE.test(code) && !CLASS.test(code) && !STATES_VERSION.test(code.replace(/\.freeze$/, ''));
}

/** Without the blank ones. */
function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  for (const [index, { 0: whole, index: start }] of [...text.matchAll(/[^\n]*\n?/g)].entries()) {
    const indent = whole.search(/\S/);
    if (indent < 0) continue;
    let outer = lines.at(-1);
    // A brace on a line of its own belongs to the line above it.
    while (outer && (outer.indent >= indent || outer.code === '{'))
      outer = outer.code === '{' && outer.indent < indent ? lines[lines.lastIndexOf(outer) - 1] : outer.outer;
    lines.push({ number: index + 1, start: start + indent, code: whole.trim(), indent, outer });
  }
  return lines;
}

function linesBelow(opener: Line, lines: Line[]): Line[] {
  const first = lines.indexOf(opener) + 1;
  const end = lines.findIndex(({ indent, code }, index) => index >= first && indent <= opener.indent && code !== '{');
  return lines.slice(first, end < 0 ? undefined : end);
}

/** Where code was only taken out, the line of code before the gap stands for it. */
function changedAmong(lines: Line[], old: Line[]): Line[] {
  const parts = diffArrays(old, lines, { comparator: (a, b) => a.code === b.code, timeout: PATIENCE });
  if (!parts) {
    const known = new Set(old.map(({ code }) => code));
    return lines.filter(({ code }) => !known.has(code));
  }
  return parts.flatMap(({ added, removed, value }, index) => {
    if (added) return value;
    if (!removed || parts[index + 1]?.added || !value.some(isCode)) return [];
    const neighbors = [parts[index + 1]?.value[0], parts[index - 1]?.value.at(-1)];
    return neighbors.find((line) => line && isCode(line) && line.indent > 0) ?? [];
  });
}

function mutantsOn(lines: Line[], file: string): Mutant[] {
  const found = REWRITES.flatMap(([kind, at, to, isInString]) =>
    lines.slice(0, 100).flatMap(({ number, start, code }) => {
      const uncommented = code.replace(STRING, (text) => '\0'.repeat(text.length)).replace(/\s(?:#|\/\/) .*/, '');
      const [match] = [...(isInString ? code.slice(0, uncommented.length) : uncommented).matchAll(at)].filter(
        ([text]) => to(text),
      );
      if (!match) return [];
      const edit = { start: start + match.index, end: start + match.index + match[0].length, text: to(match[0]) ?? '' };
      return { kind, line: number, edit };
    }),
  );
  // Another name mostly crashes, which even a hollow test may notice.
  const telling = found.filter(({ kind }) => kind !== 'other value');
  return (telling.length > 0 ? telling : found).slice(0, MOST_MUTANTS).map((mutation) => mutantOf(mutation, file));
}
