// Repositories with several projects, and setup that generates code.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  ADDS,
  approve,
  BROKEN_SUM,
  CALC,
  check,
  EACH_TEST_FILE,
  fix,
  HALF,
  HALVES,
  SUM,
  spec,
} from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

const under = (dir, files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`${dir}/${name}`, text]));
const trace = (name) => `echo ${name} >> "$HOME/runs"`;
const runsIn = (world) => fs.readFileSync(path.join(world.env.HOME, 'runs'), 'utf8').trim().split('\n');
const CANNOT_RUN = '.PHONY: test\ntest:\n\tno-such-program\n';
const DETECT = { gates: {} };

/** A Makefile starts far sooner than npm does. */
const project = (name, more = {}) => ({
  Makefile: `.PHONY: test\ntest:\n\t@${trace(name).replace('$', '$$$$')}; ${EACH_TEST_FILE.replaceAll('$', '$$$$')}\n`,
  'calc.js': SUM,
  'test/sum.test.js': spec(ADDS),
  ...more,
});
const solveIn = (dir, more = {}) => ({
  write: under(dir, { 'calc.js': SUM + HALF, 'test/half.test.js': spec(HALVES), ...more }),
});
const twoProjects = (api = {}, config = {}) =>
  createWorld({
    project: { ...under('api', project('api', api)), ...under('web', project('web')) },
    config: { ...DETECT, ...config },
  });

describe('several suites', () => {
  test('a change runs only the suite that it can affect, and the other keeps its results', async () => {
    const world = await twoProjects();
    const { outcome } = await world.run({ implementer: [solveIn('web')], reviewer: [approve()] });
    expect(outcome).toBe('merged');
    expect(runsIn(world).filter((name) => name === 'api')).toHaveLength(1);
    expect(world.prompts('implementer')[0]).toContain('cd api && make test');
    expect(world.log('issue-21/log.md')).toMatch(
      /none of the base's 2[\s\S]*"halves" in web\/test\/half.test.js fails on the base/,
    );
  });

  test('a change that breaks a suite which uses its folder is refused', async () => {
    const world = await twoProjects({
      'test/web.test.js': spec({ shared: "equal(require('../../web/calc.js').sum(2, 2), 4)" }),
    });
    const broken = solveIn('web', { 'calc.js': `exports.sum = () => 3;\n${HALF}` });
    await world.run({ implementer: [broken], reviewer: [approve()] }, { maxRounds: 1 });
    expect(world.rows()[0]).toMatchObject({
      outcome: 'gate_failed',
      note: expect.stringContaining('api/test/web.test.js'),
    });
  });

  test('a suite whose results cannot be read still fails a change, and still proves one', async () => {
    const files = { ...under('api', project('api')), ...under('web', CALC) };
    const suites = [{ dir: 'api' }, { dir: 'web', gates: { test: 'sh check.sh' } }];
    const world = await createWorld({ project: files, config: { ...DETECT, suites } });
    const implementer = [fix({ 'calc.js': BROKEN_SUM + HALF }), fix()].map(({ write }) => ({
      write: under('web', write),
    }));
    await world.run({ implementer, reviewer: [approve()] });
    expect(world.outcomes()).toEqual(['gate_failed', 'passed', 'merged']);
  });

  test("a detected suite's failures on the base are tolerated, but no new ones", async () => {
    const world = await twoProjects({ 'test/red.test.js': spec({ red: 'fail()' }) });
    const implementer = [solveIn('api', { 'calc.js': BROKEN_SUM + HALF }), solveIn('api')];
    const { state } = await world.run({ implementer, reviewer: [approve()] });
    expect(world.outcomes()).toEqual(['gate_failed', 'passed', 'merged']);
    expect(state.notes).toContainEqual(expect.stringMatching(/may go on failing: "red"/));
    expect(world.log('issue-21/events.jsonl')).toMatch(/each detected suite to be tried[\s\S]*may go on failing/);
  });

  test('a detected suite that cannot run is left out, and a change to it needs the reviewer to accept that', async () => {
    const world = await twoProjects({ Makefile: CANNOT_RUN }, { tests: { mutants: 'off' } });
    const both = { write: { ...solveIn('web').write, 'api/calc.js': BROKEN_SUM } };
    const { state } = await world.run({
      implementer: [both, solveIn('web', { '../api/calc.js': SUM })],
      reviewer: [approve()],
    });
    expect(world.outcomes()).toEqual(['vetoed', 'passed', 'merged']);
    expect(world.rows()[0].note).toMatch(/api\/calc.js, but the suite Make in api cannot run here/);
    expect(state.notes).toContainEqual(expect.stringContaining('Make in api is left out'));
  });

  test('a listed suite must pass on the base', async () => {
    const world = await twoProjects({ Makefile: CANNOT_RUN }, { suites: [{ dir: 'api' }, { dir: 'web' }] });
    const { outcome, note } = await world.run({});
    expect([outcome, note]).toEqual([
      'refused',
      expect.stringMatching(/cd api && make test[\s\S]*no-such-program was not found/),
    ]);
  });
});

describe('setup that generates a file from a schema', () => {
  const has = (field) => check(`ok(require('node:fs').readFileSync('ignored-fields', 'utf8').includes('${field}'))`);
  const generating = (setup = 'cp schema.txt ignored-fields', files = {}) =>
    createWorld({ files: { 'schema.txt': 'id name', 'test/name.test.js': has('name'), ...files }, config: { setup } });

  test('a change to the schema is tested with what it generates, and proved against what the base does', async () => {
    const world = await generating();
    const implementer = ['id age', 'id name age'].map((schema) => ({
      write: { 'schema.txt': schema, 'test/age.test.js': has('age') },
    }));
    await world.run({ implementer, reviewer: [approve()] });
    expect(world.outcomes()).toEqual(['gate_failed', 'passed', 'merged']);
  });

  test('a generated file that is tracked must be committed as setup leaves it', async () => {
    const world = await generating('cp schema.txt ignored-fields; cp schema.txt fields.txt', {
      'fields.txt': 'id name',
    });
    const schema = { 'schema.txt': 'id name age' };
    await world.run({
      implementer: [fix(schema), fix({ ...schema, 'fields.txt': 'id name age' })],
      reviewer: [approve()],
    });
    expect(world.outcomes()).toEqual(['gate_failed', 'passed', 'merged']);
    expect(world.prompts('implementer')[1]).toContain('rewrote or removed fields.txt');
  });

  test('the mutants share one setup', async () => {
    const world = await generating(`cp schema.txt ignored-fields; ${trace('$(basename "$PWD")')}`);
    world.configure({ tests: {} });
    await world.run({ implementer: [fix()], reviewer: [approve()] });
    // For the base, the change and the proof.
    expect(runsIn(world).filter((name) => name === 'gates')).toHaveLength(3);
  });
});
