import { AN_ERROR, anyOf, UNREACHABLE } from '../syntax/excuses.ts';
import type { Language, Rewrite } from '../syntax/language.ts';
import {
  consistsOf,
  dropNegations,
  falsifyLoopConditions,
  flipBooleans,
  isLiteral,
  LOG_LEVELS,
  leaveLoopBodies,
  negateConditions,
  otherNumbers,
  skipStatement,
  swapOperators,
} from '../syntax/rewrites.ts';
import { parentMatches, type Selector, select } from '../syntax/selectors.ts';
import type { SyntaxNode } from '../syntax/tree.ts';
import { scriptTracer } from './tracer.ts';

const LOGGING = new RegExp(
  `^(?:console\\.\\w+|(?:[\\w$]+\\??\\.)*[#_]?(?:log|logger|\\w+Logger)\\??\\.(?:${LOG_LEVELS}|fatal)|debug(?:log)?|process\\.stderr\\.write)(?:\\?\\.)?\\(`,
);
const REQUIRE = /^require\(\s*(['"])[^'"]+\1\s*\)(?:\.[\w$]+)*$|^require\(['"]debug['"]\)\(/;
const EXPORT_OF_NAMES =
  /^(?:module\.exports\s*=\s*(?:[\w$]+|\{(?:\s*([\w$]+)(?:\s*:\s*\1)?\s*(?:,|(?=\})))*\s*\})|(?:module\.)?exports\.([\w$]+)\s*=\s*\2);?$/;
/** A constructor needs `super`, and a function called in place may hold all of a file's definitions. */
const INDISPENSABLE_CALL = /^super\s*\(|^\(\s*(?:function\b|\(\s*\)\s*=>)/;

const isImport = (declarator: SyntaxNode): boolean => REQUIRE.test(declarator.field('value')?.text ?? '');
/** Literals have finer mutants, and to replace a function is to remove it. */
const isComputed = (node: SyntaxNode): boolean =>
  !isLiteral(node) &&
  !/^(?:undefined|statement_block|spread_element|regex|class|arrow_function)$|^function/.test(node.kind);
const computed = (...paths: string[]): Selector[] => paths.map((path) => [path, isComputed]);
const skip = skipStatement('false');

/** `cast` makes a value acceptable to the type checker wherever it stands. */
function rewrites(cast: string): Rewrite[] {
  const nothing = `undefined${cast}`;
  return [
    negateConditions('!', 'if_statement.condition', 'ternary_expression.condition'),
    dropNegations(['unary_expression', /^!/]),
    falsifyLoopConditions('false && ', 'while_statement.condition', 'do_statement.condition', [
      'for_statement.condition',
      /[^;]$/,
    ]),
    leaveLoopBodies('break;', 'for_in_statement.body'),
    ...swapOperators('binary_expression', 'augmented_assignment_expression', 'update_expression'),
    otherNumbers('number'),
    flipBooleans('true', 'false'),
    // One matches nothing, the other anything.
    { kind: 'other constant', at: select('regex_pattern'), to: () => ['(?!)', '(?:)'] },
    { kind: 'other string', at: select(['jsx_text', /\S/]), to: ({ text }) => text.replace(/\S.*/, 'mutant') },
    {
      kind: 'dropped call',
      at: select(['expression_statement', consistsOf('call_expression', 'await_expression', 'yield_expression')]),
      to: (statement) => (INDISPENSABLE_CALL.test(statement.text) ? undefined : skip(statement)),
    },
    {
      kind: 'dropped statement',
      at: select(
        ['expression_statement', consistsOf('assignment_expression', 'augmented_assignment_expression')],
        ['expression_statement', /^delete\b/],
        ['return_statement', /^return;?$/],
        'throw_statement',
        'break_statement',
        'continue_statement',
      ),
      to: skip,
      onlyInFunctions: true,
    },
    {
      kind: 'other return value',
      at: select(...computed('return_statement>*', 'arrow_function.body')),
      to: ({ text }) => [`!(${text})${cast}`, nothing],
      blunt: true,
    },
    {
      kind: 'other value',
      at: select(...computed('arguments>*', 'assignment_pattern.right', 'required_parameter.value')),
      to: () => nothing,
      blunt: true,
    },
    {
      kind: 'other value',
      at: select(
        ...computed(
          'variable_declarator.value',
          'assignment_expression.right',
          'pair.value',
          'array>*',
          'switch_case.value',
          'jsx_expression>*',
          'template_substitution>*',
          'spread_element>*',
          'ternary_expression.consequence',
          'ternary_expression.alternative',
        ),
      ),
      to: () => nothing,
      blunt: true,
      onlyInFunctions: true,
    },
    {
      kind: 'other value',
      at: select('return_statement>undefined', 'ternary_expression>undefined', 'arrow_function>undefined'),
      to: () => `'mutant'${cast}`,
    },
    {
      kind: 'crash',
      at: select('statement_block>*'),
      to: ({ text }) => `if (true) throw new Error('mutant'); ${text}`,
    },
    {
      kind: 'other value',
      at: select('shorthand_property_identifier'),
      to: ({ text }) => `${text}: ${nothing}`,
      blunt: true,
      onlyInFunctions: true,
    },
  ];
}

function dialect(grammar: string, cast: string): Language {
  return {
    grammar,
    functions: {
      function_declaration: 'name',
      generator_function_declaration: 'name',
      function_expression: 'name',
      generator_function: 'name',
      arrow_function: 'name',
      method_definition: 'name',
    },
    bindings: {
      variable_declarator: 'name',
      assignment_expression: 'left',
      pair: 'key',
      field_definition: 'property',
      public_field_definition: 'name',
      export_statement: 'default',
    },
    scopes: { class_declaration: 'name', abstract_class_declaration: 'name', class: 'name', internal_module: 'name' },
    wrappers: select('export_statement', 'expression_statement', 'lexical_declaration', 'variable_declaration'),
    groups: select(
      'parenthesized_expression',
      'statement_block',
      'expression_statement',
      'export_statement',
      'formal_parameters',
      'required_parameter',
      'optional_parameter',
      'as_expression',
      'satisfies_expression',
      'non_null_expression',
      'type_assertion',
    ),
    strings: select('string', 'template_string'),
    logging: select(['call_expression', LOGGING]),
    ignored: select(
      ...[
        'hash_bang_line',
        'import_statement',
        'empty_statement',
        'export',
        'const',
        'let',
        'var',
        'export_statement>default',
      ],
      ['export_statement', /^export\s+(?:type\s+)?[{*]|^export\s+(?:default|=)\s+[\w$]+;?$/],
      ['expression_statement', EXPORT_OF_NAMES],
      ['expression_statement', consistsOf('string')],
      ['variable_declarator', (declarator) => !declarator.field('value') || isImport(declarator)],
      ['call_expression', REQUIRE],
      ['assignment_expression.left', /^module\.exports$/],
      ['assignment_expression>=', parentMatches(/^module\.exports\s*=/)],
      ['public_field_definition', (field) => !field.field('value')],
      ['field_definition', (field) => !field.field('value')],
      ...['type_annotation', 'type_predicate_annotation', 'asserts_annotation', 'type_arguments', 'type_parameters'],
      ...['interface_declaration', 'type_alias_declaration', 'ambient_declaration', 'index_signature'],
      ...['function_signature', 'method_signature', 'abstract_method_signature'],
      ...['accessibility_modifier', 'override_modifier', 'readonly', 'optional_parameter>?', 'non_null_expression>!'],
      ...['as_expression>as', 'satisfies_expression>satisfies'],
      ['as_expression>*', (part) => part !== part.parent?.parts[0]],
      ['satisfies_expression>*', (part) => part !== part.parent?.parts[0]],
      ['jsx_text', /^\s*$/],
    ),
    neverMutated: select(
      ['expression_statement', /^Object\.(?:assign|defineProperty)\((?:module\.)?exports\b/],
      'for_statement.increment',
      ['call_expression', /^(?:import|require|Symbol)\([^()]*\)$/],
    ),
    arms: select(
      ...[
        'if_statement.consequence',
        'switch_case',
        'switch_default',
        'catch_clause.body',
        'ternary_expression.consequence',
      ],
      ['else_clause>*', ({ kind }) => kind !== 'if_statement'],
      ['ternary_expression.alternative', ({ kind }) => kind !== 'ternary_expression'],
    ),
    holdsStatements: select('statement_block', 'switch_case', 'switch_default'),
    preamble: select(['expression_statement', consistsOf('string')]),
    excused: anyOf(
      `throw ${AN_ERROR}`,
      `(?:return )?(?:cb|callback|done|next|(?:Promise \\. )?reject) ${AN_ERROR}(?: return)?`,
      '(?:return |throw )?(?:assertNever|assertUnreachable|unreachable) .*',
      `throw ${UNREACHABLE}`,
    ),
    tracer: scriptTracer,
    rewrites: rewrites(cast),
  };
}

export const javascript: Language = dialect('JavaScript', '');
export const typescript: Language = dialect('TypeScript', ' as never');
export const tsx: Language = dialect('Tsx', ' as never');
