import { expect, test } from 'vitest';
import { stepsOf, workflowRuns } from '../../src/run/ci/workflow-file.ts';

const PROPOSAL = { branch: 'autoresearch/issue-21', baseBranch: 'trunk', paths: ['src/deep/a.js', 'README.md'] };

test.each([
  ['on: pull_request', true],
  ['on: [push]', true],
  ['on: { issues: { types: [labeled] } }', false],
  ['on: { push: { branches: [trunk] } }', false],
  ['on: { push: { branches: ["**"] } }', true],
  ['on: { push: { branches: ["auto**"] } }', true],
  ['on: { push: { tags: ["v*"] } }', false],
  ['on: { pull_request: { branches: [trunk] } }', true],
  ['on: { pull_request: { branches-ignore: trunk } }', false],
  ['on: { pull_request: { types: [closed] } }', false],
  ['on: { pull_request: { paths: ["**.js"] } }', true],
  ['on: { pull_request: { paths: ["src/**", "!src/deep/**"] } }', false],
  ['on: { pull_request: { paths-ignore: ["*.md"] } }', true],
  ['not: [a workflow', true],
])('%s', (source, runs) => expect(workflowRuns(source, PROPOSAL)).toBe(runs));

test("a fork's push, a later push and a change that is not yet known", () => {
  expect(workflowRuns('on: push', { ...PROPOSAL, isFromFork: true })).toBe(false);
  const onOpening = 'on: { pull_request: { types: [opened] } }';
  expect([false, true].map((isUpdate) => workflowRuns(onOpening, { ...PROPOSAL, isUpdate }))).toEqual([true, false]);
  expect(workflowRuns('on: { pull_request: { paths: [docs] } }', { ...PROPOSAL, paths: undefined })).toBe(true);
});

test('only the steps that are sure to run and to count are relied on', () => {
  const workflow = `
defaults: { run: { working-directory: ./api/ } }
jobs:
  plain: { steps: [{ uses: a/b }, { run: one }, { run: two, working-directory: web, if: "matrix.os == 'linux'" }] }
  nightly: { if: "github.event_name == 'schedule'", steps: [{ run: three }] }
  lenient: { steps: [{ run: four, continue-on-error: true }] }
  ignored: { steps: [{ run: five }] }`;
  const steps = stepsOf([{ file: 'ci.yml', source: workflow }], (name) => name === 'ignored');
  expect(steps.map(({ dir, command }) => `${dir} ${command}`)).toEqual(['api one', 'web two']);
});
