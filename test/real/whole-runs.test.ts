// From an issue to a merged pull request, through run.sh and inside the sandbox.

import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { approve, fix, ISSUE, object, SUM } from '../support/calc.ts';
import { sharedGitea } from '../support/gitea.ts';
import { png } from '../support/images.ts';
import { testWith } from '../support/needs.ts';
import { createRealWorld, KEYS, writing } from '../support/real.ts';
import { expectClosed, search } from './search.ts';

const BEHIND_THE_PROXY = { OPENAI_BASE_URL: 'http://model.invalid/v1', ANTHROPIC_BASE_URL: 'http://model.invalid' };

testWith('bwrap', 'gitea', 'curl')(
  'with nothing fake but the model, Codex and Claude each play both roles on an issue with attachments, and merge into a protected branch. Keys reach the model through a proxy, and no command',
  async () => {
    const gitea = await sharedGitea();
    const world = await createRealWorld({ env: { ...KEYS, ...BEHIND_THE_PROXY } });
    const repository = await gitea.createRepository({ from: world.root });
    const { number } = await repository.addIssue(ISSUE);
    const screenshot = png();
    await repository.attach(number, 'screenshot.png', screenshot);
    await repository.attach(number, 'crash.log', 'half is not a function\n');
    await repository.protect({ checks: ['ci'] });
    world.git('remote', 'add', 'origin', repository.cloneUrl);
    Object.assign(world.env, repository.env);
    const runTests = { shell: 'node check.js && echo "tests: $((40 + 2))"' };
    const scripts = {
      'codex implementer': writing(fix({ 'calc.js': `${SUM}exports.half = (n) => n >> 1;\n` }).write, runTests, search),
      'claude reviewer': [{ shell: 'git diff base' }, search, object('major', 'correctness', 'half(3) gives 1')],
      'claude implementer': writing(fix().write, runTests),
      'codex reviewer': [{ shell: 'git diff base' }, approve()],
    };
    world.model.script = ({ agent, role }) => scripts[`${agent} ${role}`];

    const run = world.start(String(number));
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
    const last = (agent, role) => world.model.requests.findLast((own) => own.agent === agent && own.role === role);
    expect(last('claude', 'implementer').prompt).toContain('half(3) gives 1');
    expect(JSON.stringify(world.model.requests)).not.toContain(world.env.GITEA_TOKEN);
    expect(world.log(`issue-${number}/events.jsonl`)).not.toContain('refusedHosts');
    const asked = expectClosed(world, { codex: KEYS.OPENAI_API_KEY, claude: KEYS.ANTHROPIC_API_KEY });
    for (const agent of ['codex', 'claude']) {
      expect(asked[agent]).toMatch(/^http:\/\/model\.invalid\//);
      expect(last(agent, 'implementer').results[1]).toContain('tests: 42');
      expect(last(agent, 'reviewer').results[0]).toContain('+exports.half');
      const { text } = world.model.requests.find((request) => request.agent === agent && request.role);
      expect(text).toContain(screenshot.toString('base64'));
      expect(text).toContain('half is not a function');
    }
  },
  400_000,
);
