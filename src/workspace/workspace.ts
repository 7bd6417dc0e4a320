import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import prettyMs from 'pretty-ms';
import { type Commands, commandsFor, GATES } from '../config/detect.ts';
import { homeOf, type Project, resolvePath } from '../config/project.ts';
import { allowedEnvironment } from '../exec/environment.ts';
import { Output } from '../exec/output.ts';
import { type Exit, endProcessesUnder, type Invocation, runProcess } from '../exec/process.ts';
import type { Access, Sandbox } from '../exec/sandbox.ts';
import type { Revision } from '../git/change.ts';
import { Checkout } from '../git/checkout.ts';
import { Origin, type Remote } from '../git/origin.ts';
import { Store } from '../git/store.ts';
import { copySubmodules } from '../git/submodules.ts';
import type { UserGit } from '../git/user-git.ts';
import { Recording } from '../runners/recording.ts';
import type { TestCase } from '../runners/test-case.ts';
import { Refusal } from '../support/errors.ts';
import { rememberSecretsIn } from '../support/mask.ts';
import { digest, readText, readTextIfAny } from '../support/text.ts';
import { dependenciesOf } from './dependencies.ts';
import type { GateResult } from './gate-result.ts';

export interface WorkspaceOptions {
  name: string;
  project: Project;
  user: UserGit;
  sandbox: Sandbox | undefined;
  remote: () => Promise<Remote>;
  signal: AbortSignal;
  /**
   * For agents who must not see all of the project. The store starts empty, and the sandbox hides the user's
   * repository, the archives and every other workspace.
   */
  isBlind?: boolean | undefined;
}

interface GateOptions {
  /** In place of timeouts.gate. */
  timeout?: number | undefined;
  recording?: Recording;
}

/** A run's own repository and checkouts, outside the user's. Whatever runs project or agent code runs through here. */
export class Workspace {
  readonly project: Project;
  readonly origin: Origin;
  /** The user's own repository, which on the local forge is also the origin. */
  readonly home: Origin;
  readonly signal: AbortSignal;
  readonly sandbox: Sandbox | undefined;
  /** Set once by `findCommands`. */
  commands: Commands = {};
  private readonly isBlind: boolean;
  private readonly checkouts = new Map<string, Checkout>();

  private constructor(
    readonly dir: string,
    readonly store: Store,
    { project, sandbox, remote, signal, isBlind = false }: WorkspaceOptions,
  ) {
    this.isBlind = isBlind;
    this.project = project;
    this.origin = new Origin(store, remote, project.settings.retry, signal);
    this.home = new Origin(store, async () => ({ url: project.root }), project.settings.retry, signal);
    this.signal = signal;
    this.sandbox = sandbox;
  }

  static async open(options: WorkspaceOptions): Promise<Workspace> {
    const dir = await Workspace.quiesce(options.project, options.name);
    checkCopies(options.project);
    const store = await Store.open(path.join(dir, 'store.git'), options.user, options.signal, options.isBlind);
    return new Workspace(dir, store, options);
  }

  static async remove(project: Project, name: string): Promise<void> {
    await fs.promises.rm(await Workspace.quiesce(project, name), { recursive: true, force: true });
  }

  /** Ends what a killed run left running there. */
  private static async quiesce({ stateDir }: Project, name: string): Promise<string> {
    fs.mkdirSync(path.join(stateDir, name), { recursive: true, mode: 0o700 });
    const dir = fs.realpathSync(path.join(stateDir, name));
    await endProcessesUnder(dir);
    return dir;
  }

  checkout(name: string): Checkout {
    const checkout =
      this.checkouts.get(name) ?? new Checkout(path.join(this.dir, name), this.store, this.userExcludes());
    this.checkouts.set(name, checkout);
    return checkout;
  }

  /** From the base, so that neither a change nor the user's uncommitted files decide how it is tested. */
  async findCommands(base: string): Promise<void> {
    const gates = this.checkout('gates');
    await this.reset(gates, { commit: base, base });
    this.commands = commandsFor(gates.dir, this.project.settings);
  }

  /** Takes the commands that another workspace has found. */
  useCommandsOf(other: Workspace): void {
    this.commands = other.commands;
  }

  /** As a person would type them at the root. */
  get gateCommands(): string[] {
    return GATES.flatMap((gate) => this.commands[gate] || []);
  }

  get hasTests(): boolean {
    return Boolean(this.commands.test);
  }

  /** Nothing if the project has no build. */
  async build(checkout: Checkout, log: string): Promise<GateResult | undefined> {
    return this.commands.build ? this.runGate(checkout, 'build', this.commands.build, log) : undefined;
  }

  async reset(checkout: Checkout, { commit, base }: Revision): Promise<void> {
    this.signal.throwIfAborted();
    await checkout.reset(commit, base, await this.origin.git());
  }

  /** Resets the checkout, and runs setup if its dependencies differ from last time. Gives setup's result if it ran. */
  async prepare(checkout: Checkout, revision: Revision, logDir: string, { fresh = false } = {}): Promise<GateResult[]> {
    const [{ entries, submodules }] = await Promise.all([
      dependenciesOf(this.store.git, revision.commit),
      this.reset(checkout, revision),
    ]);
    const { root, settings } = this.project;
    const copies = settings.copy.map((file) => [file, fs.statSync(path.join(root, file)).mtimeMs]);
    const fingerprint = digest(
      JSON.stringify([
        this.commands.setup,
        copies,
        entries,
        ...(fresh ? [await this.store.treeOf(revision.commit)] : []),
      ]),
    );
    if (checkout.installation?.fingerprint === fingerprint) return [];
    checkout.installation = undefined;
    checkout.remove(await checkout.untracked());
    await copySubmodules(checkout, submodules, revision.base, this.store, await this.origin.git());
    for (const file of settings.copy) checkout.copyIn(file, root);
    const log = path.join(logDir, `setup-${path.basename(checkout.dir)}.log`);
    const result = this.commands.setup ? await this.runGate(checkout, 'setup', this.commands.setup, log) : undefined;
    const failed = result?.status === 'failed';
    checkout.installation = { fingerprint: failed ? '' : fingerprint, made: await checkout.untracked(), submodules };
    // Setup may have rewritten a tracked file, such as a lockfile.
    if (result) await this.reset(checkout, revision);
    return result ? [result] : [];
  }

