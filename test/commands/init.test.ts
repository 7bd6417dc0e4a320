import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findOwnAddress, stepsLeft, workflowText } from '../../src/commands/action/workflow.ts';
import { configJsonSchema } from '../../src/config/json-schema.ts';
import { loadSettings } from '../../src/config/settings.ts';
import { createWorld, scratchDir } from '../support/world.ts';

const CONFIG = '.autoresearch/config.yaml';
const WORKFLOW = '.github/workflows/autoresearch.yml';
const newProject = (files = {}) => createWorld({ files: { [CONFIG]: null, ...files } });
const isValid = new Ajv({ allowUnionTypes: true }).compile(configJsonSchema());

test('shows what it detected, and writes a config that loads as it is and with its settings switched on', async () => {
  const world = await newProject();
  const defaults = world.project().settings;
  const { exitCode, stdout } = await world.cli('init');

  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/Node project[\s\S]*test +npm run test[\s\S]*Wrote \.autoresearch\/config\.yaml/);
  expect(world.project().settings).toEqual(defaults);
  expect(world.read('.autoresearch/program.md')).toBe(fs.readFileSync('program.md', 'utf8'));
  expect(fs.existsSync(path.join(world.root, WORKFLOW))).toBe(false);
  const [, schema] = /^# yaml-language-server: \$schema=(.+)/.exec(world.read(CONFIG));
  expect(JSON.parse(world.read(path.join('.autoresearch', schema)))).toEqual(configJsonSchema());

  world.write({ [CONFIG]: world.read(CONFIG).replace(/^# (?= *\w+:)/gm, '') });
  expect(world.project().settings).toMatchObject({ gates: { test: 'npm run test' }, budget: { usd: 20 } });
  expect(isValid(parse(world.read(CONFIG)))).toBe(true);
});

test.each([
  [{ dev: 'vite' }, { start: 'npm run dev', url: 'http://localhost:5173' }],
  [{ dev: 'next dev -p 4000' }, { start: 'npm run dev', url: 'http://localhost:4000' }],
  [{ start: 'ng serve' }, { start: 'npm run start', url: 'http://localhost:4200' }],
  [{ dev: 'vite build --watch', start: 'vitest' }, {}],
])('proposes a preview for the scripts %j, if they serve pages', async (scripts, preview) => {
  const world = await newProject({ 'package.json': JSON.stringify({ scripts: { test: 'x', ...scripts } }) });
  await world.cli('init');
  world.write({ [CONFIG]: world.read(CONFIG).replace(/^# (?= *(?:\w+:|- ))/gm, '') });
  expect(world.project().settings.preview).toEqual({ ...preview, pages: ['/'] });
});

test('says so when it finds no tests', async () => {
  const world = await newProject({ 'package.json': null });
  expect((await world.cli('init')).stdout).toContain('No test command was found');
  expect(world.read(CONFIG)).toContain('No test command was detected');
});

test('leaves existing files alone, even broken ones and ones under their other name', async () => {
  const world = await newProject({ '.autoresearch/config.yml': 'oops: [', 'program.md': 'Mine.', [WORKFLOW]: 'Mine.' });
  const { exitCode, stdout } = await world.cli('init', '--action', '--json');
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout).files.map(({ written }) => written)).toEqual([false, true, false, false]);
  expect(world.git('status', '--porcelain')).toBe('?? .autoresearch/config.schema.json');
});

test('--action writes the workflow and lists the secrets and settings that are still needed', async () => {
  const world = await newProject();
  const { stdout } = await world.cli('init', '--action');
  expect(parse(world.read(WORKFLOW)).on).toMatchObject({ issues: { types: ['labeled'] } });
  const names = [...world.read(WORKFLOW).matchAll(/(?:secrets|vars)\.(\w+)/g)].map(([, name]) => name);
  expect(names).toHaveLength(5);
  for (const name of [...names, 'Allow GitHub Actions to create']) expect(stdout).toContain(name);
});

test('the uses line names a pushed commit of a clone from GitHub, and is otherwise left to the user', async () => {
  const world = await createWorld();
  const address = () => findOwnAddress(world.env, world.root);
  world.git('remote', 'add', 'origin', 'git@github.com:acme/tool.git');
  expect(await address()).toBeUndefined();
  world.git('update-ref', 'refs/remotes/origin/trunk', 'HEAD');
  expect(workflowText(await address())).toContain(`uses: acme/tool@${world.base}\n`);
  expect(stepsLeft(workflowText(await address())).join()).not.toContain('no published home');
  expect(await findOwnAddress(world.env, path.join(world.root, 'test'))).toBeUndefined();
  world.git('remote', 'set-url', 'origin', 'https://example.com/github.com/acme/tool');
  expect(stepsLeft(workflowText(await address()))[0]).toContain('no published home');
});

test.each([
  [true, ''],
  [true, fs.readFileSync('config/default.yaml', 'utf8')],
  [true, 'gates:\nretry: { retries: 0, minDelay: }'],
  [true, 'gates: { lint: false }\nrotation: codex,claude\nagents: { mine: { command: ./agent } }'],
  [true, 'weights: { style: 10, tests: 35 }'],
  [false, 'treshold: 9'],
  [false, 'gates: { tests: make }'],
  [false, 'agents: { codex: { modle: x } }'],
  [false, 'sandbox: maybe'],
  [false, 'timeouts: { agent: 30 }'],
  [false, 'maxRounds: [1]'],
  [false, '- codex'],
])('the schema and the loader agree (%s) on config %#', (isGood, text) => {
  const root = scratchDir();
  fs.mkdirSync(path.join(root, '.autoresearch'));
  fs.writeFileSync(path.join(root, CONFIG), text);
  expect(isValid(parse(text))).toBe(isGood);
  if (isGood) loadSettings(root, {});
  else expect(() => loadSettings(root, {})).toThrow(CONFIG);
});
