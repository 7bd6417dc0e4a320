// Stand-ins for what GitHub does around a job: the event, and a machine that has never seen the issue.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { union } from 'es-toolkit';
import { runJob } from '../../../src/commands/action/job.ts';
import { readJob } from '../../../src/commands/action/trigger.ts';
import { openProject } from '../../../src/config/project.ts';
import { runIssue } from '../../../src/run/loop.ts';
import { writeFiles } from '../../support/world.ts';

/** Adds the label to issue 21, and gives the event. */
export function label({ github }, login = 'maintainer', name = 'autoresearch') {
  const [issue] = github.issues;
  issue.labels = union(issue.labels, [name]);
  const { number, title, body } = issue;
  return {
    action: 'labeled',
    label: { name },
    sender: { login, type: 'User' },
    issue: { number, title, body: body || null, updated_at: new Date().toISOString() },
  };
}

/** Comments on issue 21 or on a pull request, and gives the event. */
export function comment({ github }, body, { login = 'maintainer', number = 21 } = {}) {
  const { id } = github.addComment(number, login, body);
  const pull = github.pulls.find((candidate) => candidate.number === number);
  const { state, labels } = pull ?? github.issues[0];
  return {
    action: 'created',
    sender: { login, type: 'User' },
    comment: { id, body },
    issue: { number, state, labels: labels.map((name) => ({ name })), ...(pull && { pull_request: { url: 'any' } }) },
  };
}

/** Reviews the newest pull request, and gives the event. */
export function review({ github }, state, body = '', login = 'maintainer') {
  const { number, branch, fork, reviews } = github.pulls.at(-1);
  github.addReview(number, login, state, body);
  return {
    action: 'submitted',
    sender: { login, type: 'User' },
    review: { id: reviews.length, body: body || null, state: state.toLowerCase() },
    pull_request: { number, head: { ref: branch, repo: { full_name: fork ?? github.repository } } },
  };
}

/** An empty home folder and a shallow clone without credentials, as actions/checkout leaves it. */
export function freshMachine(world, event) {
  const dir = fs.mkdtempSync(path.join(world.dir, 'machine-'));
  const [root, home, eventFile] = ['checkout', 'home', 'event.json'].map((name) => path.join(dir, name));
  writeFiles(dir, { 'event.json': JSON.stringify(event), outputs: '', summary: '', 'home/.keep': '' });
  world.gitsIn(
    dir,
    ['clone', '--quiet', '--template=', '--depth=1', pathToFileURL(world.github.bareDir).href, root],
    ['-C', root, 'remote', 'set-url', 'origin', world.originUrl],
  );
  const env = {
    ...world.env,
    HOME: home,
    GITHUB_EVENT_NAME: event?.review ? 'pull_request_review' : event?.comment ? 'issue_comment' : 'issues',
    GITHUB_EVENT_PATH: eventFile,
    GITHUB_SERVER_URL: world.github.url,
    GITHUB_RUN_ID: '77',
    GITHUB_OUTPUT: path.join(dir, 'outputs'),
    GITHUB_STEP_SUMMARY: path.join(dir, 'summary'),
    INPUT_LABEL: 'autoresearch',
    INPUT_ISSUE: '',
    INPUT_MERGE: 'true',
    USES_DEFAULT_TOKEN: 'false',
  };
  return { dir, root, home, eventFile, env };
}

/** A job in this process, on a fresh machine. */
export async function job(world, event, steps = {}, { env: more = {}, signal = new AbortController().signal } = {}) {
  const machine = freshMachine(world, event);
  const env = { ...machine.env, ...more };
  const said = [];
  const outcome = await runJob({
    job: readJob(env),
    project: openProject(machine.root, env),
    signal,
    run: (options) => runIssue({ ...options, ask: world.ask(steps) }),
    say: (text) => said.push(text),
  });
  const summary = world.read(env.GITHUB_STEP_SUMMARY);
  return { outcome, said: said.join('\n'), outputs: world.read(env.GITHUB_OUTPUT), summary };
}
