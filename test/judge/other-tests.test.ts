import { describe, expect, test } from 'vitest';
import { unrunSuites } from '../../src/judge/verifiers/unrun-suites.ts';
import { BROKEN_SUM, HALF, SUM, spec } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { prepare, refusal } from './prepared.ts';

const scripts = {
  test: 'node --test test/*.js',
  'test:again': 'node --test test/sum.test.js',
  'test:integration': 'node --test integration/*.js',
  'test:e2e': 'no-such-browser',
  'test:browsers': 'npm run test:e2e && npm test',
};

describe('with tests that the script `test` leaves out', () => {
  const base = shared(() =>
    prepare({
      files: {
        'package.json': JSON.stringify({ scripts }),
        'test/sum.test.js': spec({ loads: 'ok(calc.sum)' }),
        'integration/refund.js': spec({ refunds: 'equal(calc.sum(2, -3), -1)' }),
        'api/go.mod': 'not a module',
        'api/main.go': '// Reads ../rates.json\n',
        'rates.json': '{}',
      },
      config: { gates: {} },
    }),
  );
  const judge = async (write, more) => (await base()).judge({ write }, [unrunSuites], more);
  // With no gates first, a tree that has passed them is not tested again.
  const doubted = async (write, more) =>
    (await judge(write, { first: [], ...more })).doubts.map(({ text }) => /the suite (.*) cannot/.exec(text)[1]);

  test('a change that breaks one is refused, and no test runs twice', async () => {
    expect(await judge({ 'calc.js': BROKEN_SUM })).toMatchObject(
      refusal('gate_failed', /\("refunds".*test:integration/),
    );
    const { dossier } = await judge({ 'README.md': 'More\n' });
    expect(dossier.screening[0].gates.at(-1).command).toBe('(npm run test) && (npm run test:integration)');
  });

  test('those that cannot run are a doubt for each change that may affect them', async () => {
    expect(await doubted({ 'calc.js': SUM + HALF })).toEqual(['Node (test:e2e)']);
    expect(await doubted({ 'rates.json': '[]' })).toEqual(['Node (test:e2e)', 'Go in api']);
    expect(await doubted({ 'api/main.go': '' })).toEqual(['Go in api']);
    expect(await doubted({ 'README.md': '', 'test/sum.test.js': spec({ loads: 'ok(calc)' }) })).toEqual([]);
  });

  test.each([
    ['npm run test:browsers', '.', ['Go in api']],
    [`npm run test:$${'{{ matrix.kind }}'}`, '.', ['Go in api']],
    ['go test ./...', 'api', ['Node (test:e2e)']],
    ['go test ./... && npm run test:e2e:other', '.', ['Node (test:e2e)', 'Go in api']],
  ])("unless the forge's CI runs them: %s", async (command, dir, left) => {
    const ciSteps = async () => [{ workflow: 'ci.yml', dir, command }];
    expect(await doubted({ 'rates.json': '[]' }, { ciSteps })).toEqual(left);
  });
});
