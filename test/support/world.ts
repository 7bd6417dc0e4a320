// A user's machine for one test: a home folder and a git repository with local issue 21.
//
//   const world = await createWorld({ files, config });       // add `github: {}` for an issue on the fake GitHub
//   await world.run({ implementer: [fix()], reviewer: [approve()] });      // in this process, and quick
//   await world.cliWith({ implementer: [fix()], reviewer: [approve()] }, '21');      // the same, as the command
//   await world.script({ implementer: [fix()], reviewer: [approve()] }).cli('21');      // the command, and real acpx
//   const running = world.start('21');      // run.sh, for signals and pipes
//
// Each turn takes its role's next step, and the last one repeats.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { execa } from 'execa';
import { quote } from 'shell-quote';
import { expect, vi } from 'vitest';
import * as acpx from '../../src/agents/acpx.ts';
import { cacheOfAgents } from '../../src/agents/download.ts';
import { openProject } from '../../src/config/project.ts';
import { runIssue } from '../../src/run/loop.ts';
import { parseTarget } from '../../src/run/target.ts';
import { removeTree } from '../../src/support/remove.ts';
import { answerTo } from './answer.mjs';
import { CALC, ISSUE } from './calc.ts';
import { startFakeGitHub } from './fake-github.ts';
import { runInProcess } from './in-process.ts';
import { whenDone } from './lifetime.ts';
import { outputOf, runSync } from './shells.ts';

export const RUN_SH = path.resolve('run.sh');

const SETTINGS = ['user.name=maintainer', 'user.email=maintainer@example.com', 'maintenance.auto=false'];
export const asMaintainer = (args) => ['git', ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
const COMMIT_ALL = [
  ['add', '--all'],
  ['commit', '--quiet', '--allow-empty', '--message', 'By a maintainer'],
];
const HEAD = ['rev-parse', 'HEAD'];
/** What `git init` makes, without a process for each of some 900 worlds. */
export const EMPTY_REPOSITORY = {
  '.git/HEAD': 'ref: refs/heads/trunk\n',
  '.git/config': '[core]\nrepositoryformatversion = 0\nbare = false\n',
  '.git/objects/pack/none': null,
  '.git/objects/info/none': null,
  '.git/refs/none': null,
};

export function scratchDir(parent = os.tmpdir()) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(parent, 'autoresearch-test-')));
  whenDone(() => removeTree(dir));
  return dir;
}

export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (content === null) fs.rmSync(file, { force: true });
    else fs.writeFileSync(file, content);
  }
}

export async function createWorld({ project = CALC, files = {}, config = {}, github, parent } = {}) {
  const world = new World(scratchDir(parent));
  const command = quote([
    process.execPath,
    path.resolve('demo/agent.mjs'),
    path.resolve('test/support/script.mjs'),
    world.scratch,
  ]);
  world.configure({
    agents: { codex: { command }, claude: { command } },
    setup: false,
    gates: { test: 'sh check.sh' },
    retry: { retries: 2, minDelay: '1ms', maxDelay: '5ms' },
    timeouts: { settle: '0s' },
    sandbox: 'off',
    signOff: false,
    ...config,
    // They are the judge's, and have tests of their own.
    tests: { mutants: 'off', ...config.tests },
  });
  const issue = github ? {} : { '.autoresearch/issues/21-half.md': `# ${ISSUE.title}\n\n${ISSUE.body}\n` };
  world.write({ ...project, ...issue, ...files });
  world.write(EMPTY_REPOSITORY);
  world.gitsIn(world.root, ...COMMIT_ALL);
  world.base = world.read('.git/refs/heads/trunk').trim();
  if (github) await world.publish(github);
  return world;
}

class World {
  config = {};
  /** The requests that in-process agents got. */
  calls = [];

  constructor(dir) {
    this.dir = dir;
    this.root = path.join(dir, 'a project');
    this.scratch = path.join(dir, 'scratch');
    this.env = { PATH: process.env.PATH, HOME: path.join(dir, 'home'), LANG: 'C.UTF-8' };
    for (const folder of [this.root, this.scratch, this.env.HOME]) fs.mkdirSync(folder);
  }

  /** Spares the download of Codex and Claude Code. */
  withAgentsInCache() {
    const own = cacheOfAgents(this.env);
    fs.mkdirSync(path.dirname(own), { recursive: true });
    fs.symlinkSync(cacheOfAgents(process.env), own);
    return this;
  }

  /** Replaces these top-level settings in the working copy of the config file. */
  configure(config) {
    this.write({ '.autoresearch/config.yaml': JSON.stringify(Object.assign(this.config, config)) });
  }

