// action.yml and the workflows, under the real act and actionlint. The agents are scripted, and GitHub is the fake.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import which from 'which';
import { parse, stringify } from 'yaml';
import { workflowText } from '../../../src/commands/action/workflow.ts';
import { approve, fixNumber, object } from '../../support/calc.ts';
import { testWith } from '../../support/needs.ts';
import { createWorld, scratchDir, writeFiles } from '../../support/world.ts';
import { comment, freshMachine, label, review } from './runner.ts';

const ADDRESS = 'acme/autoresearch@v1';
const read = (file) => fs.readFileSync(file, 'utf8');
const composite = (run, inputs) =>
  stringify({ name: 'stand-in', inputs, runs: { using: 'composite', steps: [{ shell: 'bash', run }] } });
const expression = (text) => `\${{ ${text} }}`;

function writePrograms(dir, programs) {
  fs.mkdirSync(dir, { recursive: true });
  for (const [name, body] of Object.entries(programs))
    fs.writeFileSync(path.join(dir, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return dir;
}

/** The action with its dependencies in place, and stand-ins for the actions that it and the workflow use. */
function offlineActions(dir, root, isBuilt) {
  const own = path.join(dir, 'own');
  const code = isBuilt ? ['dist'] : ['src', 'tsconfig.json'];
  for (const name of ['action.yml', 'run.sh', 'package.json', 'program.md', 'scripts', 'config', ...code])
    fs.cpSync(name, path.join(own, name), { recursive: true });
  fs.symlinkSync(fs.realpathSync('node_modules'), path.join(own, 'node_modules'));
  const upload = `cp -r "${expression('inputs.path')}" "${dir}/${expression('inputs.name')}"`;
  writeFiles(dir, {
    'checkout/action.yml': composite(`echo "ref is ${expression('inputs.ref')}"; cp -a "${root}/." .`, { ref: {} }),
    'setup-node/action.yml': composite(`echo "${path.dirname(process.execPath)}" >> "$GITHUB_PATH"`),
    'upload-artifact/action.yml': composite(upload, { name: {}, path: {} }),
  });
  const used = ['actions/checkout@v7', ...parse(read('action.yml')).runs.steps.flatMap(({ uses }) => uses ?? [])];
  const places = [`${ADDRESS}=${own}`, ...used.map((name) => `${name}=${dir}/${name.split(/[/@]/)[1]}`)];
  return places.flatMap((place) => ['--local-repository', place]);
}

async function act(world, event, { programs = {}, text = workflowText(ADDRESS), isBuilt = true } = {}) {
  const machine = freshMachine(world, { ...event, repository: { default_branch: 'trunk' } });
  const { dir, root, home, eventFile } = machine;
  const { url, env } = world.github;
  const workflow = parse(text);
  const { steps } = workflow.jobs.run;
  steps.at(-1).id = 'own';
  steps.push({ if: 'always()', run: `echo "outcome is ${expression('steps.own.outputs.outcome')}"` });
  writeFiles(dir, { 'workflow.yml': stringify(workflow) });
  const bin = writePrograms(path.join(dir, 'bin'), { sudo: 'exit 1', npm: 'exit 1', ...programs });
  const variables = { ...env, GITHUB_SERVER_URL: url, GITHUB_GRAPHQL_URL: `${url}/api/graphql` };
  const { exitCode, all } = await execa(
    which.sync('act'),
    [
      ...[
        machine.env.GITHUB_EVENT_NAME,
        '-e',
        eventFile,
        '-W',
        path.join(dir, 'workflow.yml'),
        '-P',
        'ubuntu-latest=-self-hosted',
      ],
      ...['--action-offline-mode', '--no-cache-server', '--container-daemon-socket', '-'],
      ...['--github-instance', new URL(url).host, '-s', `GITHUB_TOKEN=${env.GITHUB_TOKEN}`],
      ...Object.entries(variables).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
      ...offlineActions(dir, root, isBuilt),
    ],
    {
      cwd: root,
      env: { PATH: [bin, process.env.PATH].join(':'), HOME: home, ACT_DISABLE_VERSION_CHECK: '1' },
      ...{ extendEnv: false, reject: false, all: true, stdin: 'ignore' },
    },
  );
  return { exitCode, all, artifact: path.join(dir, 'autoresearch-issue-21-attempt-1') };
}

async function createProject(config) {
  const world = await createWorld({ github: { overHttp: true } });
  world.configure({ sandboxWritable: [world.scratch], ...config });
  world.pushAsMaintainer('trunk', { '.autoresearch/config.yaml': world.read('.autoresearch/config.yaml') });
  return world;
}

testWith('act', 'bwrap')('a label ends in a hand-off, and a review merges from a new machine', async () => {
  const gate = `node --version; echo "sandboxed=$(test -e "$PWD/../store.git/HEAD" && echo no || echo yes)"; sh check.sh`;
  const world = await createProject({ gates: { test: gate } });
  const { github } = world;
  github.issues[0].title = 'Add half $(exit 9) "; exit 9 #';
  const finish = { write: { 'README.md': '# calc, with half\n' } };
  world.script({
    implementer: [fixNumber(1), { say: 'NEEDS-HUMAN: go on?' }, finish],
    reviewer: [object(), approve()],
  });

  const first = await act(world, label(world), { isBuilt: false });
  expect(first.all).toContain('outcome is needs_human');
  expect(first.exitCode).not.toBe(0);
  expect(first.all).not.toContain('Run Main actions/setup-node');
  expect(read(`${first.artifact}/issue-21/log.md`)).toContain('Needs a person');
  expect(read(`${first.artifact}/report.html`)).toContain('a minor correctness problem');
  expect(read(`${first.artifact}/issue-21/round-1/test.log`)).toContain('sandboxed=yes');

  // This machine's Node is too old for autoresearch, and is still the one that the gates must use.
  const node = `[ "$1" = --version ] && echo v18.0.0 || exec "${process.execPath}" "$@"`;
  const second = await act(world, review(world, 'COMMENTED'), { programs: { node } });
  expect(second.all).toContain('ref is trunk');
  expect(second.all).toContain('outcome is merged');
  expect(second.exitCode).toBe(0);
  expect(second.all).toContain('Run Main actions/setup-node');
  expect(read(`${second.artifact}/issue-21/round-1/test.log`)).toContain('v18.0.0');
  expect(github).toMatchObject({
    pulls: [{ merged: true }],
    comments: [{}, {}],
    issues: [{ state: 'closed', labels: [] }],
  });
  expect(world.upstream('show', 'trunk:calc.js')).toContain('attempt 1');
  const { prompt, env } = world.scriptedCalls('implementer')[2];
  expect(prompt).toContain('a minor correctness problem');
  expect(JSON.stringify(env)).not.toContain(github.env.GITHUB_TOKEN);
});

testWith('act')("no agent starts for an outsider's label, a removed label or a missing sandbox", async () => {
  const world = await createProject();
  world.script({ implementer: [fixNumber(1)], reviewer: [approve()] });

  const outsider = await act(world, label(world, 'outsider'));
  expect(outsider.all).toMatch(/outsider has no write access[\s\S]*outcome is ignored/);
  expect(outsider.exitCode).toBe(0);
  const removed = await act(world, { ...label(world), action: 'unlabeled' });
  expect(removed.all).toContain('outcome is ignored');
  expect(removed.all).not.toContain('Run Main Install autoresearch');
  expect(world.github.comments).toEqual([]);

  const bare = await act(world, label(world), { programs: { bwrap: 'exit 1' } });
  expect(bare.all).toContain('outcome is refused');
  expect(world.github.comments[0].body).toContain('There is no sandbox');
  expect(world.scriptedCalls('implementer')).toEqual([]);
});

testWith('act')("only a writer's remark on our issue or pull request reaches the issue's queue", async () => {
  const world = await createProject();
  const { github } = world;
  const workflow = parse(workflowText(ADDRESS));
  const { run } = workflow.jobs;
  run.steps = [{ run: `echo "queued in ${run.concurrency.group}."` }];
  const queueOf = async (event) => {
    const { all, exitCode } = await act(world, event, { text: stringify(workflow) });
    expect(exitCode).toBe(0);
    return /\| queued in (.*)\./.exec(all)?.[1];
  };
  const { number } = github.addPull({ branch: 'autoresearch/issue-21' });
  const fork = github.addPull({ branch: 'autoresearch/issue-21', fork: 'outsider/demo' });

  expect(await queueOf(comment(world, 'No run waits.'))).toBeUndefined();
  github.issues[0].labels = ['autoresearch:needs-human'];
  for (const event of [comment(world, 'Go on.'), comment(world, 'Go on.', { number })])
    expect(await queueOf(event)).toBe('autoresearch-issue-21');
  for (const event of [
    comment(world, 'Go on.', { login: 'outsider' }),
    comment(world, '<!-- autoresearch:question-1 -->\nWhich?'),
    comment(world, 'Go on.', { number: fork.number }),
    review(world, 'APPROVED'),
  ])
    expect(await queueOf(event)).toBeUndefined();
});

test.each([
  ['github-hosted', { bwrap: 'exit 0' }, /^$/],
  ['github-hosted', { bwrap: 'exit 1' }, /^sysctl .*userns=0$/],
  ['github-hosted', {}, /^apt-get update.*\napt-get install .*bubblewrap\n/],
  ['self-hosted', { bwrap: 'exit 1' }, /^$/],
])('the sandbox script on a %s runner with %j', async (RUNNER_ENVIRONMENT, programs, asked) => {
  // The PATH holds only stand-ins, so nothing is installed or set.
  const PATH = writePrograms(scratchDir(), { sudo: 'echo "$@"', ...programs });
  const options = { env: { PATH, RUNNER_ENVIRONMENT }, extendEnv: false };
  expect((await execa(which.sync('bash'), ['scripts/set-up-sandbox.sh'], options)).stdout).toMatch(asked);
});

const documented = [read('docs/backlog-workflow.yml')];

testWith('actionlint')("the template, the documented workflows and this repository's own pass actionlint", async () => {
  const dir = scratchDir();
  await execa('git', ['init', '--quiet', dir]);
  if (fs.existsSync('.github')) fs.cpSync('.github', `${dir}/.github`, { recursive: true });
  for (const [index, text] of [workflowText(), ...documented].entries()) {
    // With a local action, actionlint also checks the inputs against action.yml.
    const local = text.replace('uses: OWNER/REPOSITORY@COMMIT', 'uses: ./');
    writeFiles(`${dir}/.github/workflows`, { [`${index}.yml`]: text, [`${index}-local.yml`]: local });
  }
  fs.copyFileSync('action.yml', `${dir}/action.yml`);
  expect(await execa('actionlint', { cwd: dir, reject: false })).toMatchObject({ stdout: '', exitCode: 0 });
});

test('no shell line of action.yml holds an expression, and no checkout keeps credentials', () => {
  expect(parse(read('action.yml')).runs.steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
  const jobs = [workflowText(), ...documented].flatMap((text) => Object.values(parse(text).jobs));
  const checkouts = jobs.flatMap(({ steps }) => steps).filter(({ uses }) => uses?.startsWith('actions/checkout'));
  expect(new Set(checkouts.map((step) => step.with?.['persist-credentials']))).toEqual(new Set([false]));
});
