// From an issue to a merged pull request, through run.sh and inside the sandbox.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { approve, fix, ISSUE, object } from '../support/calc.ts';
import { startGitea } from '../support/gitea.ts';
import { png } from '../support/images.ts';
import { testWith } from '../support/needs.ts';
import { createRealWorld, writing } from '../support/real.ts';

const goTest = (name, condition) =>
  `package calc\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${condition} {\n\t\tt.Fail()\n\t}\n}\n`;
const GO = {
  'go.mod': 'module example.com/calc\n\ngo 1.20\n',
  'sum.go': 'package calc\n\nfunc Sum(a, b int) int { return a + b }\n',
  'sum_test.go': goTest('Sum', 'Sum(1, 2) != 3'),
};

testWith('bwrap', 'go')(
  'Codex and Claude each play both roles on a Go project, and the pull request merges',
  async () => {
    const world = await createRealWorld({ project: GO, github: {}, config: { setup: null, gates: null } });
    const runTests = { shell: 'go test ./...' };
    const scripts = {
      'codex implementer': [
        { create: ['half.go', 'package calc\n\nfunc Half(n float64) float64 { return float64(int(n) / 2) }\n'] },
        { create: ['half_test.go', goTest('Half', 'Half(4) != 2')] },
        runTests,
        { say: 'Added Half.' },
      ],
      'claude reviewer': [{ shell: 'git diff base' }, object('major', 'correctness', 'Half(3) gives 1')],
      'claude implementer': writing(
        {
          'half.go': 'package calc\n\nfunc Half(n float64) float64 { return n / 2 }\n',
          'half_test.go': goTest('Half', 'Half(3) != 1.5'),
        },
        runTests,
      ),
      'codex reviewer': [{ shell: 'git diff base' }, approve()],
    };
    world.model.script = ({ agent, role }) => scripts[`${agent} ${role}`];

    const { exitCode, all } = await world.cli('21');

    expect(exitCode, all).toBe(0);
    expect(world.github.pulls).toMatchObject([{ merged: true }]);
    expect(world.upstream('show', 'trunk:half.go')).toContain('return n / 2');
    expect(world.rows().slice(0, 2)).toMatchObject([
      { implementer: 'codex', reviewer: 'claude', outcome: 'vetoed' },
      { implementer: 'claude', reviewer: 'codex', outcome: 'passed' },
    ]);
    expect(world.log('issue-21/round-2/test.log')).toMatch(/^ok\s+example.com\/calc/);
    const last = (agent, role) => world.model.requests.findLast((own) => own.agent === agent && own.role === role);
    expect(last('codex', 'implementer').results[2]).toMatch(/ok\s+example.com\/calc/);
    expect(last('claude', 'reviewer').results[0]).toContain('+func Half');
    expect(last('claude', 'implementer').prompt).toContain('Half(3) gives 1');
    expect(last('claude', 'implementer').results[1]).toMatch(/ok\s+example.com\/calc/);
    expect(last('codex', 'reviewer').results[0]).toContain('return n / 2');
    expect(JSON.stringify(world.model.requests)).not.toContain(world.env.GITHUB_TOKEN);
  },
  400_000,
);

testWith('bwrap', 'gitea')(
  'with nothing fake but the model, an issue with attachments merges into a protected branch on Gitea',
  async () => {
    await using gitea = await startGitea();
    const world = await createRealWorld();
    const repository = await gitea.createRepository({ from: world.root });
    const { number } = await repository.addIssue(ISSUE);
    const screenshot = png();
    await repository.attach(number, 'screenshot.png', screenshot);
    await repository.attach(number, 'crash.log', 'half is not a function\n');
    await repository.protect({ checks: ['ci'] });
    world.git('remote', 'add', 'origin', repository.cloneUrl);
    Object.assign(world.env, repository.env);
    world.model.script = ({ role }) =>
      role === 'implementer' ? writing(fix().write) : [{ shell: 'git diff base' }, approve()];

    const run = world.cli(String(number));
    const pulls = () => repository.api('GET', '/pulls?state=all');
    while (run.exitCode === null && (await pulls()).length === 0) await sleep(500);
    const [pull] = await pulls();
    expect(pull, pull ? '' : (await run).all).toBeDefined();
    await sleep(2000);
    expect(await repository.api('GET', `/pulls/${pull.number}`)).toMatchObject({ merged: false });
    await repository.setStatus(pull.head.sha, 'ci', 'success');
    const { exitCode, all } = await run;

    expect(exitCode, all).toBe(0);
    expect(await repository.api('GET', `/pulls/${pull.number}`)).toMatchObject({ merged: true });
    expect(await repository.api('GET', `/issues/${number}`)).toMatchObject({ state: 'closed' });
    expect(atob((await repository.api('GET', '/contents/calc.js')).content)).toContain('exports.half');
    for (const agent of ['codex', 'claude']) {
      const { text } = world.model.requests.find((request) => request.agent === agent && request.role);
      expect(text).toContain(screenshot.toString('base64'));
      expect(text).toContain('half is not a function');
    }
  },
  400_000,
);