  /** Git reaches it on disk, which is quicker, unless the test is about what happens `overHttp`. */
  async publish({ overHttp, ...options }) {
    this.github = await startFakeGitHub({ from: this.root, ...options });
    this.github.addIssue({ number: 21, ...ISSUE });
    this.originUrl = overHttp ? this.github.cloneUrl : this.github.bareDir;
    const origin = `[remote "origin"]\nurl = ${this.originUrl}\nfetch = +refs/heads/*:refs/remotes/origin/*\n`;
    fs.appendFileSync(path.join(this.root, '.git/config'), origin);
    Object.assign(this.env, this.github.env);
    whenDone(async () => {
      await this.github.close();
      expect(this.github.violations).toEqual([]);
    });
  }

  write = (files) => writeFiles(this.root, files);
  read = (file) => fs.readFileSync(path.resolve(this.root, file), 'utf8');
  log = (file) => this.read(`.autoresearch/logs/${file}`);
  rows = (file = 'results.tsv') => parse(this.log(file), { delimiter: '\t', columns: true });
  outcomes = () => this.rows().map((row) => row.outcome);
  git = (...args) => this.gitIn(this.root, ...args);
  /** Git in the repository that changes are merged into. */
  upstream = (...args) => this.gitIn(this.github?.bareDir ?? this.root, ...args);
  prompts = (role) => this.calls.filter((call) => call.role === role).map((call) => call.prompt);
  project = () => openProject(this.root, this.env);

  gitIn = (cwd, ...args) => this.gitsIn(cwd, args);

  gitsIn = (cwd, ...commands) => outputOf(runSync(commands.map(asMaintainer), { cwd, env: this.env }));

  commit(files, cwd = this.root) {
    writeFiles(cwd, files);
    return this.gitsIn(cwd, ...COMMIT_ALL, HEAD);
  }

  /** A maintainer's commit to a branch on the fake GitHub. */
  pushAsMaintainer(branch, files) {
    const clone = fs.mkdtempSync(path.join(this.dir, 'clone-'));
    this.gitIn(this.dir, 'clone', '--quiet', '--template=', '--branch', branch, this.github.bareDir, clone);
    writeFiles(clone, files);
    return this.gitsIn(clone, ...COMMIT_ALL, HEAD, ['push', '--quiet']);
  }

  /** An in-process agent. A step may be a function of the request, and may carry `failure`, `tokens` and `usd`. */
  ask(steps) {
    const taken = {};
    return async (request) => {
      this.calls.push(request);
      const index = taken[request.role] ?? 0;
      taken[request.role] = index + 1;
      const planned = steps[request.role][index] ?? steps[request.role].at(-1);
      const {
        write = {},
        shell,
        say = '',
        verdict,
        ...rest
      } = typeof planned === 'function' ? await planned(request) : planned;
      writeFiles(request.checkout.dir, write);
      if (shell) await execa('bash', ['-ec', shell], { cwd: request.checkout.dir, env: this.env, extendEnv: false });
      return { ...rest, message: verdict ? `${say}\n${JSON.stringify(answerTo(request.prompt, verdict))}` : say };
    };
  }

  run(steps, { issue = '21', maxRounds = undefined, cwd = this.root, ...options } = {}) {
    const project = openProject(cwd, this.env, [{ source: 'the test', values: { maxRounds } }]);
    const target = parseTarget(issue, project.root, cwd);
    return runIssue({
      project,
      target,
      signal: new AbortController().signal,
      merge: true,
      ask: this.ask(steps),
      ...options,
    });
  }

  /** The same, but the agent of this role is started through acpx. */
  runStarting(role, steps, options = {}) {
    const inProcess = this.script(steps).ask(steps);
    const ask = (request) => (request.role === role ? acpx.askThroughAcpx : inProcess)(request);
    return this.run(steps, { ask, ...options });
  }

  /** Sets the steps of the agents that acpx starts. */
  script(steps) {
    writeFiles(this.scratch, { 'steps.json': JSON.stringify(steps) });
    return this;
  }

  /** What those agents were given. */
  scriptedCalls(role) {
    const file = path.join(this.scratch, `${role}.calls`);
    const lines = fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }

  cli = (...args) => runInProcess(args, this.root, this.env);

  /** The command with in-process agents, for a test that is not about acpx. */
  async cliWith(steps, ...args) {
    using _ = vi.spyOn(acpx, 'askThroughAcpx').mockImplementation(this.ask(steps));
    return await this.cli(...args);
  }

  start(...args) {
    return execa(RUN_SH, args, {
      cwd: this.root,
      env: this.env,
      extendEnv: false,
      reject: false,
      all: true,
      stdin: 'ignore',
    });
  }
}
