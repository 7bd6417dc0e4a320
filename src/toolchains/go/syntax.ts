import { AN_ERROR, anyOf, UNREACHABLE } from '../syntax/excuses.ts';
import type { Language } from '../syntax/language.ts';
import {
  consistsOf,
  dropNegations,
  falsifyLoopConditions,
  flipBooleans,
  isGuarded,
  isLiteral,
  leaveLoopBodies,
  negateConditions,
  otherCharacters,
  otherNumbers,
  replacing,
  swapOperators,
} from '../syntax/rewrites.ts';
import { parentMatches, select } from '../syntax/selectors.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { goTracer } from './tracer.ts';

const FUNCTIONS = ['function_declaration', 'method_declaration', 'func_literal'];
const CASES = ['expression_case', 'type_case', 'communication_case', 'default_case'];
const LOGGING =
  /^(?:(?:\w+\.)*(?:[skg]?log|logrus|\w*[lL]ogger|Log)(?:\(\))?\.(?:Print|Trace|Debug|Info|Warn|Error|Log|With|V\b)\w*\(|fmt\.Fprint\w*\(\s*os\.Stderr|print(?:ln)?\()/;
const PREDICATE = /^(?:\w+\.)*(?:(?:[Ii]s|[Hh]as)[A-Z]\w*|Contains\w*|Equal(?:Fold)?)$/;
const NUMERIC = /^(?:u?int\d*|float\d+|byte|rune|time\.Duration)$/;
const NEW_ERROR = /^(?:errors\.New\(|fmt\.Errorf\(|&?[\w.]+\{|(?:\w+\.)?[Ee]rr[A-Z]\w*$)/;
const ZERO = /^(?:nil|0|""|false|[\w.]+\{\})$/;

function resultTypes(statement: SyntaxNode): string[] {
  const result = statement.enclosing(...FUNCTIONS)?.field('result');
  if (result?.kind !== 'parameter_list') return result ? [result.text] : [];
  // `(a, b int)` declares two results.
  return result.parts.flatMap(({ parts }) => Array(Math.max(1, parts.length - 1)).fill(parts.at(-1)?.text));
}

function zeroOf(type: string): string {
  if (NUMERIC.test(type)) return '0';
  if (/^(?:error$|any$|[*]|\[\]|map\[|func\b|chan\b|interface\b)/.test(type)) return 'nil';
  if (type === 'bool') return 'false';
  return type === 'string' ? '""' : `*new(${type})`;
}

/** The old `return` stays behind the new one, because Go refuses unused variables and imports. */
function otherReturns(statement: SyntaxNode): string[] {
  const types = resultTypes(statement);
  const values = statement.parts[0]?.parts ?? [];
  const instead = (texts: string[]): string => `if true { return ${texts.join(', ')} }; ${statement.text}`;
  if (values.length !== types.length) return [instead(types.map(zeroOf))];
  // No caller looks at what comes with an error, so there only the error is worth changing.
  const isFailure = types.at(-1) === 'error' && isSurelyError(values.at(-1), statement);
  return values.flatMap((value, index) => {
    if (isFailure && value !== values.at(-1)) return [];
    const type = types[index] ?? '';
    const having = (text: string): string[] => values.map((each) => (each === value ? text : each.text));
    const inPlace = (text: string): string => `return ${having(text).join(', ')}`;
    if (type === 'error' && value.text === 'nil') return inPlace('struct{ error }{}');
    if (isLiteral(value) || ZERO.test(value.text)) return [];
    if (type === 'bool') return /^!|[=!]=|[<>]/.test(value.text) ? [] : inPlace(`!(${value.text})`);
    if (type === 'string') return inPlace(`"mutant" + ${value.text}`);
    return NUMERIC.test(type) ? inPlace(`1 + (${value.text})`) : instead(having(zeroOf(type)));
  });
}

function isSurelyError(value: SyntaxNode | undefined, statement: SyntaxNode): boolean {
  if (!value || value.text === 'nil') return false;
  const condition = statement.enclosing('if_statement')?.field('condition')?.text;
  return NEW_ERROR.test(value.text) || (isGuarded(statement) && condition === `${value.text} != nil`);
}

/** The field's type is unknown. Its value's form may show a reference; if not, doubling fits numbers and strings. */
function otherFieldValue(element: SyntaxNode): string | undefined {
  const [, value] = element.parts;
  if (!value || value.text.startsWith('{')) return undefined;
  const isReference = /^(?:&|\[\]|map\[|func\b|make\()/.test(value.text);
  return replacing(element, value, isReference ? 'nil' : `${value.text} + ${value.text}`);
}

/** No caller looks at the `0` of `return 0, err`. */
function accompaniesError(value: SyntaxNode): boolean {
  const statement = value.parent?.parent;
  const last = value.parent?.parts.at(-1);
  if (statement?.kind !== 'return_statement' || !ZERO.test(value.text)) return false;
  return last?.text !== 'nil' && resultTypes(statement).at(-1) === 'error';
}

const isInTaglessSwitch = (value: SyntaxNode): boolean =>
  value.parent?.parent?.kind === 'expression_case' && !value.parent.parent.parent?.field('value');
const isCapacity = (argument: SyntaxNode): boolean => {
  const call = argument.parent?.parent?.text ?? '';
  return /^make\(/.test(call) && argument === argument.parent?.parts[/^make\(map\b/.test(call) ? 1 : 2];
};
const isDroppable = (statement: SyntaxNode): boolean => !statement.text.startsWith('panic(') || isGuarded(statement);
const skip = ({ text }: SyntaxNode): string => `if false { ${text} }`;

export const goSyntax: Language = {
  grammar: 'go',
  loadGrammar: () => import('@ast-grep/lang-go'),
  functions: { function_declaration: 'name', method_declaration: 'name', func_literal: 'name' },
  bindings: { var_spec: 'name' },
  scopes: {},
  wrappers: select('var_declaration', 'expression_list'),
  groups: select(
    'parenthesized_expression',
    'block',
    'statement_list',
    'expression_statement',
    'parameter_list',
    'var_declaration',
    'var_spec_list',
    'const_declaration',
  ),
  strings: select('interpreted_string_literal', 'raw_string_literal'),
  logging: select(['call_expression', LOGGING]),
  ignored: select(
    ...['package_clause', 'import_declaration', 'type_declaration', 'type_parameter_list', 'var', 'const'],
    ...['parameter_declaration.type', 'variadic_parameter_declaration.type', 'var_spec.type', 'const_spec.type'],
    ...FUNCTIONS.map((kind) => `${kind}.result`),
    // One more name of an enumeration.
    ['const_spec', (spec) => !spec.field('value')],
    ['var_spec', (spec) => !spec.field('value') || /^_\s/.test(spec.text)],
  ),
  neverMutated: select(
    'for_clause.update',
    'array_type',
    ['argument_list>*', isCapacity],
    ['call_expression', /^[\w.]+\.Grow\(/],
    ['argument_list', parentMatches(/^log\.(?:Fatal|Panic)/)],
    ['expression_list>*', accompaniesError],
  ),
  arms: select('if_statement.consequence', 'if_statement>block', ...CASES),
  holdsStatements: select('block', ...CASES),
  excused: anyOf(
    `(?<=!= nil\\n)return (?:(?:-? ?\\d|"|\\w+ literal_value|\\w+(?: \\. \\w+)?) )*${AN_ERROR}`,
    `return (?:nil )*${AN_ERROR}`,
    `panic ${AN_ERROR}`,
    `panic ${UNREACHABLE}`,
  ),
  tracer: goTracer,
  rewrites: [
    negateConditions(
      '!',
      'if_statement.condition',
      ['expression_list>*', isInTaglessSwitch],
      [
        'call_expression',
        (call) =>
          PREDICATE.test(call.field('function')?.text ?? '') &&
          /^(?:binary_expression|literal_element)$/.test(call.parent?.kind ?? ''),
      ],
    ),
    dropNegations(['unary_expression', /^!/]),
    falsifyLoopConditions('false && ', 'for_clause.condition'),
    leaveLoopBodies('break;', [
      'for_statement.body',
      (body) => body.parent?.parts.length === 2 && !body.parent.parts[0]?.field('condition'),
    ]),
    ...swapOperators('binary_expression', 'assignment_statement', 'inc_statement', 'dec_statement'),
    otherNumbers('int_literal', 'float_literal'),
    otherCharacters('rune_literal'),
    flipBooleans('true', 'false'),
    { kind: 'other constant', at: select('iota'), to: () => '(iota + 1)' },
    {
      kind: 'other constant',
      at: select(['const_spec.value', /^(?!iota)[A-Za-z_][\w.]*$/]),
      to: ({ text }) => `${text} + 1`,
      mayNotCompile: true,
    },
    { kind: 'other return value', at: select(['return_statement', /^return\s+\S/]), to: otherReturns },
    {
      kind: 'dropped call',
      at: select(
        [
          'statement_list>expression_statement',
          (statement) => consistsOf('call_expression')(statement) && isDroppable(statement),
        ],
        'go_statement',
      ),
      to: skip,
    },
    {
      kind: 'dropped statement',
      at: select(
        ['statement_list>assignment_statement', /^(?!_\s*=)/],
        'statement_list>send_statement',
        'defer_statement',
        'break_statement',
        'continue_statement',
        ['return_statement', (statement) => statement.text === 'return' && isGuarded(statement)],
      ),
      to: skip,
    },
    {
      kind: 'other value',
      at: select([
        'keyed_element',
        (element) => element.parts.every((part) => !isLiteral(part) && !ZERO.test(part.text)),
      ]),
      to: otherFieldValue,
      mayNotCompile: true,
    },
    { kind: 'crash', at: select('statement_list>*'), to: ({ text }) => `if true { panic("mutant") }; ${text}` },
  ],
};
