import { AN_ERROR, anyOf, UNREACHABLE } from '../syntax/excuses.ts';
import type { Language } from '../syntax/language.ts';
import {
  consistsOf,
  dropNegations,
  falsifyLoopConditions,
  flipBooleans,
  isLiteral,
  LOG_LEVELS,
  negateConditions,
  otherNumbers,
  swapOperators,
} from '../syntax/rewrites.ts';
import { type Selector, select } from '../syntax/selectors.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { pythonTracer } from './tracer.ts';

const LOGGING = new RegExp(
  `^(?:(?:\\w+\\.)*(?:\\w*_)?(?:log|logger|logging)\\.(?:${LOG_LEVELS}|getLogger|basicConfig)\\(|sys\\.stderr\\.write\\(|print\\(.*file=sys\\.stderr)`,
  'is',
);
const METADATA = /^__(?:all|slots|version|author|license|copyright)__\b/;
const TYPE_OR_LOGGER = /^\w+\s*(?::\s*(?:\w+\.)?TypeAlias\b|=\s*(?:\w+\.)?(?:TypeVar|ParamSpec|NewType|getLogger)\()/;

const isComputed = (node: SyntaxNode): boolean =>
  !isLiteral(node) && !/^(?:lambda|keyword_argument|list_splat|dictionary_splat|assignment|yield)$/.test(node.kind);
const computed = (...paths: string[]): Selector[] => paths.map((path) => [path, isComputed]);
const otherThan = ({ kind }: SyntaxNode): string => (kind === 'none' ? 'True' : 'None');

export const pythonSyntax: Language = {
  grammar: 'python',
  loadGrammar: () => import('@ast-grep/lang-python'),
  functions: { function_definition: 'name', lambda: 'name' },
  bindings: { assignment: 'left' },
  scopes: { class_definition: 'name' },
  wrappers: select('decorated_definition', 'expression_statement'),
  groups: select('parenthesized_expression', 'block', 'expression_statement', 'parameters', 'typed_parameter'),
  strings: select('string'),
  logging: select(['call', LOGGING]),
  ignored: select(
    ...['import_statement', 'import_from_statement', 'future_import_statement', 'pass_statement', 'line_continuation'],
    ...['type', 'type_alias_statement', 'function_definition.type_parameters', '->'],
    ...['typed_parameter>:', 'typed_default_parameter>:', 'assignment>:'],
    ['expression_statement', consistsOf('string', 'concatenated_string', 'ellipsis')],
    ['expression_statement', METADATA],
    ['assignment', TYPE_OR_LOGGER],
    ['assignment', (assignment) => !assignment.field('right')],
    [
      'if_statement',
      (statement) =>
        /^(?:\w+\.)?TYPE_CHECKING$/.test(statement.field('condition')?.text ?? '') && !statement.field('alternative'),
    ],
  ),
  neverMutated: select(
    ['if_statement.condition', /^__name__\s*==/],
    ['decorator', /^@(?:functools\.)?lru_cache\b/],
    ['keyword_argument', /^stacklevel\b/],
  ),
  arms: select(
    ...[
      'elif_clause.consequence',
      'else_clause.body',
      'except_clause>block',
      'case_clause.consequence',
      'if_statement.consequence',
    ],
    ['conditional_expression>*', (part) => part !== part.parent?.parts[1] && part.kind !== 'conditional_expression'],
  ),
  holdsStatements: select('block'),
  preamble: select(['expression_statement', consistsOf('string', 'concatenated_string')]),
  excused: anyOf(
    `raise(?: ${AN_ERROR})?`,
    'raise NotImplementedError.*',
    '(?:\\w+ \\. )?assert_never .*',
    'assert False.*',
    `raise ${UNREACHABLE}`,
  ),
  tracer: pythonTracer,
  rewrites: [
    negateConditions(
      'not ',
      'if_statement.condition',
      'elif_clause.condition',
      'if_clause>*',
      ['conditional_expression>*', (part) => part === part.parent?.parts[1]],
      ['assert_statement>*', (part) => part === part.parent?.parts[0]],
    ),
    dropNegations('not_operator'),
    falsifyLoopConditions('False and ', 'while_statement.condition'),
    { kind: 'skipped loop', at: select('for_statement.right', 'for_in_clause.right'), to: () => '[]' },
    ...swapOperators('binary_operator', 'boolean_operator', 'comparison_operator', 'augmented_assignment'),
    otherNumbers('integer', 'float'),
    flipBooleans('true', 'false'),
    {
      kind: 'dropped call',
      at: select(['expression_statement', consistsOf('call', 'await')]),
      to: ({ text }) => `False and ${text}`,
    },
    {
      kind: 'dropped statement',
      at: select(
        'raise_statement',
        'delete_statement',
        'break_statement',
        'continue_statement',
        ['return_statement', /^return$/],
        ['expression_statement', consistsOf('augmented_assignment')],
      ),
      to: () => 'pass',
    },
    {
      kind: 'other return value',
      at: select(...computed('return_statement>*', 'lambda.body', 'yield>*')),
      to: (value) => (value.kind === 'none' ? 'True' : [`not (${value.text})`, 'None']),
      blunt: true,
    },
    {
      kind: 'other value',
      at: select(
        ...computed(
          'argument_list>*',
          'keyword_argument.value',
          'default_parameter.value',
          'typed_default_parameter.value',
        ),
      ),
      to: otherThan,
      blunt: true,
    },
    {
      kind: 'other value',
      at: select(...computed('assignment.right', 'pair.value', 'list>*', 'tuple>*'), [
        'except_clause>*',
        ({ kind }) => /^(?:identifier|attribute|tuple)$/.test(kind),
      ]),
      // An empty tuple catches no exception.
      to: (value) => (value.parent?.kind === 'except_clause' ? '()' : otherThan(value)),
      blunt: true,
      onlyInFunctions: true,
    },
  ],
};
