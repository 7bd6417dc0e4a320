import { expect, test, vi } from 'vitest';
import { createWorld } from '../support/world.ts';

test('stop ends one run of a backlog, and leaves the other running', async () => {
  const world = await createWorld({ files: { '.autoresearch/issues/22.md': '# Another' } });
  const backlog = world.script({ implementer: [{ hang: true }] }).start('backlog', '-j', '2');
  const stop = async (issue) => JSON.parse((await world.cli('stop', issue, '--json')).stdout);
  try {
    await vi.waitFor(() => expect(world.scriptedCalls('implementer')).toHaveLength(2), 120_000);
    expect(await world.cli('clean', '21')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('stop 21') });
    expect(await stop('21')).toEqual({ run: '21', stopped: true, state: 'interrupted' });
    expect(await stop('21')).toEqual({ run: '21', stopped: false, state: 'interrupted' });
    expect(await stop('22')).toMatchObject({ stopped: true });
    expect((await backlog).exitCode).toBe(130);
  } finally {
    backlog.kill('SIGINT');
  }
});
