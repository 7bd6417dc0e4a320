import { describe, expect, test } from 'vitest';
import { once } from '../support/fake-github.ts';
import { BRANCH, MESSAGE, onGitHub, propose } from './fixtures.ts';

async function proposed(context, options) {
  const fixture = await onGitHub(context, options);
  return { ...fixture, ...(await propose(fixture)) };
}

const showing = (fields) => (_request, reply) => ({ ...reply, body: { ...reply.body, ...fields } });
const blockedBy = (words) => ({ state: 'blocked', reason: expect.stringContaining(words) });

describe.concurrent('merging on GitHub', () => {
  test('never asks for what stays blocked, though an admin would get it', async (context) => {
    const { github, asAdmin, pull, commit } = await proposed(context, { requiredChecks: ['test'] });
    expect(await (await asAdmin()).merge(pull, commit, MESSAGE)).toEqual(blockedBy('blocked by a rule'));
    expect(github.requests.filter((request) => request.method === 'PUT')).toEqual([]);
  });

  test.for([
    ['pulls/merge-async', []],
    ['pulls/merge', ['pulls/merge-async', 'graphql', 'repos/get-branch-rules', 'repos/compare-commits']],
  ])('squashes the exact commit through %s', async ([operation, unavailable], context) => {
    const { github, merge, commit } = await proposed(context, { unavailable });
    expect(await merge()).toEqual({ state: 'merged', commit: github.tip('trunk') });
    expect(github.calls(operation)).toMatchObject([{ body: { sha: commit, merge_method: 'squash' } }]);
  });

  test('keeps to the methods that the rules allow', async (context) => {
    const rules = [
      { type: 'pull_request', parameters: { allowed_merge_methods: ['merge', 'rebase'] } },
      { type: 'required_linear_history' },
    ];
    const { github, merge } = await proposed(context, { rules, mergeMethods: ['squash'] });
    expect(await merge()).toEqual(blockedBy('no merge method'));
    github.mergeMethods = ['squash', 'merge', 'rebase'];
    await merge();
    expect(github.pulls[0].mergeMethod).toBe('rebase');
  });

  test('tries the next method when the token cannot see which are allowed', async (context) => {
    const after = once('repos/get', showing({ allow_squash_merge: undefined }), Infinity);
    const { github, merge } = await proposed(context, { mergeMethods: ['merge'], after });
    await merge();
    expect(github.pulls[0].mergeMethod).toBe('merge');
  });

  test.for([
    ['is not worked out yet', { mergeable: null, mergeable_state: 'unknown' }],
    ['lags the checks', { mergeable_state: 'blocked' }],
    ['lags our push', { head: { ref: BRANCH, sha: 'b'.repeat(40) } }],
  ])('waits for a pull request that %s', async ([, fields], context) => {
    const { github, merge } = await proposed(context, { after: once('pulls/get', showing(fields), 2) });
    expect((await merge()).state).toBe('merged');
    expect(github.calls('pulls/get')).toHaveLength(3);
  });

  test.for(['ruleset', 'classic'])(
    'reports a %s merge queue as blocked until it has merged',
    async (protection, context) => {
      const { github, merge } = await proposed(context, { mergeQueue: true, protection });
      expect(await merge()).toEqual(blockedBy('merge queue'));
      expect(await merge()).toEqual(blockedBy('merge queue'));
      expect(github.pulls[0]).toMatchObject({ queued: true, merged: false });
      github.unavailable = ['pulls/merge-async'];
      expect(await merge()).toEqual(blockedBy('merge queue'));
    },
  );

  test.for([true, false])(
    'is behind in strict mode, when the base moves at the last moment: %s',
    async (late, context) => {
      const { github, work, merge } = await proposed(context, { strict: true, unavailable: ['repos/compare-commits'] });
      const moveBase = async () => void (await work.push('trunk', 'other.txt'));
      if (late) github.before = once('pulls/merge-async', moveBase);
      else await moveBase();
      expect(await merge()).toEqual({ state: 'behind' });
    },
  );

  test.for(['pulls/merge-async', 'pulls/merge'])(
    'stops at a push that lands just before %s',
    async (operation, context) => {
      const { github, work, merge } = await proposed(context, {
        unavailable: operation === 'pulls/merge' ? ['pulls/merge-async'] : [],
      });
      github.before = once(operation, async () => void (await work.push(BRANCH, 'unreviewed.txt')));
      expect(await merge()).toEqual(blockedBy('not the tested commit'));
      expect(github.pulls[0].merged).toBe(false);
    },
  );

  test('follows a request that is already under way', async (context) => {
    const { github, merge } = await proposed(context, {
      after: once('pulls/merge-async', (_request, reply) => ({ ...reply, status: 409 })),
    });
    expect(await merge()).toEqual({ state: 'merged', commit: github.tip('trunk') });
  });

  test('does not take its own merge for a moved base', async (context) => {
    const { github, merge } = await proposed(context);
    await merge();
    github.after = once(
      'pulls/get',
      showing({ state: 'open', merged: false, merged_at: null, mergeable: true, mergeable_state: 'clean' }),
    );
    expect(await merge()).toEqual({ state: 'merged', commit: github.tip('trunk') });
  });
});
