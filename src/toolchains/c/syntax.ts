import { AN_ERROR, anyOf } from '../syntax/excuses.ts';
import type { Language } from '../syntax/language.ts';
import {
  consistsOf,
  dropNegations,
  falsifyLoopConditions,
  flipBooleans,
  isLiteral,
  negateConditions,
  otherCharacters,
  otherNumbers,
  skipStatement,
  swapOperators,
} from '../syntax/rewrites.ts';
import { parentMatches, select } from '../syntax/selectors.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { cTracer } from './tracer.ts';

const LOGGING =
  /^(?:(?:perror|syslog|printk|(?:\w+_)?log_(?:trace|debug|info|warn|warning|error)|(?:\w+_)?(?:LOG|DEBUG|TRACE)(?:_\w+|[A-Z])?)\s*\(|v?fprintf\s*\(\s*stderr\b|fputs\s*\(.*\bstderr\s*\)$)/s;
/** Only a sanitizer would miss these calls. */
const UNOBSERVABLE = /^(?:assert|(?:\w+_)?free|fclose|va_end)\s*\(/;

/** `declaration` gives the type, and `declarator` the name with any `*`. */
function otherOfType(value: SyntaxNode, declaration?: SyntaxNode, declarator?: SyntaxNode): string | undefined {
  if (isLiteral(value) || /^(?:null|initializer_list)$/.test(value.kind)) return undefined;
  if (declarator?.kind === 'pointer_declarator') return '0';
  const isAggregate =
    declarator?.kind === 'array_declarator' || declaration?.field('type')?.kind === 'struct_specifier';
  return isAggregate ? undefined : `!(${value.text})`;
}

function otherReturn(value: SyntaxNode): string | undefined {
  const definition = value.enclosing('function_definition');
  return otherOfType(value, definition, definition?.field('declarator'));
}

const skip = skipStatement('0');

function printsInDebugBuilds(call: SyntaxNode): boolean {
  if (!/^(?:f?printf|f?puts)\s*\(/.test(call.text)) return false;
  const branch = call.enclosing('preproc_if', 'preproc_ifdef', 'preproc_elif', 'preproc_else');
  return /^#\s*if(?:def)?\s+(?:defined\W+)?(?:\w*_)?DEBUG\b(?!\s*(?:==|<))/.test(branch?.text ?? '');
}

export const cSyntax: Language = {
  grammar: 'c',
  loadGrammar: () => import('@ast-grep/lang-c'),
  functions: { function_definition: 'declarator' },
  bindings: {},
  scopes: { linkage_specification: 'name' },
  wrappers: select(),
  groups: select(
    'parenthesized_expression',
    'compound_statement',
    'expression_statement',
    'parameter_list',
    'preproc_if',
    'preproc_ifdef',
    'preproc_else',
    'preproc_elif',
  ),
  strings: select('string_literal'),
  logging: select(['call_expression', LOGGING], ['call_expression', printsInDebugBuilds]),
  ignored: select(
    ...['preproc_include', 'preproc_call', 'preproc_if.condition', 'preproc_elif.condition', 'preproc_ifdef.name'],
    ...['#if', '#ifdef', '#ifndef', '#elif', '#else', '#endif'],
    ...['type_definition', 'struct_specifier', 'union_specifier', 'enum_specifier', 'attribute_specifier'],
    ...[
      'storage_class_specifier',
      'type_qualifier',
      'declaration.type',
      'parameter_declaration.type',
      'function_definition.type',
    ],
    ['preproc_def', (definition) => !definition.field('value')],
    ['preproc_def', /^#\s*define\s+\w*VERSION(?:_MAJOR|_MINOR|_PATCH)?\s/],
    ['declaration', ({ parts }) => !parts.some(({ kind }) => kind === 'init_declarator')],
    ['expression_statement', /^\(void\)\s*\w+;$/],
  ),
  neverMutated: select('for_statement.update', 'array_declarator', 'sizeof_expression', 'gnu_asm_expression', [
    'argument_list',
    parentMatches(/^(?:\w+_)?(?:m|c|re)alloc\s*\(/),
  ]),
  arms: select(
    ...['if_statement.consequence', 'case_statement', 'conditional_expression.consequence'],
    ['else_clause>*', ({ kind }) => kind !== 'if_statement'],
    ['conditional_expression.alternative', ({ kind }) => kind !== 'conditional_expression'],
  ),
  holdsStatements: select('compound_statement', 'case_statement'),
  excused: anyOf(
    `return (?:${AN_ERROR}|rc|ret|status)`,
    '(?<=alloc\\b.* if (?:! \\w+|\\w+ == NULL)\\n)(?:return|exit)\\b.*',
    'goto (?:fail|err|clean)\\w*',
    '(?:abort|\\w*unreachable|assert 0)\\b.*',
  ),
  tracer: cTracer,
  rewrites: [
    negateConditions('!', 'if_statement.condition', 'conditional_expression.condition'),
    dropNegations(['unary_expression', /^!/]),
    falsifyLoopConditions(
      '0 && ',
      'while_statement.condition',
      ['do_statement.condition', /^(?!\(0\))/],
      'for_statement.condition',
    ),
    ...swapOperators('binary_expression', 'assignment_expression', 'update_expression'),
    otherNumbers('number_literal', 'preproc_arg'),
    otherCharacters('char_literal'),
    flipBooleans('true', 'false'),
    {
      kind: 'other string',
      at: select(['preproc_arg', /^"[^"%]*"\s*$/]),
      to: ({ text }) => text.replace(/".*"/, '"mutant"'),
    },
    { kind: 'other return value', at: select('return_statement>*'), to: otherReturn, negates: true },
    {
      kind: 'other value',
      at: select('init_declarator.value'),
      to: (value) => otherOfType(value, value.parent?.parent, value.parent?.field('declarator')),
      onlyInFunctions: true,
    },
    {
      kind: 'other value',
      at: select('conditional_expression.consequence', 'conditional_expression.alternative'),
      to: (value) => otherOfType(value),
      mayNotCompile: true,
    },
    {
      kind: 'dropped call',
      at: select([
        'expression_statement',
        (statement) => consistsOf('call_expression')(statement) && !UNOBSERVABLE.test(statement.text),
      ]),
      to: skip,
      onlyInFunctions: true,
    },
    {
      kind: 'dropped statement',
      at: select(
        ['expression_statement', consistsOf('assignment_expression')],
        ['if_statement>return_statement', /^return(?: NULL)?;$/],
        'goto_statement',
        'break_statement',
        'continue_statement',
      ),
      to: skip,
      onlyInFunctions: true,
    },
    {
      kind: 'other value',
      at: select([
        'argument_list>*',
        (argument) =>
          !isLiteral(argument) && argument.kind !== 'null' && !UNOBSERVABLE.test(argument.parent?.parent?.text ?? ''),
      ]),
      to: () => '0',
      blunt: true,
      onlyInFunctions: true,
    },
  ],
  hasPreprocessor: true,
};
