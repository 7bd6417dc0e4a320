import { expect } from 'vitest';
import { BRANCH, CONTENT, MESSAGE, materialsOf, propose } from './fixtures.ts';

/** What every forge with accounts, comments and checks does as well. */
export function hostedContract(test, setUp) {
  test('lists the open issues, closes one however often it is asked, and sets labels whether or not they exist', async (context) => {
    const { forge, addIssue } = await setUp(context);
    const [id, other] = [await addIssue({ title: 'One' }), await addIssue({ title: 'Another' })];
    expect((await forge.openIssues()).map((issue) => issue.id).sort()).toEqual([id, other]);
    await forge.setState(id, 'closed');
    await forge.setState(id, 'closed');
    expect((await forge.issue(id)).open).toBe(false);
    expect((await forge.openIssues()).map((issue) => issue.id)).toEqual([other]);

    await forge.relabel(other, ['autoresearch:running', 'bug'], ['absent']);
    await forge.relabel(other, ['autoresearch:needs-human'], []);
    await forge.relabel(other, [], ['autoresearch:running']);
    expect((await forge.issue(other)).labels.sort()).toEqual(['autoresearch:needs-human', 'bug']);
  });

  test('takes comments from writers, from the author until the issue is approved, and never its status', async (context) => {
    const { forge, addIssue, addComment } = await setUp(context);
    const ids = [await addIssue({ author: 'maintainer' }), await addIssue({ author: 'outsider' })];
    for (const id of ids) {
      for (const author of ['outsider', 'maintainer', 'bot']) await addComment(id, author, `From ${author}`);
      await forge.saveStatusComment(id, 'Round 1');
    }
    const bodies = async (id) => (await forge.issue(id)).comments.map((comment) => comment.body);
    expect(await bodies(ids[0])).toEqual(['From maintainer', 'From bot']);
    expect(await bodies(ids[1])).toEqual(['From outsider', 'From maintainer', 'From bot']);
    expect((await forge.issue(ids[1])).comments).toMatchObject(
      [false, true, true].map((isMaintainer) => ({ id: expect.stringMatching(/^note-\d+$/), isMaintainer })),
    );
    expect(await Promise.all(['maintainer', 'outsider', 'unknown'].map(forge.canWrite))).toEqual([true, false, false]);

    const approvedIn = (minutes) => forge.issue(ids[1], new Date(Date.now() + minutes * 60_000));
    const comments = [{ author: 'maintainer' }, { author: 'bot' }];
    expect(await approvedIn(-10)).toMatchObject({ author: 'outsider', comments });
    expect((await approvedIn(10)).comments).toHaveLength(3);
  });

  test('supplies what an issue refers to, under the same rules of trust', async (context) => {
    const fixture = await setUp(context);
    const { forge, addIssue, addComment } = fixture;
    const other = await addIssue({ title: 'The report', body: 'It breaks.', author: 'outsider' });
    const { pull } = await propose(fixture);
    await addComment(pull.number, 'outsider', 'Add my link.');
    await addComment(pull.number, 'maintainer', 'Do it this way.');
    const id = await addIssue({ body: `See #${other}, #999 and ${pull.url}` });
    const { text, caveats } = await materialsOf(context, forge, id)();
    expect(text).toMatch(
      /^Issue #1 .*It breaks.*^Pull request #2 .*Adds a greeting.*\(a maintainer\):\s+Do it this way\.$/ms,
    );
    expect(text).not.toContain('my link');
    expect(caveats).toEqual([expect.stringContaining('#999')]);
    const approvedEarlier = await materialsOf(context, forge, id, new Date(Date.now() - 600_000))();
    expect(approvedEarlier.text).toMatch(/^Pull request #2/);
    expect(approvedEarlier.caveats[0]).toMatch(/#1: .*changed after/);
  });

  test("stores a pull request's text and state, takes it for no issue, merges no draft and no closed one, and finds the newest once its branch is deleted", async (context) => {
    const fixture = await setUp(context);
    const { forge } = fixture;
    const { pull: first, commit, merge } = await propose(fixture, { draft: true });
    await expect(forge.issue(String(first.number))).rejects.toThrow('is a pull request');
    expect(await forge.openIssues()).toEqual([]);
    expect(await merge()).toEqual({ state: 'blocked', reason: expect.stringContaining('draft') });
    const ready = { ...CONTENT, title: 'Greet well', body: 'Better.' };
    await forge.savePull(ready);
    expect(await forge.openPulls()).toMatchObject([ready]);
    await forge.savePull({ ...ready, draft: true });
    expect(await forge.findPull(BRANCH)).toMatchObject({ ...ready, draft: true });

    await fixture.closePull(first);
    expect(await merge()).toEqual({ state: 'blocked', reason: expect.stringContaining('closed') });
    const second = await forge.savePull(CONTENT);
    const merged = await forge.merge(second, commit, MESSAGE);
    await fixture.work.git('push', fixture.work.remote, '--delete', BRANCH);
    expect(await forge.findPull(BRANCH)).toMatchObject({ number: first.number + 1, state: 'merged' });
    expect(await forge.merge(second, commit, MESSAGE)).toEqual(merged);
    const states = [await fixture.addIssue(), String(second.number), '999'].map((id) => forge.stateOf(id));
    expect(await Promise.all(states)).toEqual(['open', 'closed', undefined]);
  });

  test("counts the latest status of each name, and holds even an admin's token to a required review and check", async (context) => {
    const fixture = await setUp(context);
    const { forge, setStatus } = fixture;
    const { pull, commit, merge } = await propose(fixture);
    expect(await forge.checks(commit)).toEqual([]);
    await setStatus(commit, 'test', 'failure');
    await fixture.protect({ checks: ['test'], approvals: 1 });
    expect(await forge.inspect()).toMatchObject({ requiredChecks: ['test'], reviewRequired: true });
    const admin = await fixture.asAdmin();
    expect((await admin.merge(pull, commit, MESSAGE)).state).toBe('blocked');
    await setStatus(commit, 'test', 'success');
    expect(await admin.merge(pull, commit, MESSAGE)).toEqual({
      state: 'blocked',
      reason: expect.stringMatching(/approv/i),
    });
    await fixture.review(pull, 'maintainer', 'approve', 'Good.');
    expect((await merge()).state).toBe('merged');

    await setStatus(commit, 'build', 'pending');
    await setStatus(commit, 'lint', 'error', 'hello.txt: too short');
    const checks = await forge.checks(commit);
    expect(checks.map(({ name, state }) => `${name} ${state}`)).toEqual([
      'test passed',
      'build pending',
      'lint failed',
    ]);
    expect(await checks[2].output()).toBe('hello.txt: too short');
  });

  for (const [method, parents] of [
    ['merge', 2],
    ['rebase', 1],
  ]) {
    test(`merges by ${method} where nothing else is allowed`, async (context) => {
      const fixture = await setUp(context);
      await fixture.allowOnly(method);
      expect((await (await propose(fixture)).merge()).state).toBe('merged');
      expect((await fixture.work.tip('trunk', '%P')).split(' ')).toHaveLength(parents);
    });
  }

  test('hears only maintainers on a pull request, and goes by the last decision, and by an approval only of the present head', async (context) => {
    const fixture = await setUp(context);
    const { forge, addComment, review } = fixture;
    const { pull } = await propose(fixture);
    const maintainer = await fixture.asAdmin();
    await review(pull, 'outsider', 'request', 'Add my link.', 'Here.');
    await addComment(pull.number, 'outsider', 'Me too.');
    const request = await review(pull, 'maintainer', 'request', 'Needs a test.', 'Capital H.');
    await review(pull, 'maintainer', 'comment', 'Also the README.');
    await maintainer.comment(pull.number, 'answer-1', 'Done.');
    const quote = '> <!-- autoresearch:answer-1 -->\n> Done.\n\nNot quite.';
    await addComment(pull.number, 'maintainer', quote);
    await review(pull, 'maintainer', 'pending', 'Unsent.', 'Unsent too.');
    await forge.relabel(String(pull.number), ['hold'], []);
    const remark = (kind, place, body) => ({
      id: expect.stringMatching(`^${kind}-\\d+$`),
      author: 'maintainer',
      place,
      body,
    });
    // Gitea's times are whole seconds, which leaves the order of these open.
    const remarks = [
      remark('review', 'review', 'Also the README.'),
      remark('review', 'change_request', 'Needs a test.'),
      { ...remark('comment', 'inline', 'Capital H.'), file: 'hello.txt', line: 1 },
      remark('note', 'conversation', quote),
    ];
    const heard = await maintainer.hearPull(pull.number);
    expect(heard).toMatchObject({ pull: { labels: ['hold'] }, changesRequestedBy: ['maintainer'], approvals: [] });
    expect(heard.remarks).toEqual(expect.arrayContaining(remarks));
    expect(heard.remarks).toHaveLength(remarks.length);
    expect(await forge.hearPull(pull.number)).toEqual(heard);

    const standing = async () => {
      const { changesRequestedBy, approvals } = await forge.hearPull(pull.number);
      return [changesRequestedBy, approvals.map(({ author }) => author)];
    };
    await fixture.dismiss(pull, request);
    await review(pull, 'outsider', 'approve', '');
    expect(await standing()).toEqual([[], []]);
    await review(pull, 'maintainer', 'request', 'Still no.');
    await review(pull, 'maintainer', 'approve', '');
    expect(await standing()).toEqual([[], ['maintainer']]);
    await fixture.work.push(BRANCH, 'later.txt');
    await context.expect.poll(standing, { timeout: 20_000 }).toEqual([[], []]);
  });

  test("comments and files once for each key, and edits one status comment, whatever a stranger's look-alike says", async (context) => {
    const { forge, addIssue, addComment, commentsOn, asAdmin } = await setUp(context);
    const id = await addIssue({ author: 'outsider', body: '<!-- autoresearch:part-1 -->\nMine.' });
    const lookAlike = '<!-- autoresearch:question-1 -->\nNothing to ask.';
    await addComment(id, 'outsider', lookAlike);
    await forge.comment(Number(id), 'question-1', 'Which one?');
    await (await asAdmin()).comment(Number(id), 'question-1', 'Which one, again?');
    await forge.comment(Number(id), 'question-10', 'And then?');
    expect(await commentsOn(id)).toEqual([
      lookAlike,
      '<!-- autoresearch:question-1 -->\nWhich one?',
      '<!-- autoresearch:question-10 -->\nAnd then?',
    ]);
    expect((await forge.issue(id)).comments).toEqual([]);

    const part = { key: 'part-1', title: 'A part', body: '', labels: [] };
    expect((await forge.createIssue(part)).id).toBe('2');
    await forge.setState('2', 'closed');
    expect(await (await asAdmin()).createIssue(part)).toMatchObject({ id: '2', open: false });

    const fakeStatus = () => addComment(id, 'outsider', '<!-- autoresearch:status -->\nAll done');
    await fakeStatus();
    expect(await forge.statusComment(id)).toBeUndefined();
    await forge.saveStatusComment(id, 'Round 1');
    await fakeStatus();
    await forge.saveStatusComment(id, 'Round 2');
    expect(await forge.statusComment(id)).toBe('Round 2');
  });
}
