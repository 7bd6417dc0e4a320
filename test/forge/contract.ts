import { expect } from 'vitest';
import { Refusal } from '../../src/support/errors.ts';
import { BRANCH, CONTENT, MESSAGE, propose } from './fixtures.ts';

/** What every forge does. `setUp(context)` gives `{ forge, work, addIssue }`; see fixtures.ts. */
export function forgeContract(test, setUp) {
  test('names the base branch, and reads an issue', async (context) => {
    const { forge, addIssue } = await setUp(context);
    expect(await forge.inspect()).toEqual({
      baseBranch: 'trunk',
      requiredChecks: [],
      reviewRequired: false,
      mergeMethods: expect.arrayContaining(['squash']),
      mergeQueue: false,
    });
    const id = await addIssue({ title: 'Grüße 你好', body: 'Say hello.' });
    await addIssue({ title: 'Another' });
    expect(await forge.issue(id)).toMatchObject({
      id,
      title: 'Grüße 你好',
      body: 'Say hello.',
      open: true,
      comments: [],
    });
    await expect(forge.issue('999')).rejects.toThrow(Refusal);
  });

  test('files one issue for each key', async (context) => {
    const { forge, addIssue } = await setUp(context);
    await addIssue({ title: 'The whole' });
    const content = { key: 'part-1', title: 'Say: "hello" #1', body: '# Why\n\nPart of #1', labels: ['part', 'bug'] };
    const first = await forge.createIssue(content);
    expect(first).toMatchObject({
      id: '2',
      title: content.title,
      body: expect.stringContaining(content.body),
      open: true,
    });
    expect((await forge.issue('2')).labels.sort()).toEqual(['bug', 'part']);
    expect((await forge.createIssue({ ...content, key: 'part-10' })).id).toBe('3');
    await forge.setState('2', 'closed');
    expect((await forge.createIssue({ ...content, title: 'Reworded' })).id).toBe('2');
  });

  test('keeps one pull request for a branch, as a draft or ready, and merges no head but the given one', async (context) => {
    const fixture = await setUp(context);
    const { forge } = fixture;
    expect(await forge.findPull(BRANCH)).toBeUndefined();
    const { pull, commit, merge } = await propose(fixture, { draft: true });
    expect(pull).toMatchObject({ ...CONTENT, draft: true, state: 'open', head: commit });
    expect(pull.mergeCommit).toBeUndefined();
    const ready = { ...CONTENT, title: 'Greet well', body: 'Better.' };
    expect(await forge.savePull(ready)).toMatchObject({ ...ready, number: pull.number });
    const found = { number: pull.number, head: commit, state: 'open' };
    expect(await forge.findPull(BRANCH)).toEqual(forge.hasPulls ? expect.objectContaining(found) : undefined);
    expect(await forge.findPull('autoresearch/issue-11')).toBeUndefined();

    const base = await fixture.work.tip('trunk');
    await fixture.work.push(BRANCH, 'unreviewed.txt');
    expect((await merge()).state).toBe('blocked');
    expect(await fixture.work.tip('trunk')).toBe(base);
  });

  test('merges once, with the message, however often it is asked', async (context) => {
    const fixture = await setUp(context);
    const { merge } = await propose(fixture);
    const result = await merge();
    expect(result).toEqual({ state: 'merged', commit: await fixture.work.tip('trunk') });
    expect(await fixture.work.tip('trunk', '%B')).toContain(`${MESSAGE.title}\n\n${MESSAGE.body}`);
    expect(await merge()).toEqual(result);
    expect(await fixture.forge.findPull(BRANCH)).toMatchObject({ state: 'merged', mergeCommit: result.commit });
  });

  test('is behind a base that moved or conflicts', async (context) => {
    const fixture = await setUp(context);
    const { merge } = await propose(fixture);
    for (const file of ['other.txt', 'hello.txt']) {
      const base = await fixture.work.push('trunk', file, 'something else\n');
      expect(await merge(), file).toEqual({ state: 'behind' });
      expect(await fixture.work.tip('trunk')).toBe(base);
    }
  });
}
