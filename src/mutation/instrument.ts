// Rewrites a file so that it notes which of its changed branches run, and holds its mutants behind a switch.
import type { Language, Tracer } from '../toolchains/syntax/language.ts';
import { insertion } from '../toolchains/syntax/slots.ts';
import { applyEdits, type TextEdit } from '../toolchains/syntax/text-edits.ts';
import type { SyntaxNode } from '../toolchains/syntax/tree.ts';
import { type Body, bodyOf } from './branches.ts';
import type { Analysis, ChangedBranch, Mutant } from './changed-branch.ts';

/** A function is copied once for each of its mutants. */
const LONGEST_COPIED = 30_000;
const MARKER = /\/\* (?:mutant (\d+)|end of mutants) \*\//;

export interface Plan {
  /** Of the function that the file gains. No two files of a package may have the same. */
  name: string;
  /** Where the files `mutant` and `reached` are. */
  dir: string;
  /** The number that is noted as the file loads, where the language allows that. */
  loading: number;
  /** Each with its number, which is not 0. */
  branches: Map<ChangedBranch, number>;
  mutants: Map<Mutant, number>;
}

/** What goes on either side of a body. */
interface Wrapping {
  body: Body;
  opening: string;
  closing: string;
}

export function canTrace({ parsed }: Analysis, { body }: ChangedBranch): boolean {
  const tracer = parsed?.language.tracer;
  if (!tracer || !body) return false;
  if (body === 'top level') return tracer.tracesLoading === true;
  const first = body.nodes[0] as SyntaxNode;
  const isInFunction =
    tracer.tracesLoading || first.enclosing(...Object.keys(parsed.language.functions), 'closure_expression');
  return (
    Boolean(isInFunction) && !tracer.cannotTrace?.(first) && (body.form !== 'value' || tracer.around !== undefined)
  );
}

export function canSwitch({ parsed }: Analysis, mutant: Mutant): boolean {
  return parsed !== undefined && !mutant.mayNotCompile && hostOf(mutant, parsed.language) !== undefined;
}

/** The plan must hold only what `canTrace` and `canSwitch`. */
export function instrument({ text, parsed }: Analysis, { name, dir, loading, branches, mutants }: Plan): string {
  const { root, language } = parsed as NonNullable<Analysis['parsed']>;
  const { tracer } = language;
  const callAt = (node: SyntaxNode, number: number): string => `${tracer.pathTo?.(name, node) ?? name}(${number})`;

  const switches = new Map<number, Wrapping>();
  for (const [mutant, number] of mutants) {
    const body = hostOf(mutant, language) as Body;
    const wrapping = switches.get(body.start) ?? { body, opening: '', closing: body.form === 'value' ? ')' : '\n}' };
    const edit = { ...mutant.edit, start: mutant.edit.start - body.start, end: mutant.edit.end - body.start };
    const copy = `/* mutant ${number} */\n${applyEdits(text.slice(body.start, body.end), [edit])}\n`;
    const isOn = `${callAt(body.nodes[0] as SyntaxNode, 0)} == ${number}`;
    wrapping.opening += body.form === 'value' ? `${isOn} ? (${copy}) : ` : `if (${isOn}) { ${copy}} else `;
    switches.set(body.start, wrapping);
  }
  for (const wrapping of switches.values())
    wrapping.opening += `${wrapping.body.form === 'value' ? '(' : '{'} /* end of mutants */\n`;

  const onLoad = [loading];
  const notes = [...branches].flatMap(([{ body }, number]): Wrapping[] => {
    if (typeof body === 'object') return [noting(body, callAt(body.nodes[0] as SyntaxNode, number), tracer, text)];
    onLoad.push(number);
    return [];
  });

  const outerFirst = [...switches.values(), ...notes].sort(
    (a, b) => a.body.start - b.body.start || b.body.end - a.body.end,
  );
  const runtime = tracer.runtime({ name, dir, root, onLoad: onLoad.map((number) => callAt(root, number)).join('; ') });
  const edits: TextEdit[] = [
    ...outerFirst.toReversed().map(({ body, closing }) => insertion(body.end, closing)),
    ...runtime,
    ...outerFirst.map(({ body, opening }) => insertion(body.start, opening)),
  ];
  // A byte order mark is an error anywhere but at the start.
  const mark = text.startsWith('\uFEFF') ? [{ start: 0, end: 1, text: '' }] : [];
  return applyEdits(text, [...edits, ...mark]);
}

/** The numbers of the mutants in whose copies these lines of an instrumented file lie. */
export function mutantsAt(instrumented: string, lines: number[]): number[] {
  let current = 0;
  const owners = instrumented.split('\n').map((line) => {
    const marker = MARKER.exec(line);
    if (marker) current = Number(marker[1] ?? 0);
    return current;
  });
  return lines.flatMap((line) => owners[line - 1] || []);
}

function noting(body: Body, call: string, tracer: Tracer, file: string): Wrapping {
  const first = body.nodes[0] as SyntaxNode;
  if (body.form === 'lone') return { body, opening: `{ ${call}; `, closing: ' }' };
  const [opening = '', closing = ''] =
    body.form === 'value' ? (tracer.around?.(call, first) ?? []) : [tracer.before?.(call, first, file) ?? `${call}; `];
  return { body, opening, closing };
}

/** The body of the innermost function around a mutant, if that can be copied. */
function hostOf({ node, edit }: Mutant, language: Language): Body | undefined {
  const { tracer, functions } = language;
  const definition = node?.enclosing(...Object.keys(functions));
  const whole = definition?.field('body');
  const body = whole && bodyOf(whole, language);
  if (!definition || !body || edit.start < body.start || edit.end > body.end || body.end - body.start > LONGEST_COPIED)
    return undefined;
  return tracer.mayCopy?.(definition) && !tracer.cannotTrace?.(body.nodes[0] as SyntaxNode) ? body : undefined;
}
