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
import { rustTracer } from './tracer.ts';

const TEST_ATTRIBUTE =
  /^#\[\s*(?:cfg\(\s*(?:all\(\s*(?:[^()]*,\s*)?)?(?:doc)?test\s*[,)]|(?:\w+::)*(?:test|rstest|test_case|bench)\s*[\](])/;
const PREDICATE = /^matches!|(?:^|[.:])(?:is_\w+|has_\w+|contains\w*|starts_with|ends_with|any|all)$/;
const HAS_DEFAULT =
  /^(?:\(\)|bool|char|[iuf]\d+|[iu]size|String|&(?:'\w+ )?(?:str|\[.*\])|(?:Option|Vec|VecDeque|Cow|\w+Map|\w+Set)<.*)$/s;
const BRANCHING =
  /^(?:block|unsafe_block|if_expression|else_clause|match_expression|match_block|match_arm|expression_statement)$/;
const DIVERGING =
  /^(?:(?:return|break|continue|loop)\b|(?:panic|unreachable|todo|unimplemented|bail)!|(?:std::)?process::exit)/;

/** The attributes and doc comments above an item. The grammar makes them its siblings. */
export function preambleOf(item: SyntaxNode): SyntaxNode[] {
  const siblings = item.parent?.children ?? [];
  const index = siblings.indexOf(item);
  const previous = siblings.findLastIndex(
    (node, at) => at < index && node.kind !== 'attribute_item' && !node.isComment,
  );
  const between = siblings.slice(previous + 1, index);
  const first = between.findIndex(({ kind, text }) => kind === 'attribute_item' || /^\/(?:\/\/|\*\*)/.test(text));
  return first < 0 ? [] : between.slice(first);
}

export function isTestItem(node: SyntaxNode): boolean {
  if (!/^(?:source_file|declaration_list)$/.test(node.parent?.kind ?? '')) return false;
  if (!node.isNamed || node.isComment || node.kind === 'attribute_item') return false;
  return preambleOf(node).some(({ text }) => TEST_ATTRIBUTE.test(text));
}

/** The function's return type, if this expression is what it returns. */
function returnedType(value: SyntaxNode): string | undefined {
  if (BRANCHING.test(value.kind) || DIVERGING.test(value.text) || value.text.endsWith(';')) return undefined;
  let node = value;
  while (node.parent && BRANCHING.test(node.parent.kind)) {
    const { parent } = node;
    const isBranch = parent.kind === 'match_block' || parent.field('consequence') === node;
    if (parent.text.endsWith(';') || !(isBranch || parent.parts.at(-1) === node)) return undefined;
    node = parent;
  }
  if (!/^(?:function_item|return_expression)$/.test(node.parent?.kind ?? '')) return undefined;
  const owner = node.enclosing('function_item', 'closure_expression', 'async_block');
  return owner?.field('return_type')?.text ?? (owner?.kind === 'function_item' ? '()' : undefined);
}

/** The old value stays in a branch that is never taken, so that types are inferred and names used as before. */
const instead = (text: string, value: SyntaxNode): string => `if true { ${text} } else { ${value.text} }`;

function otherOfType(value: SyntaxNode, type: string | undefined): string | undefined {
  const { kind, text } = value;
  if (!type || isLiteral(value) || /^(?:None|\(\)|Ok\((?:\(\)|None|0|false)\)|\w+::(?:new|default)\(\))$/.test(text))
    return undefined;
  if (type === '()') return /call|macro|assignment/.test(kind) ? instead('()', value) : undefined;
  if (type === 'bool') return /^!|[=!]=| [<>]/.test(text) ? undefined : `!(${text})`;
  if (/^[iu](?:\d+|size)$/.test(type)) return `1 ^ (${text})`;
  if (/^f\d+$/.test(type)) return `1.0 + (${text})`;
  if (type.startsWith('Option<')) return instead('None', value);
  if (HAS_DEFAULT.test(type)) return instead('Default::default()', value);
  const success = type.endsWith('fmt::Result') ? '()' : /Result<([^,<]+(?:<.*?>)?)[,>]/s.exec(type)?.[1];
  return success && HAS_DEFAULT.test(success) ? instead('Ok(Default::default())', value) : undefined;
}

/** A macro's arguments are bare tokens, so only operators that can be nothing else are swapped. */
function swapsInMacro(tokens: SyntaxNode): string[] {
  const swaps: Record<string, string> = { '==': '!=', '!=': '==', '<=': '>', '>=': '<', '+=': '-=', '-=': '+=' };
  return tokens.children.flatMap((token) => {
    const other = swaps[token.kind];
    return other ? replacing(tokens, token, other) : [];
  });
}

const isPlainCondition = (condition: SyntaxNode): boolean => !condition.kind.startsWith('let_');
const isPredicate = (call: SyntaxNode): boolean =>
  PREDICATE.test((call.field('function') ?? call).text) &&
  !/^(?:field_expression|try_expression|expression_statement)$/.test(call.parent?.kind ?? '');
const hasWildcardAfter = (pattern: SyntaxNode): boolean =>
  pattern.text !== '_' &&
  !pattern.field('condition') &&
  pattern.parent?.parent?.parts.at(-1)?.field('pattern')?.text === '_';
const isDroppable = (statement: SyntaxNode): boolean =>
  statement.text.endsWith(';') && (!DIVERGING.test(statement.text) || isGuarded(statement));
const droppable =
  (...kinds: string[]) =>
  (statement: SyntaxNode): boolean =>
    consistsOf(...kinds)(statement) && isDroppable(statement);
const skip = ({ text }: SyntaxNode): string => `if false { ${text} }`;
const results = select('block>*', 'match_arm.value', 'return_expression>*');

export const rustSyntax: Language = {
  grammar: 'rust',
  loadGrammar: () => import('@ast-grep/lang-rust'),
  functions: { function_item: 'name', macro_definition: 'name' },
  bindings: {},
  scopes: { impl_item: 'type', trait_item: 'name', mod_item: 'name' },
  wrappers: select(),
  groups: select('parenthesized_expression', 'block', 'expression_statement', 'parameters'),
  strings: select('string_literal', 'raw_string_literal'),
  logging: select([
    'macro_invocation',
    /^(?:(?:log|tracing)::)?(?:trace|debug|info|warn|error|log|event|\w*span|eprint(?:ln)?|dbg)!/,
  ]),
  ignored: select(
    ...['use_declaration', 'extern_crate_declaration', 'attribute_item', 'inner_attribute_item', 'empty_statement'],
    ...[
      'struct_item',
      'enum_item',
      'union_item',
      'type_item',
      'associated_type',
      'function_signature_item',
      'foreign_mod_item',
    ],
    ...['visibility_modifier', 'type_parameters', 'where_clause', 'lifetime', 'function_modifiers>const', '->', ':'],
    ...['parameter.type', 'let_declaration.type', 'const_item.type', 'static_item.type', 'function_item.return_type'],
    ['macro_invocation', /^debug_assert/],
    ['source_file', (file) => file.parts.some(({ text }) => text === '#![cfg(test)]')],
    ['source_file>*', isTestItem],
    ['declaration_list>*', isTestItem],
  ),
  neverMutated: select(
    ...[
      'array_type',
      'type_arguments',
      'array_expression.length',
      'field_expression.field',
      'token_tree_pattern',
      'extern_modifier',
    ],
    ['token_tree>integer_literal', (number) => number.parent?.text[number.start - number.parent.start - 1] === '.'],
    ['call_expression', (call) => /\.(?:reserve\w*|shrink_to\w*)$/.test(call.field('function')?.text ?? '')],
    ['arguments', (list) => /(?:\.expect|::with_capacity)$/.test(list.parent?.field('function')?.text ?? '')],
    ['token_tree', parentMatches(/^(?:cfg|env|option_env|include\w*|compile_error|unreachable)!/)],
  ),
  arms: select(
    'if_expression.consequence',
    'else_clause>block',
    'match_arm.value',
    'let_declaration.alternative',
    'closure_expression.body',
  ),
  holdsStatements: select('block'),
  excused: anyOf(`(?:return )?Err ${AN_ERROR}(?: \\. into arguments)?`, 'unreachable !.*', `panic ! ${UNREACHABLE}`),
  tracer: rustTracer,
  rewrites: [
    negateConditions(
      '!',
      ['if_expression.condition', isPlainCondition],
      ['match_pattern.condition', isPlainCondition],
      ['call_expression', isPredicate],
      ['macro_invocation', isPredicate],
    ),
    dropNegations(['unary_expression', /^!/]),
    {
      kind: 'negated condition',
      at: select(['match_pattern', hasWildcardAfter]),
      to: ({ text }) => `${text} if false`,
    },
    falsifyLoopConditions('false && ', ['while_expression.condition', isPlainCondition]),
    leaveLoopBodies('if true { break; }', 'for_expression.body', [
      'while_expression.body',
      parentMatches(/^while let\b/),
    ]),
    ...swapOperators('binary_expression', 'compound_assignment_expr'),
    { kind: 'swapped operator', at: select('token_tree'), to: swapsInMacro },
    otherNumbers('integer_literal', 'float_literal'),
    otherCharacters('char_literal'),
    flipBooleans('boolean_literal'),
    { kind: 'other return value', at: results, to: (value) => otherOfType(value, returnedType(value)) },
    {
      kind: 'other value',
      at: select('let_declaration.value'),
      to: (value) => otherOfType(value, value.parent?.field('type')?.text),
    },
    {
      kind: 'dropped call',
      at: select([
        'block>expression_statement',
        droppable('call_expression', 'try_expression', 'await_expression', 'macro_invocation'),
      ]),
      to: skip,
    },
    {
      kind: 'dropped statement',
      at: select([
        'block>expression_statement',
        droppable(
          'assignment_expression',
          'compound_assignment_expr',
          'return_expression',
          'break_expression',
          'continue_expression',
        ),
      ]),
      to: skip,
    },
    {
      kind: 'dropped statement',
      at: select([
        'expression_statement>if_expression',
        (branch) => branch.text.startsWith('if let ') && !branch.field('alternative'),
      ]),
      to: ({ text }) => `if true {} else ${text}`,
    },
    {
      kind: 'other value',
      at: select('field_initializer.value', ['let_declaration.value', (value) => !value.parent?.field('alternative')]),
      to: (value) =>
        isLiteral(value) || /^(?:None$|&|\||move\b|[A-Z]\w*(?:::| \{))/.test(value.text)
          ? undefined
          : instead('Default::default()', value),
      mayNotCompile: true,
    },
    {
      kind: 'other value',
      at: select('shorthand_field_initializer'),
      to: (field) => `${field.text}: ${instead('Default::default()', field)}`,
      mayNotCompile: true,
    },
    {
      kind: 'crash',
      at: select(['block>*', ({ kind }) => !/_item$|^label$/.test(kind)]),
      to: ({ text }) => `if true { panic!("mutant") } ${text}`,
    },
    {
      kind: 'crash',
      at: select('match_arm.value', 'closure_expression.body', 'arguments>*', 'field_initializer.value'),
      to: (value) => instead('panic!("mutant")', value),
    },
  ],
};