  /** Undoes what a command did to tracked files, and keeps what it built. */
  async revert(checkout: Checkout): Promise<void> {
    await checkout.revert(await this.origin.git());
  }

  async runGate(
    checkout: Checkout,
    name: string,
    command: string,
    log: string,
    options: GateOptions = {},
  ): Promise<GateResult> {
    const { timeout = this.project.settings.timeouts.gate, recording } = options;
    using output = new Output(log);
    const from = (stream: 'stdout' | 'stderr') => (lines: string) =>
      output.write(recording?.read(lines, stream) ?? lines);
    const started = Date.now();
    const { code, timedOut } = await this.shell(checkout, command, timeout, from('stdout'), from('stderr'), recording);
    const seconds = (Date.now() - started) / 1000;
    if (code === 0 && !timedOut) return { name, command, status: 'passed', seconds };
    const ending = timedOut
      ? `timed out after ${prettyMs(timeout)}; timeouts.gate sets the limit`
      : `exit ${code ?? 'by signal'}`;
    const failure = `${output.failingPart()}\n(${ending})`.trim();
    return { name, command, status: 'failed', seconds, failure, ...(timedOut && { timedOut }) };
  }

  /** Makes ready to read each test's result from the next run of the test command. */
  recordTests(checkout: Checkout, only: TestCase[] | undefined): Recording {
    const scratchDir = resultsDirOf(checkout);
    fs.rmSync(scratchDir, { recursive: true, force: true });
    fs.mkdirSync(scratchDir);
    const reportGlobs = this.project.settings.tests.report ?? [];
    return new Recording({
      checkoutDir: checkout.dir,
      scratchDir,
      command: this.commands.test ?? '',
      reportGlobs,
      only,
    });
  }

  /** Runs a project's command, with no model keys. */
  shell(
    checkout: Checkout,
    command: string,
    timeout: number,
    onStdout: Invocation['onStdout'],
    onStderr: Invocation['onStderr'],
    recording?: Recording,
  ): Promise<Exit> {
    // pipefail, so that `npm test | tee log` cannot hide a failure. CI turns watch modes and snapshot updates off.
    const bash = ['bash', '-o', 'pipefail', '-c', recording?.command ?? command];
    const env = checkoutEnvironment(checkout, { ...allowedEnvironment(this.project), CI: 'true' });
    const invocation = { command: bash, env: recording?.environment(env) ?? env, timeout, onStdout, onStderr };
    return this.run(checkout, invocation, { writable: recording ? [resultsDirOf(checkout)] : [] });
  }

  async run(checkout: Checkout, invocation: Omit<Invocation, 'cwd' | 'signal'>, access: Access): Promise<Exit> {
    const { commonDir } = this.store.user;
    const { root, logsDir, stateDir } = this.project;
    const paths = this.isBlind
      ? { readable: [this.dir], secret: [root, commonDir, logsDir, stateDir] }
      : { readable: [this.dir, root], secret: [path.join(commonDir, 'config')] };
    const command = this.sandbox?.wrap(
      invocation.command,
      { ...access, writable: [checkout.dir, ...access.writable] },
      paths,
    );
    const env = checkoutEnvironment(checkout, invocation.env);
    try {
      const wrapped = { ...invocation, command: command ?? invocation.command, env };
      return await runProcess({ ...wrapped, cwd: checkout.dir, signal: this.signal });
    } finally {
      this.store.restoreConfig();
    }
  }

  private userExcludes(): string[] {
    const { root, env, settings } = this.project;
    const { config, commonDir } = this.store.user;
    const global =
      config.get('core.excludesfile') ?? path.join(env.XDG_CONFIG_HOME || `${homeOf(env)}/.config`, 'git/ignore');
    const files = [resolvePath(root, env, global), path.join(commonDir, 'info/exclude')];
    const copies = settings.copy.map((file) => `/${path.normalize(file)}`);
    return [...files.map((file) => readTextIfAny(file) ?? ''), ...copies];
  }
}

function resultsDirOf(checkout: Checkout): string {
  return `${checkout.dir}.results`;
}

/** Puts the virtual environment that setup made on PATH, unless it is there. */
function checkoutEnvironment(checkout: Checkout, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const venv = path.join(checkout.dir, '.venv/bin');
  const isNeeded = checkout.installation?.made.includes('.venv/') && !env.PATH?.includes(venv);
  return isNeeded ? { ...env, PATH: `${venv}${path.delimiter}${env.PATH}` } : env;
}

/** Also has the secrets in copied .env files masked. */
function checkCopies({ root, settings }: Project): void {
  for (const file of settings.copy) {
    const source = path.join(root, file);
    if (!source.startsWith(`${root}/`) || !fs.existsSync(source)) {
      throw new Refusal(
        `The setting copy names ${file}, which is not in ${root}.`,
        'Create it there, or take it off the list.',
      );
    }
    if (fs.statSync(source).isFile() && /(?:^|\.)env(?:\.|$)/.test(path.basename(file)))
      rememberSecretsIn(parseEnv(readText(source)) as NodeJS.ProcessEnv);
  }
}
