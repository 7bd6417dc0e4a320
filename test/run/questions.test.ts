// An agent asks, and a person answers. The agents are scripted.
import { expect, test } from 'vitest';
import { approve, fix, HALF, SUM } from '../support/calc.ts';
import { createWorld } from '../support/world.ts';

const OPTIONS = '1. Round down.\n2. Give a fraction.\n\nWhich do you want, @everyone?';
const asking = {
  implementer: [
    { write: { 'calc.js': SUM + HALF, 'DRAFT.md': 'begun\n' }, say: `NEEDS-HUMAN: Odd numbers?\n${OPTIONS}` },
  ],
  reviewer: [approve()],
};
const finishing = { implementer: [fix()], reviewer: [approve()] };

function expectAnswered(world, answer) {
  for (const { prompt } of world.calls.slice(-2)) {
    expect(prompt).toContain('2. Give a fraction.');
    expect(prompt).toContain(answer);
  }
  expect(world.upstream('show', 'trunk:DRAFT.md')).toBe('begun');
}

test('the whole question is posted once, and a comment answers it', async () => {
  const world = await createWorld({ github: {} });
  const result = await world.run(asking);
  expect(result).toMatchObject({ outcome: 'needs_human', note: expect.stringContaining(OPTIONS) });
  expect(result.nextStep).toMatch(/--say.*comment on the issue/);
  await world.run(asking);
  expect(world.github.comments).toMatchObject([{ issue: 21, body: expect.stringContaining(`${OPTIONS}\n\`\`\``) }]);
  expect(world.github.pulls).toEqual([]);

  world.github.addComment(21, 'maintainer', 'Go with 2.');
  expect((await world.run(finishing)).outcome).toBe('merged');
  expectAnswered(world, 'Go with 2.');
});

test('the terminal, status and the report show it as waiting, and --say answers it', async () => {
  const world = await createWorld();
  const asked = await world.cliWith(asking, '21');
  expect([asked.exitCode, asked.all]).toEqual([3, expect.stringMatching(/Give a fraction[\s\S]*--say/)]);
  expect((await world.cli('status')).stdout).toMatch(/Waits for an answer[\s\S]*Give a fraction[\s\S]*--say/i);
  await world.cli('report');
  expect(world.log('report.html')).toMatch(/Waits for an answer[\s\S]*Give a fraction[\s\S]*--say/i);

  expect((await world.run(finishing, { say: 'Go with 2.' })).outcome).toBe('merged');
  expectAnswered(world, 'Go with 2.');
});

test('a reviewer may ask too, with a verdict or without, and the next start reviews the same round; --say then steers it once', async () => {
  const world = await createWorld();
  for (const verdict of [{}, approve()]) {
    const asks = { ...verdict, say: 'Hm.\n**NEEDS-HUMAN:** round up,\nor down?' };
    expect(await world.run({ implementer: [fix()], reviewer: [asks] })).toMatchObject({
      outcome: 'needs_human',
      note: expect.stringMatching(/^The reviewer asks:\nround up,\nor down\?\nRound 1/),
    });
  }
  expect((await world.run({ reviewer: [approve()] }, { merge: false })).outcome).toBe('pr_open');
  expect(world.prompts('implementer')).toHaveLength(1);

  const renaming = { ...finishing, implementer: [fix({ 'README.md': '# calc\n\nhalf\n' })] };
  await world.run(renaming, { merge: false, say: 'Mention it in the README.' });
  expect((await world.run(renaming, { say: 'Mention it in the README.' })).outcome).toBe('merged');
  expect(world.prompts('implementer')).toEqual([expect.any(String), expect.stringContaining('in the README.')]);
});
