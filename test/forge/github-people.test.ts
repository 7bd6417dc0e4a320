import { describe, expect, test } from 'vitest';
import { Fault } from '../../src/support/errors.ts';
import { failures, once } from '../support/fake-github.ts';
import { connect, onGitHub } from './fixtures.ts';

async function withPull(context, options) {
  const fixture = await onGitHub(context, options);
  return { ...fixture, number: fixture.github.addPull({ branch: 'trunk' }).number };
}

describe.concurrent('people on GitHub', () => {
  test('are heard oldest first and without bots, and a request needs no words', async (context) => {
    const permissions = { bot: 'write', maintainer: 'admin', 'helper[bot]': 'write' };
    const { github, forge, number } = await withPull(context, { permissions });
    const said = [
      github.addComment(number, 'maintainer', 'First'),
      github.addThread(number, 'maintainer', 'Second').comments[0],
      github.addReview(number, 'maintainer', 'COMMENTED', 'Third'),
    ];
    for (const [index, one] of said.entries()) one.createdAt = `2025-01-0${index + 1}T00:00:00Z`;
    github.addThread(number, 'maintainer', 'Resolved').resolved = true;
    github.addReview(number, 'helper[bot]', 'CHANGES_REQUESTED', 'Chatter');
    github.addReview(number, 'maintainer', 'CHANGES_REQUESTED');
    expect(await forge.hearPull(number)).toMatchObject({
      remarks: said.map(({ body }) => ({ body })),
      changesRequestedBy: ['maintainer'],
    });
  });

  test('are never taken for silent when they cannot be read', async (context) => {
    const { github, number } = await withPull(context);
    github.addReview(number, 'maintainer', 'CHANGES_REQUESTED');
    const reads = [
      'pulls/list-reviews',
      'pulls/list-review-comments',
      'issues/list-comments',
      'repos/get-collaborator-permission-level',
    ];
    for (const refusal of ['forbidden', 'unavailable']) {
      for (const operation of reads) {
        Object.assign(github, { forbidden: [], unavailable: [], [refusal]: [operation] });
        const forge = await connect(github.cloneUrl, github.env);
        await expect(forge.hearPull(number), `${operation} is ${refusal}`).rejects.toThrow(Fault);
      }
    }
  });

  test('get one comment and one issue after a lost answer', async (context) => {
    const { github, forge, number } = await withPull(context, { after: once('issues/create-comment', 'drop') });
    await forge.comment(number, 'answer --> 1', 'Done.');
    github.after = once('issues/create', failures.serverError);
    const { id } = await forge.createIssue({ key: 'part-1', title: 'A part', body: '', labels: [] });
    expect(github.comments).toMatchObject([{ body: '<!-- autoresearch:answer --%3E 1 -->\nDone.' }]);
    expect(github.issues).toMatchObject([{ number: Number(id) }]);
  });
});
