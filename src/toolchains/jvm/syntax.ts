import { AN_ERROR, anyOf, UNREACHABLE } from '../syntax/excuses.ts';
import type { Language } from '../syntax/language.ts';
import {
  consistsOf,
  dropNegations,
  falsifyLoopConditions,
  flipBooleans,
  isGuarded,
  isLiteral,
  LOG_LEVELS,
  leaveLoopBodies,
  negateConditions,
  otherCharacters,
  otherNumbers,
  skipStatement,
  swapOperators,
} from '../syntax/rewrites.ts';
import { parentMatches, select } from '../syntax/selectors.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { javaTracer } from './tracer.ts';

const LOGGING = new RegExp(
  `^(?:(?:this\\.)?(?:log|\\w*logger)\\.(?:${LOG_LEVELS}|fatal|severe|fine\\w*|at\\w+|[dviwe])|System\\.err\\.print\\w*|\\w+\\.printStackTrace)\\(`,
  'i',
);
const PREDICATE = /^(?:(?:is|has)[A-Z]\w*|equals\w*|contains\w*|startsWith|endsWith)$/;

function otherOfType(value: SyntaxNode, type: string | undefined): string | undefined {
  const { kind, text } = value;
  if (!type || type === 'var' || isLiteral(value) || kind === 'null_literal') return undefined;
  if (/^[bB]oolean$/.test(type)) return /^!|[=!]=| [<>]/.test(text) ? undefined : `!(${text})`;
  if (/^(?:int|long|float|double)$/.test(type)) return `1 + (${text})`;
  if (/^(?:byte|short|char)$/.test(type)) return `(${type}) (1 + (${text}))`;
  return type === 'String' ? `"mutant" + (${text})` : 'null';
}

const isPredicate = (call: SyntaxNode): boolean =>
  PREDICATE.test(call.field('name')?.text ?? '') && call.parent?.kind !== 'expression_statement';
/** After the arrow of a `switch`, no `if` may stand. */
const statementOf =
  (...kinds: string[]) =>
  (statement: SyntaxNode): boolean =>
    consistsOf(...kinds)(statement) && statement.parent?.kind !== 'switch_rule';
const skip = skipStatement('false');

export const javaSyntax: Language = {
  grammar: 'java',
  loadGrammar: () => import('@ast-grep/lang-java'),
  functions: { method_declaration: 'name', constructor_declaration: 'name', compact_constructor_declaration: 'name' },
  bindings: {},
  scopes: {
    class_declaration: 'name',
    interface_declaration: 'name',
    enum_declaration: 'name',
    record_declaration: 'name',
  },
  wrappers: select(),
  groups: select('parenthesized_expression', 'block', 'constructor_body', 'expression_statement', 'formal_parameters'),
  strings: select('string_literal'),
  logging: select(['method_invocation', LOGGING]),
  ignored: select(
    ...['package_declaration', 'import_declaration', 'module_declaration', 'annotation_type_declaration'],
    ...['modifiers', 'annotation', 'marker_annotation', 'type_parameters', 'type_arguments', 'throws'],
    ...[
      'method_declaration.type',
      'formal_parameter.type',
      'local_variable_declaration.type',
      'field_declaration.type',
    ],
    ['variable_declarator', (declarator) => !declarator.field('value')],
    ['variable_declarator', /^serialVersionUID\b|^\w+\s*=\s*\w+\.getLog(?:ger)?\(/],
  ),
  neverMutated: select('for_statement.update', [
    'argument_list',
    parentMatches(/^new (?:ArrayList|Hash(?:Map|Set)|StringBuilder)(?:<.*>)?\(\d+\)$/),
  ]),
  arms: select(
    ...[
      'if_statement.consequence',
      'switch_block_statement_group',
      'catch_clause.body',
      'lambda_expression>block',
      'ternary_expression.consequence',
    ],
    ['if_statement.alternative', ({ kind }) => kind !== 'if_statement'],
    ['switch_rule>*', ({ kind }) => kind !== 'switch_label'],
    ['ternary_expression.alternative', ({ kind }) => kind !== 'ternary_expression'],
  ),
  holdsStatements: select('block', 'constructor_body', 'switch_block_statement_group'),
  preamble: select('explicit_constructor_invocation'),
  excused: anyOf(`throw (?:new \\w+ )?${AN_ERROR}`, 'throw new AssertionError.*', `throw ${UNREACHABLE}`),
  tracer: javaTracer,
  rewrites: [
    negateConditions('!', 'if_statement.condition', 'ternary_expression.condition', ['method_invocation', isPredicate]),
    dropNegations(['unary_expression', /^!/]),
    falsifyLoopConditions(
      'false && ',
      ['while_statement.condition', /^(?!\(true\))/],
      'do_statement.condition',
      'for_statement.condition',
    ),
    leaveLoopBodies('if (true) break;', 'enhanced_for_statement.body'),
    ...swapOperators('binary_expression', 'assignment_expression', 'update_expression'),
    otherNumbers(
      'decimal_integer_literal',
      'hex_integer_literal',
      'binary_integer_literal',
      'decimal_floating_point_literal',
    ),
    otherCharacters('character_literal'),
    flipBooleans('true', 'false'),
    {
      kind: 'other return value',
      at: select('return_statement>*'),
      to: (value) =>
        otherOfType(value, value.enclosing('method_declaration', 'lambda_expression')?.field('type')?.text),
    },
    {
      kind: 'other value',
      at: select('variable_declarator.value'),
      to: (value) => otherOfType(value, value.parent?.parent?.field('type')?.text),
      blunt: true,
      onlyInFunctions: true,
    },
    { kind: 'dropped call', at: select(['expression_statement', statementOf('method_invocation')]), to: skip },
    {
      kind: 'dropped statement',
      at: select(
        ['throw_statement', isGuarded],
        ['return_statement', isGuarded],
        'break_statement',
        'continue_statement',
      ),
      to: skip,
    },
    // A final field must be assigned, and a primitive cannot be null: between them, one of these two mostly fits.
    {
      kind: 'dropped statement',
      at: select(['expression_statement', statementOf('assignment_expression')]),
      to: skip,
      mayNotCompile: true,
    },
    {
      kind: 'other value',
      at: select('assignment_expression.right', 'argument_list>*'),
      to: (value) => otherOfType(value, 'Object'),
      blunt: true,
      mayNotCompile: true,
    },
    { kind: 'crash', at: select('block>*'), to: ({ text }) => `if (true) throw new Error("mutant"); ${text}` },
  ],
};
