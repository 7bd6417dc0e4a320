// Finds the branches that a change touched in one file, and makes their changed lines wrong. It runs nothing.
import { once, uniq } from 'es-toolkit';
import { groupedBy } from '../support/groups.ts';
import { type FileChange, LARGEST_PARSED, languageOf } from '../toolchains/file-kinds.ts';
import type { Language } from '../toolchains/syntax/language.ts';
import { lineFinder } from '../toolchains/syntax/text-edits.ts';
import { type SyntaxNode, syntaxErrors } from '../toolchains/syntax/tree.ts';
import { type Branch, branchAt, branchesOf } from './branches.ts';
import { type Analysis, type ChangedBranch, mutantOf } from './changed-branch.ts';
import { type ChangedUnit, changedUnits } from './changed-lines.ts';
import { choose, type Mutation, mutationsOf, type ParsedFile } from './mutations.ts';
import { parse } from './parse.ts';
import { branchesInText, losesTopLevelLine } from './text-mutants.ts';
import { sourceOf, unitsOf } from './units.ts';

/** Nothing for a file that is not code. Code that we cannot parse is read as text. */
export async function analyze(file: FileChange): Promise<Analysis | undefined> {
  const language = languageOf(file);
  if (!language) return undefined;
  const isParsable = language.syntax && Math.max(file.before.length, file.after.length) <= LARGEST_PARSED;
  const analysis = isParsable && (await analyzeCode(file, language.syntax as Language).catch(unlessTooDeep));
  if (analysis) return analysis;
  const { before, after } = file;
  return { text: after, branches: branchesInText(before, after), changesElsewhere: losesTopLevelLine(before, after) };
}

/** Code that is nested thousands deep overflows the stack. */
function unlessTooDeep(error: unknown): undefined {
  if (!(error instanceof RangeError)) throw error;
}

async function analyzeCode({ before, after }: FileChange, language: Language): Promise<Analysis | undefined> {
  const [oldTree, root] = [await parse(language, before), await parse(language, after)];
  const [oldUnits, units] = [unitsOf(oldTree, before, language), unitsOf(root, after, language)];
  const changes = changedUnits(oldUnits, units);
  const lineAt = lineFinder(after);

  // The grammar may not know the newest syntax. That does no harm in a part of the file that the change left alone.
  const errors = errorsIn(root, language);
  const changedLines = uniq(changes.flatMap(({ tokens }) => tokens.map(({ line }) => line)));
  const isChanged = ({ start, end }: SyntaxNode) =>
    changedLines.some((line) => line >= lineAt(start) && line <= lineAt(end));
  if (errors.length > errorsIn(oldTree, language).length || errors.some(isChanged)) return undefined;

  const file = { text: after, lines: after.split(/\r?\n/), language, lineAt };
  const branches = changes.flatMap((change) => changedBranches(change, file));
  const [was, is] = [oldUnits[0]?.headers, units[0]?.headers];
  const changesElsewhere =
    changes.some(({ unit }) => !unit.definition) ||
    [...(is ?? [])].some(([name, header]) => header !== (was?.get(name) ?? header));
  return {
    text: after,
    parsed: { root, language },
    branches: branches.sort((a, b) => a.line - b.line),
    changesElsewhere,
  };
}

function errorsIn(tree: SyntaxNode, { hasPreprocessor }: Language): SyntaxNode[] {
  return syntaxErrors(tree).filter(({ text }) => !hasPreprocessor || text.includes('\n'));
}

function changedBranches({ unit, tokens }: ChangedUnit, file: ParsedFile): ChangedBranch[] {
  const { text, lineAt } = file;
  const root = branchesOf(unit, file.language);
  const source = sourceOf(unit, text);
  const linesOf = (some: { line: number }[]): Set<number> => new Set(some.map(({ line }) => line));
  const byBranch = (mutations: Mutation[]): Map<Branch, Mutation[]> =>
    groupedBy(mutations, ({ node }) => branchAt(root, node));
  const onChangedLines = byBranch(mutationsOf(unit, linesOf(tokens), file));
  const onAnyLine = once(() => byBranch(mutationsOf(unit, linesOf(unit.tokens), file)));
  const inside = (branch: Branch): Mutation[] => [
    ...(onAnyLine().get(branch) ?? []),
    ...branch.children.flatMap(inside),
  ];

  /** Where the change's own lines have nothing to make wrong, as when it only took lines out, any line must do. */
  function mutationsFor(branch: Branch): Mutation[] {
    const own = onChangedLines.get(branch) ?? [];
    // At the top level, the others mostly keep the file from loading, and there is no telling which old line matters.
    if (branch === root && !unit.definition) return preferring(own, ({ onlyInFunctions }) => !onlyInFunctions);
    const found = own.length > 0 ? own : (onAnyLine().get(branch) ?? inside(branch));
    // Any test that gets past `if err != nil` catches its negation.
    const guards = branch.children.filter(({ isExcused }) => isExcused);
    return preferring(
      found,
      ({ node }) => !guards.some(({ header, start }) => node.start >= header && node.end <= start),
    );
  }

  const changed = groupedBy(tokens, ({ start }) => branchAt(root, { start, end: start + 1 }));
  if (changed.size === 0 && unit.definition) changed.set(root, []);
  const results = new Map<Branch, ChangedBranch>();
  const nearest = (branch: Branch | undefined): ChangedBranch | undefined =>
    branch && (results.get(branch) ?? nearest(branch.parent));
  for (const [branch, own] of [...changed].sort(([a], [b]) => a.start - b.start || b.end - a.end)) {
    const lines = [...linesOf(own)].sort((a, b) => a - b);
    const isTopLevel = branch === root && !unit.definition;
    results.set(branch, {
      name: unit.name,
      isArm: branch !== root,
      line: branch === root && !isTopLevel ? unit.line : (lines[0] ?? unit.line),
      lines,
      span: isTopLevel ? [lines[0] ?? 1, lines.at(-1) ?? 1] : [lineAt(branch.start), lineAt(branch.end - 1)],
      header: lineAt(branch.header),
      source,
      place: branch === root ? -1 : unit.tokens.findIndex(({ start }) => start >= branch.start),
      code:
        branch.body?.form === 'value' && branch !== root
          ? text.slice(branch.start, branch.end)
          : lines.map((line) => file.lines[line - 1]).join('\n'),
      parent: nearest(branch.parent),
      isExcused: branch.isExcused,
      body: isTopLevel ? 'top level' : branch.body,
      mutants: branch.isExcused ? [] : choose(mutationsFor(branch)).map((mutation) => mutantOf(mutation, text)),
    });
  }
  return [...results.values()];
}

function preferring<Item>(items: Item[], isBetter: (item: Item) => boolean): Item[] {
  return items.some(isBetter) ? items.filter(isBetter) : items;
}
