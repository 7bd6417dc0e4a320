// Writes test/fixtures/github-api.json: the operations that the fake GitHub serves, cut from GitHub's own description.
// The package is 400 MB, so install it somewhere else:
//
//   npm install --prefix "$DIR" @octokit/openapi@24.0.0
//   node scripts/extract-github-api.mjs "$DIR/node_modules/@octokit/openapi"
import fs from 'node:fs';
import path from 'node:path';

const OPERATIONS = `
  users/get-authenticated users/get-by-username apps/get-repo-installation apps/create-installation-access-token
  repos/get repos/get-branch repos/get-branch-protection repos/get-branch-rules repos/compare-commits
  repos/get-collaborator-permission-level repos/get-combined-status-for-ref
  issues/list-for-repo issues/create issues/get issues/update issues/list-comments issues/create-comment issues/update-comment
  issues/add-labels issues/remove-label
  pulls/list pulls/create pulls/get pulls/update pulls/list-reviews pulls/list-review-comments
  pulls/merge pulls/merge-async pulls/get-merge-async-result
  issues/list-dependencies-blocked-by issues/list-sub-issues actions/re-run-workflow-failed-jobs
  checks/list-for-ref checks/list-annotations actions/list-workflow-runs-for-repo
  actions/download-job-logs-for-workflow-run actions/list-repo-workflows actions/get-github-actions-permissions-repository`
  .trim()
  .split(/\s+/);
const PROSE = ['description', 'title', 'example', 'examples', 'default', 'deprecated'];

const read = (file) => fs.readFileSync(path.join(process.argv[2], file), 'utf8');
const description = JSON.parse(read('generated/api.github.com.json'));
const resolve = (node) =>
  node.$ref
    ?.split('/')
    .slice(1)
    .reduce((parent, key) => parent[key], description) ?? node;
const schemas = {};

/** Drops the prose, collects what is referred to, and says OpenAPI's `nullable` in plain JSON Schema. */
function convert(schema) {
  if (schema.$ref) {
    const name = path.basename(schema.$ref);
    if (!schemas[name]) {
      schemas[name] = {};
      schemas[name] = convert(resolve(schema));
    }
    return { $ref: name };
  }
  const result = {};
  for (const [key, value] of Object.entries(schema)) {
    if (PROSE.includes(key) || key.startsWith('x-') || key === 'nullable' || key === 'discriminator') continue;
    if (key === 'properties') {
      result[key] = Object.fromEntries(Object.entries(value).map(([name, field]) => [name, convert(field)]));
    } else if (['oneOf', 'anyOf', 'allOf'].includes(key)) result[key] = value.map(convert);
    else if (['items', 'additionalProperties'].includes(key) && typeof value === 'object') result[key] = convert(value);
    else result[key] = value;
  }
  return schema.nullable ? { anyOf: [result, { type: 'null' }] } : result;
}

function jsonSchemaOf(message) {
  const schema = message && resolve(message).content?.['application/json']?.schema;
  return schema ? convert(schema) : null;
}

const operations = {};
for (const [route, methods] of Object.entries(description.paths)) {
  for (const [method, { operationId, parameters = [], requestBody, responses }] of Object.entries(methods)) {
    if (!OPERATIONS.includes(operationId)) continue;
    const query = parameters.map(resolve).filter((parameter) => parameter.in === 'query');
    operations[operationId] = {
      method: method.toUpperCase(),
      route,
      query: Object.fromEntries(query.map(({ name, schema }) => [name, convert(schema)])),
      body: jsonSchemaOf(requestBody),
      responses: Object.fromEntries(Object.entries(responses).map(([code, answer]) => [code, jsonSchemaOf(answer)])),
    };
  }
}
const missing = OPERATIONS.filter((id) => !operations[id]);
if (missing.length > 0) throw new Error(`Not in the description: ${missing.join(', ')}`);

const { name, version } = JSON.parse(read('package.json'));
const source = `Extract of GitHub's REST API description (MIT, GitHub), from ${name} ${version}, by scripts/extract-github-api.mjs`;
const section = (entries) =>
  Object.entries(entries)
    .map(([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`)
    .join(',\n');
fs.writeFileSync(
  new URL('../test/fixtures/github-api.json', import.meta.url),
  `{\n${section({ source, license: read('LICENSE') })},\n"operations": {\n${section(operations)}\n},\n"schemas": {\n${section(schemas)}\n}\n}\n`,
);
