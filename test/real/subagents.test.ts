import { expect } from 'vitest';
import { testWith } from '../support/needs.ts';
import { AGENTS, createRealWorld } from '../support/real.ts';

const TASK = 'Count the files, as a helper.';

for (const agent of AGENTS)
  testWith('bwrap')(`the tokens of ${agent}'s subagent are counted`, async () => {
    const world = await createRealWorld();
    const own = [{ delegate: TASK }, ...(agent === 'codex' ? [{ awaitHelper: true }] : []), { say: 'Done.' }];
    const steps = ({ prompt }) => (prompt.includes('Go on.') ? own : [{ shell: 'ls' }, { say: 'Six.' }]);
    const { failure, tokens, usage, requests } = await world.turn(agent, 'implementer', steps);
    expect(failure).toBeUndefined();
    const sent = requests.map(({ results }) => 1000 * (results.length + 1) + 50);
    expect(requests.filter(({ prompt }) => !prompt.includes('Go on.'))).toHaveLength(2);
    expect(tokens).toBeGreaterThanOrEqual(sent.reduce((sum, count) => sum + count));
    expect(usage.every(({ model }) => model)).toBe(true);
  });
