import path from 'node:path';
import { expect, test } from 'vitest';
import { askThroughAcpx } from '../../src/agents/acpx.ts';
import { Budget } from '../../src/agents/budget.ts';
import { takeTurn } from '../../src/agents/turn.ts';
import { image } from '../support/images.ts';
import { openWorkspace } from '../support/real.ts';
import { createWorld } from '../support/world.ts';

test('an agent that takes no images gets its turn, and is told which it cannot see', async () => {
  const world = (await createWorld()).script({ implementer: [{ say: 'Done.' }] });
  const workspace = await openWorkspace(world);
  const checkout = workspace.checkout('implementer');
  const events = [];
  const budget = new Budget(workspace.project.settings.budget);
  const result = await takeTurn(
    { workspace, budget, ask: askThroughAcpx, record: async (event) => events.push(event), onActivity() {} },
    {
      agent: 'codex',
      role: 'implementer',
      round: 1,
      checkout,
      images: [image('shot.png')],
      dir: path.join(world.scratch, 'round-1'),
      prepare: () => workspace.reset(checkout, { commit: world.base, base: world.base }),
      prompt: () => 'Go on.',
      read: (value) => ({ value }),
    },
  );
  expect(result.value).toBe('Done.');
  expect(world.scriptedCalls('implementer')).toMatchObject([
    { prompt: expect.stringMatching(/could not be shown to you: "shot.png".*Go on\.$/s) },
  ]);
  expect(events).toContainEqual({ type: 'noted', text: expect.stringContaining('codex would not take') });
});
