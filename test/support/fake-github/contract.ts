import fs from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { memoize } from 'es-toolkit';

const { operations, schemas } = JSON.parse(
  fs.readFileSync(new URL('../../fixtures/github-api.json', import.meta.url), 'utf8'),
);
const ajv = addFormats(
  new Ajv({
    strict: false,
    logger: false,
    inlineRefs: false,
    validateSchema: false,
    code: { optimize: false },
    schemas,
  }),
);
const validator = memoize((schema) => ajv.compile(schema));

/** GitHub enforces these, though its description does not state them. */
const LIMITS = { body: 65_536, title: 256 };
const BLANKS = { integer: 1, number: 1, boolean: false, array: [], object: {}, string: '' };
const FORMATS = { 'date-time': '2024-01-01T00:00:00Z', uri: 'http://127.0.0.1/', email: 'blank@example.com' };

const ROUTES = Object.entries(operations).map(([operation, { method, route }]) => ({
  operation,
  method,
  pattern: new RegExp(`^${route.replaceAll('.', '\\.').replace(/{(\w+)}/g, '(?<$1>[^/]+)')}$`),
}));

export function findOperation(method, path) {
  if (method === 'POST' && path === '/graphql') return { operation: 'graphql', params: {} };
  for (const { operation, ...route } of ROUTES) {
    const match = route.method === method && route.pattern.exec(path);
    if (!match) continue;
    const params = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    return { operation, params: Object.fromEntries(params) };
  }
  return {};
}

export function checkRequest({ operation, query, body }) {
  const described = operations[operation];
  if (!described) return [];
  const problems = [];
  for (const [name, value] of Object.entries(query)) {
    const schema = described.query[name];
    // GitHub's own links carry this cursor, though its description lacks it.
    if (name === 'after' && operation === 'issues/list-for-repo') continue;
    if (!schema) problems.push(`unknown parameter ${name}`);
    else problems.push(...errorsOf(schema, schema.type === 'integer' ? Number(value) : value));
  }
  if (described.body) problems.push(...errorsOf(described.body, body ?? {}));
  const known = alternatives(described.body ?? {}).flatMap((schema) => Object.keys(schema.properties ?? {}));
  for (const [name, value] of Object.entries(body ?? {})) {
    if (!known.includes(name)) problems.push(`unknown field ${name}`);
    if (value?.length > LIMITS[name]) problems.push(`${name} is too long (maximum is ${LIMITS[name]} characters)`);
  }
  return problems.map((problem) => `${operation} request: ${problem}`);
}

/** Gives the body with blanks in the required fields that the fake has no use for, and reports what else is wrong. */
export function completeResponse(operation, { status, body }, violations) {
  const responses = operations[operation]?.responses;
  // The description leaves out many of the errors that GitHub sends.
  if (!responses || (status >= 400 && !responses[status])) return body;
  const { completed, problems } = checkResponse([operation, status, body]);
  violations.push(...problems.map((problem) => `${operation} response ${status}: ${problem}`));
  return completed;
}

/** A run gets the same answers again and again. */
const checkResponse = memoize(
  ([operation, status, body]) => {
    const { responses } = operations[operation];
    const problems = status in responses ? [] : ['undescribed status'];
    const schema = responses[status];
    const completed = schema ? complete(schema, body, problems) : body;
    if (schema) problems.push(...errorsOf(schema, completed));
    return { completed, problems };
  },
  { getCacheKey: JSON.stringify },
);

function errorsOf(schema, value) {
  const validate = validator(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors)];
}

/** The plain schemas that a value may match, with references and combinations unfolded. */
const alternatives = memoize(unfold, { cache: new WeakMap() });

function unfold(schema) {
  if (schema.$ref) return alternatives(schemas[schema.$ref]);
  if (schema.anyOf ?? schema.oneOf) return (schema.anyOf ?? schema.oneOf).flatMap(alternatives);
  if (!schema.allOf) return [schema];
  const parts = schema.allOf.map((part) => alternatives(part)[0]);
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  return [{ type: 'object', properties, required: parts.flatMap((part) => part.required ?? []) }];
}

function complete(schema, given, problems) {
  const options = alternatives(schema);
  if (given === undefined && options.some((option) => option.type === 'null')) return null;
  const value =
    given === undefined ? (options[0].enum?.[0] ?? FORMATS[options[0].format] ?? BLANKS[options[0].type] ?? {}) : given;
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) {
    const { items } = options.find((option) => option.items) ?? {};
    return items ? value.map((item) => complete(items, item, problems)) : value;
  }
  const fields = Object.keys(value).filter((name) => value[name] !== undefined);
  const fits = ({ properties }) =>
    properties && fields.every((name) => properties[name] && (properties[name].enum?.includes(value[name]) ?? true));
  // Of several that fit, the one that asks for least.
  const [shape] = options.filter(fits).sort((a, b) => (a.required?.length ?? 0) - (b.required?.length ?? 0));
  if (!shape) {
    if (options.some((option) => option.properties)) problems.push(`no schema has the fields ${fields.join(', ')}`);
    return value;
  }
  const names = new Set([...fields, ...(shape.required ?? [])]);
  return Object.fromEntries(
    [...names].map((name) => [name, complete(shape.properties[name] ?? {}, value[name], problems)]),
  );
}
