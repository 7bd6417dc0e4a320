import { describe, expect, test } from 'vitest';
import { connect, onGitHub } from './fixtures.ts';

const COMMIT = 'a'.repeat(40);
const AT = '2024-05-01T10:00:00Z';
const run = (name, conclusion, rest) => ({ name, conclusion, ...rest });
const workflow = (name, status, conclusion, suite) => ({ name, status, conclusion, suite });

describe.concurrent('checks', () => {
  test.for([
    [
      'pass only on a known good conclusion',
      {
        runs: ['success', 'neutral', 'skipped', 'cancelled', 'timed_out', null].map((result) =>
          run(`${result}`, result),
        ),
      },
      ['success passed', 'neutral passed', 'skipped passed', 'cancelled cancelled', 'timed_out failed', 'null pending'],
    ],
    ['count only the latest attempt', { runs: [run('test', 'failure'), run('test', 'success')] }, ['test passed']],
    [
      'count jobs of one name in different workflows',
      { runs: [run('test', 'failure', { suite: 1 }), run('test', 'success', { suite: 2 })] },
      ['test failed', 'test passed'],
    ],
    [
      'count a run and a status of one name',
      { runs: [run('test', 'success')], statuses: [{ context: 'test', state: 'failure' }] },
      ['test passed', 'test failed'],
    ],
    [
      'leave out a workflow run that a later one replaced',
      {
        workflows: [workflow('CI', 'completed', 'cancelled', 1), workflow('CI', 'completed', 'success', 2)],
        runs: [run('test', 'cancelled', { suite: 1 }), run('test', 'success', { suite: 2 })],
      },
      ['test passed'],
    ],
    [
      "leave out a push's run that its pull request's cancelled, with the job that failed for it",
      {
        workflows: [
          { ...workflow('CI', 'completed', 'cancelled', 1), event: 'push' },
          workflow('CI', 'queued', null, 2),
        ],
        runs: [run('test', 'cancelled', { suite: 1 }), run('all green', 'failure', { suite: 1 })],
      },
      ['CI pending'],
    ],
    [
      'leave out the later of two runs of one second, if it is the one that was cancelled',
      {
        workflows: [
          { ...workflow('CI', 'completed', 'success', 1), created_at: AT },
          { ...workflow('CI', 'completed', 'cancelled', 2), created_at: AT, event: 'push' },
        ],
        runs: [run('test', 'success', { suite: 1 }), run('test', 'cancelled', { suite: 2 })],
      },
      ['test passed'],
    ],
    [
      'keep a run that was cancelled for one that skipped everything',
      {
        workflows: [workflow('CI', 'completed', 'cancelled', 1), workflow('CI', 'completed', 'skipped', 2)],
        runs: [run('test', 'cancelled', { suite: 1 }), run('test', 'skipped', { suite: 2 })],
      },
      ['test cancelled', 'test passed'],
    ],
    [
      'keep a cancelled job although another workflow has one of its name',
      {
        workflows: [workflow('CI', 'completed', 'cancelled', 1), workflow('Docs', 'completed', 'success', 2)],
        runs: [run('test', 'cancelled', { suite: 1 }), run('test', 'success', { suite: 2 })],
      },
      ['test cancelled', 'test passed'],
    ],
    [
      "leave out a service's cancelled run once it has started another",
      { runs: [run('ci', 'cancelled', { suite: 1, app: 'circle' }), run('ci', null, { suite: 2, app: 'circle' })] },
      ['ci pending'],
    ],
    ['show a held workflow', { held: ['CI'] }, ['CI held']],
    ['wait for a workflow with no jobs yet', { workflows: [workflow('CI', 'queued')] }, ['CI pending']],
    [
      'wait for a workflow between its jobs',
      { workflows: [workflow('CI', 'in_progress', null, 1)], runs: [run('build', 'success')] },
      ['build passed', 'CI pending'],
    ],
    [
      'name only the job of a workflow that failed in it',
      { workflows: [workflow('CI', 'completed', 'failure', 1)], runs: [run('build', 'failure')] },
      ['build failed'],
    ],
    [
      'fail a workflow that could not start',
      { workflows: [workflow('CI', 'completed', 'startup_failure')] },
      ['CI failed'],
    ],
  ])('%s', async ([, reported, expected], context) => {
    const { forge } = await onGitHub(context, { checks: () => reported, pageSize: 2 });
    expect((await forge.checks(COMMIT)).map(({ name, state }) => `${name} ${state}`)).toEqual(expected);
  });

  test('follow a run from poll to poll, on a server without Actions', async (context) => {
    const checks = (_commit, poll) => ({ runs: [run('scan', poll === 0 ? null : 'success', { app: 'scanner' })] });
    const { forge } = await onGitHub(context, { checks, unavailable: ['actions/list-workflow-runs-for-repo'] });
    expect(await forge.checks(COMMIT)).toMatchObject([{ state: 'pending', fromWorkflow: false }]);
    expect(await forge.checks(COMMIT)).toMatchObject([{ state: 'passed' }]);
  });

  test('leave out the job that we are running in', async (context) => {
    const path = '.github/workflows/autoresearch.yml';
    const own = { ...workflow('autoresearch', 'in_progress', null, 1), event: 'pull_request_review', path };
    const { github } = await onGitHub(context, { checks: () => ({ workflows: [own], runs: [run('resolve', null)] }) });
    const forge = await connect(github.cloneUrl, {
      ...github.env,
      GITHUB_WORKFLOW_REF: `acme/demo/${path}@refs/heads/trunk`,
    });
    expect(await forge.checks(COMMIT)).toEqual([]);
  });

  test('that may not be read are never an empty list', async (context) => {
    const { forge } = await onGitHub(context, { forbidden: ['checks/list-for-ref'] });
    await expect(forge.checks(COMMIT)).rejects.toThrow('not accessible');
  });
});

describe.concurrent("a failed check's output", () => {
  async function outputOf(context, fields) {
    const { forge } = await onGitHub(context, { checks: () => ({ runs: [run('test', 'failure', fields)] }) });
    return (await forge.checks(COMMIT))[0].output();
  }

  test('has its summary and annotations', async (context) => {
    const annotations = [{ path: 'job.go', start_line: 40, message: 'unused variable' }];
    expect(await outputOf(context, { summary: '1 problem', annotations })).toBe(
      '1 problem\njob.go:40: unused variable',
    );
  });

  test('has the end of a long log, up to the error and in plain text', async (context) => {
    const lines = [
      ...Array(50_000).fill('ok'),
      '\u001b[31mFAIL\u001b[0m greeting',
      '##[error]Exit code 1',
      'Cleaning up',
    ];
    const output = await outputOf(context, {
      log: lines.map((line) => `2024-01-01T00:00:00.1234567Z ${line}`).join('\r\n'),
    });
    expect(output).toMatch(/^\[… the start of the log is cut.*\nok\nFAIL greeting\n##\[error\]Exit code 1$/s);
    expect(output.length).toBeLessThan(21_000);
  });

  test('is empty when there is nothing to read', async (context) => {
    expect(await outputOf(context, {})).toBe('');
  });
});
