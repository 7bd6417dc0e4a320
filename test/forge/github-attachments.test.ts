import { describe, expect, test } from 'vitest';
import { png } from '../support/images.ts';
import { connect, materialsOf, onGitHub } from './fixtures.ts';

describe.concurrent('attachments on GitHub', () => {
  test('come from the issue and from comments that count, and are downloaded once', async (context) => {
    const fixture = await onGitHub(context);
    const { github, addIssue, addComment } = fixture;
    const shots = [png(), png(), png()];
    const log = github.attach(Buffer.from('It failed here.'), 'run.log');
    const id = await addIssue({ body: `<img alt="x" src="${github.attach(shots[0])}">\n\n[run.log](${log})` });
    await addComment(id, 'outsider', `![](${github.attach(png())})`);
    await addComment(id, 'maintainer', github.attach(shots[1]));
    const gather = materialsOf(context, fixture.forge, id);
    expect((await gather()).images.map(({ data }) => data)).toEqual(shots.slice(0, 2));
    const { images, text, caveats } = await gather([`![](${github.attach(shots[2])})`]);
    expect(images.map(({ data }) => data)).toEqual(shots);
    expect({ text, caveats }).toEqual({ text: `Attached file ${log}:\n  It failed here.`, caveats: [] });
    expect(github.calls('attachment')).toHaveLength(4);
  });

  test("are fetched from nowhere else, and the forge's storage gets no token", async (context) => {
    const { github, forge, addIssue } = await onGitHub(context);
    const { github: other } = await onGitHub(context, { private: false });
    const [stored, foreign] = [other.attach(png()), other.attach(png())];
    const addresses = [
      github.attach({ status: 302, headers: { location: stored } }),
      foreign,
      `${github.url}/api/v3/user`,
      github.attach(Buffer.alloc(10_000_001)),
      github.attach({ status: 200, headers: { 'content-type': 'text/html' }, body: Buffer.from('Sign in') }),
      github.attach(undefined),
    ];
    const id = await addIssue({ body: addresses.map((address) => `![](${address})`).join('\n') });
    const { images, caveats } = await materialsOf(context, forge, id)();
    expect(images).toHaveLength(1);
    expect(caveats).toEqual(
      ['not an attachment', 'not an attachment', 'larger than 10 MB', 'web page', '404'].map((reason, index) =>
        expect.stringMatching(`${addresses[index + 1]}: .*${reason}`),
      ),
    );
    expect(other.requests.map(({ path, headers }) => [other.url + path, headers.authorization])).toEqual([
      [stored, undefined],
    ]);
  });

  test("take no token in a public repository, and a signed address where a workflow's is refused", async (context) => {
    const { github } = await onGitHub(context, { private: false, tokens: { ghs_job: 'github-actions[bot]' } });
    const forge = await connect(github.cloneUrl, { ...github.env, GITHUB_TOKEN: 'ghs_job' });
    const shot = png();
    const address = github.attach(shot);
    const [issue, pull] = [github.addIssue(), github.addPull({ branch: 'other' })];
    github.addThread(pull.number, 'maintainer', `![](${address})`);
    const download = () => forge.download(address, 1000, context.signal, [issue.number, pull.number]);
    expect(await download()).toEqual(shot);
    github.private = true;
    expect(await download()).toEqual(shot);
    expect(github.calls('attachment').map(({ login, status }) => [login, status])).toEqual([
      [undefined, 200],
      ['github-actions[bot]', 404],
      [undefined, 200],
    ]);
  });
});
