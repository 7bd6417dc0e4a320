import { attempt, constantCase, isString } from 'es-toolkit';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { settingsSchema } from '../../src/config/schema.ts';
import { loadSettings } from '../../src/config/settings.ts';
import { Refusal } from '../../src/support/errors.ts';
import { scratchDir, writeFiles } from '../support/world.ts';

function load(content, { env = {}, flags = [], name = 'config.yaml' } = {}) {
  const dir = scratchDir();
  if (content !== undefined) writeFiles(dir, { [`.autoresearch/${name}`]: content });
  return loadSettings(dir, env, flags);
}

test('no file is needed', () => {
  expect(load(undefined)).toMatchObject({
    rotation: ['codex', 'claude'],
    threshold: 9,
    retry: { retries: 10, maxDelay: 60_000 },
    budget: { time: 4 * 3_600_000 },
  });
});

test('flags win over variables, and variables over the file', () => {
  const file = 'threshold: 7\nmaxRounds: 7\ntimeouts: { agent: 7s, gate: 7s }';
  const env = {
    AUTORESEARCH_THRESHOLD: '8',
    AUTORESEARCH_MAX_ROUNDS: '8',
    AUTORESEARCH_TIMEOUTS_AGENT: '8s',
    AUTORESEARCH_ENV_PASS: 'A, B',
  };
  expect(load(file, { env, flags: [{ source: '--threshold', values: { threshold: '9.5' } }] })).toMatchObject({
    threshold: 9.5,
    maxRounds: 8,
    timeouts: { agent: 8000, gate: 7000, checks: 1_800_000 },
    env: { pass: ['A', 'B'] },
  });
});

test.each([
  ['8.5', 8.5],
  ['85', 8.5],
  ['89.5', 8.95],
  ['10', 10],
  ['100', 10],
])('PASSING_SCORE=%s', (PASSING_SCORE, threshold) => {
  expect(load(undefined, { env: { PASSING_SCORE } }).threshold).toBe(threshold);
});

const CLEAN = 'threshold: 8.0\ntimeouts:\n  agent: 45m\ngates:\n  test: make prüfen\n';
test.each([
  ['a BOM and CRLF', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
  ['comments and empty sections', `---\n# ours\n${CLEAN}  # lint: x\nbudget:\n  # usd: 5\n`],
  ['other spellings', CLEAN.replace('8.0', '"8"').replace('45m', '45 min')],
])('%s make no difference', (_, content) => {
  expect(load(content)).toEqual(load(CLEAN));
});

test('.yml works, and an empty file sets nothing', () => {
  expect(load(CLEAN, { name: 'config.yml' })).toEqual(load(CLEAN));
  expect(load('# nothing yet\n')).toEqual(load(undefined));
});

test.each([
  ['treshold: 8', /config.yaml: treshold is not a setting.* threshold,/],
  ['gates: { tests: x }', /gates.tests is not a setting.*build, lint, test/],
  ['agents: { codex: { modell: x } }', /agents.codex.modell is not a setting.*model/],
  ['threshold: 85', /threshold is 85; expected a score from 0 to 10/],
  ['threshold: 8,5', /threshold is "8,5"/],
  ['maxRounds: 0', /maxRounds is 0; expected a whole number/],
  ['timeouts: { agent: 30 }', /timeouts.agent is 30; expected a duration with a unit/],
  ['budget: { time: "1,5h" }', /budget.time is "1,5h"; expected a duration/],
  ['timeouts: { gate: soon }', /timeouts.gate is "soon"/],
  ['weights: { security: 30 }', /weights is .*add up to 100/],
  ['sandbox: yes', /sandbox is "yes"; expected one of/],
  ['gates: npm test', /gates is "npm test"; expected lines of the form key: value/],
  ['- threshold', /config.yaml: the whole file/],
  ['gates:\n\ttest: x', /config.yaml is not valid YAML.*line 2/],
  ['threshold: 8\nthreshold: 9', /not valid YAML.*unique/],
])('%j names the file, the key and what is expected', (content, message) => {
  expect(() => load(content)).toThrow(Refusal);
  expect(() => load(content)).toThrow(message);
});

test('a bad variable is blamed, and not the file', () => {
  expect(() => load('sandbox: off', { env: { AUTORESEARCH_SANDBOX: 'on' } })).toThrow(
    /^AUTORESEARCH_SANDBOX: sandbox is "on"/,
  );
});

const SAMPLES = [
  'false',
  'true',
  '7',
  '90s',
  'npm run x -- a: b',
  '[a, b]',
  '[/a]',
  '[{ dir: web }]',
  '{ codex: { model: m } }',
];
const LEAVES = Object.entries(settingsSchema.shape).flatMap(([key, { shape }]) =>
  shape ? Object.keys(shape).map((inner) => [[key, inner], shape[inner]]) : [[[key], settingsSchema.shape[key]]],
);

test("every setting's variable means what the same words do in the file", () => {
  const outcome = (...how) => attempt(() => load(...how))[1] ?? 'refused';
  const untried = LEAVES.filter(([keys, schema]) => {
    const words = [...SAMPLES, ...(schema.options ?? schema.unwrap?.().options ?? []).filter(isString)];
    const fitting = words
      .map((text) => [text, text.startsWith('npm') ? text : parse(text)])
      .filter(([, value]) => schema.safeParse(value).success);
    for (const [text, value] of fitting) {
      const name = ['AUTORESEARCH', ...keys.map(constantCase)].join('_');
      const file = JSON.stringify(keys.reduceRight((inner, key) => ({ [key]: inner }), value));
      expect(outcome(undefined, { env: { [name]: text } }), `${name}=${text}`).toEqual(outcome(file));
    }
    return fitting.length === 0;
  });
  expect(untried.map(([keys]) => keys.join('.'))).toEqual(['preview.url']);
});

test('a variable that only looks like a list is text', () => {
  const env = { AUTORESEARCH_SETUP: '[ -f x ]', AUTORESEARCH_PULL_TITLE: '{title}', AUTORESEARCH_COPY: '{a,b}/*.env' };
  expect(load(undefined, { env })).toMatchObject({ setup: '[ -f x ]', pullTitle: '{title}', copy: ['{a,b}/*.env'] });
});
