import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { compact, kebabCase } from 'es-toolkit';
import prettyMs from 'pretty-ms';
import { quote } from 'shell-quote';
import { homeOf, type Project, resolvePath } from '../config/project.ts';
import { Output } from '../exec/output.ts';
import { endProcessesUnder, type Invocation } from '../exec/process.ts';
import type { Revision } from '../git/change.ts';
import { Checkout } from '../git/checkout.ts';
import { Origin, type Remote } from '../git/origin.ts';
import { Store } from '../git/store.ts';
import type { UserGit } from '../git/user-git.ts';
import { fetchesAsItBuilds, fromRoot, gateCommandsOf, hasTests, type Suite, suitesFor } from '../project/suites.ts';
import { Recording } from '../project/recording/recording.ts';
import type { TestCase } from '../toolchains/results/test-case.ts';
import { hasLayer } from '../sandbox/caches.ts';
import { allowedEnvironment } from '../sandbox/environment.ts';
import { describeHidden } from '../sandbox/hidden.ts';
import { describeRefusals } from '../sandbox/network.ts';
import { type Access, mergeAccess, type Ran, type Sandbox } from '../sandbox/sandbox.ts';
import { timeAwake } from '../support/clock.ts';
import { Refusal } from '../support/errors.ts';
import { rememberSecretsIn } from '../support/mask.ts';
import { removeTree } from '../support/remove.ts';
import { listSome, readText, readTextIfAny } from '../support/text.ts';
import { type Commands, Folder } from '../toolchains/kind.ts';
import { configHome, type Toolchain } from '../toolchains/toolchain.ts';
import { toolchainsOf } from '../toolchains/toolchains.ts';
import { combine, type GateResult } from './gate-result.ts';
import { type Freshness, install } from './installation.ts';

export interface WorkspaceOptions {
  name: string;
  project: Project;
  user: UserGit;
  sandbox: Sandbox;
  /** Is told of hosts that a command was refused, once for each. */
  onRefused?: ((hosts: string[]) => Promise<void>) | undefined;
  remote: () => Promise<Remote>;
  signal: AbortSignal;
  /** For agents who must not see all of the project. The store starts empty. */
  blindCopyOf?: Store | undefined;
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
  readonly sandbox: Sandbox;
  readonly onRefused: WorkspaceOptions['onRefused'];
  /** Every host that a command here was refused. */
  readonly refusedHosts = new Set<string>();
  /** Set by `findSuites`, and then fitted to what can run on the base. */
  suites: Suite[] = [];
  /** Set by `findSuites`. */
  toolchains: Toolchain[] = [];
  /** Whether a base is the maintainers' own work. A campaign's may be an agent's. */
  trusts: (base: string) => boolean;
  private readonly checkouts = new Map<string, Checkout>();

  private constructor(
    readonly dir: string,
    readonly store: Store,
    { project, sandbox, remote, signal, blindCopyOf, onRefused }: WorkspaceOptions,
  ) {
    this.trusts = () => blindCopyOf === undefined;
    this.onRefused = onRefused;
    this.project = project;
    this.origin = new Origin(store, remote, project.settings.retry, signal);
    this.home = new Origin(store, async () => ({ url: project.root }), project.settings.retry, signal);
    this.signal = signal;
    this.sandbox = sandbox;
  }

  static async open(options: WorkspaceOptions): Promise<Workspace> {
    const dir = await Workspace.quiesce(options.project, options.name);
    checkCopies(options.project);
    const store = await Store.open(path.join(dir, 'store.git'), options.user, options.signal, options.blindCopyOf);
    return new Workspace(dir, store, options);
  }

  /** It is moved aside first, so that one that is half removed never passes for a whole one. */
  static async remove(project: Project, name: string): Promise<void> {
    const dir = await Workspace.quiesce(project, name);
    const aside = path.join(path.dirname(dir), `.removed-${path.basename(dir)}`);
    removeTree(aside);
    fs.renameSync(dir, aside);
    removeTree(aside);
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
  async findSuites(base: string): Promise<void> {
    const gates = this.checkout('gates');
    const [files] = await Promise.all([this.store.files(base, []), this.reset(gates, { commit: base, base })]);
    this.suites = suitesFor(new Folder(gates.dir, files), this.project.settings);
    this.toolchains = toolchainsOf(files);
  }

  get isSandboxed(): boolean {
    return this.sandbox.name !== undefined;
  }

  /** As a person would type them at the root. */
  get gateCommands(): string[] {
    return gateCommandsOf(this.suites);
  }

  get hasTests(): boolean {
    return hasTests(this.suites);
  }

  /** Builds every suite. Nothing if none has a build. */
  async build(checkout: Checkout, log: string): Promise<GateResult | undefined> {
    const results: GateResult[] = [];
    for (const suite of this.suites.filter(({ commands }) => commands.build))
      results.push(await this.runGate(checkout, suite, 'build', log));
    return combine(results);
  }

  async reset(checkout: Checkout, { commit, base }: Revision): Promise<void> {
    this.signal.throwIfAborted();
    await checkout.reset(commit, base, await this.origin.git());
  }

  /** Resets the checkout, and runs each setup that is out of date. Gives the results of those that ran. */
  prepare(checkout: Checkout, revision: Revision, logDir: string, freshness: Freshness = {}): Promise<GateResult[]> {
    return install(this, checkout, revision, logDir, freshness);
  }

  /** Undoes what a command did to tracked files, and keeps what it built. */
  async revert(checkout: Checkout): Promise<void> {
    await checkout.revert(await this.origin.git());
  }

  /** Where there are several suites, each one's log gets its name. */
  async runGate(
    checkout: Checkout,
    suite: Suite,
    name: keyof Commands,
    log: string,
    options: GateOptions = {},
  ): Promise<GateResult> {
    const { timeout = this.project.settings.timeouts.gate, recording } = options;
    const isOneOfMany = this.suites.length > 1;
    using output = new Output(isOneOfMany ? log.replace(/\.log$/, `-${kebabCase(suite.name)}.log`) : log);
    const from = (stream: 'stdout' | 'stderr') => (lines: string) => {
      recording?.read(lines, stream);
      output.write(lines);
    };
    const started = timeAwake();
    const text = suite.commands[name] ?? '';
    // Maven and Gradle have no setup, and fetch as they build. The base's build then fills the cache for the others.
    const isSetup =
      name === 'setup' || (!suite.commands.setup && fetchesAsItBuilds(suite) && this.holdsOnlyBase(checkout));
    const exit = await this.shell(checkout, text, timeout, from('stdout'), from('stderr'), {
      dir: suite.dir,
      recording,
      isSetup,
    });
    const { code, timedOut } = exit;
    const ran = {
      name,
      command: fromRoot(suite, text),
      seconds: (timeAwake() - started) / 1000,
      ...(isOneOfMany && { suite: suite.name }),
    };
    if (code === 0 && !timedOut) return { ...ran, status: 'passed' };
    const ending = timedOut
      ? `timed out after ${prettyMs(timeout)}; timeouts.gate sets the limit`
      : `exit ${code ?? 'by signal'}`;
    const failure = `${output.failingPart()}\n(${ending})`.trim();
    const sandbox = this.sandboxCauses(exit, failure);
    return { ...ran, status: 'failed', failure, ...(timedOut && { timedOut }), ...(sandbox.length > 0 && { sandbox }) };
  }

  /** Makes ready to read each test's result from the next run of the test command. */
  recordTests(checkout: Checkout, { dir, commands }: Suite, only: TestCase[] | undefined): Recording {
    const scratchDir = resultsDirOf(checkout);
    removeTree(scratchDir);
    fs.mkdirSync(scratchDir);
    const suiteDir = path.join(checkout.dir, dir);
    // A change may have removed the folder, and the command then says so.
    const checkoutDir = fs.existsSync(suiteDir) ? suiteDir : checkout.dir;
    const reportGlobs = (this.project.settings.tests.report ?? []).map((glob) => path.posix.relative(dir, glob));
    return new Recording({ checkoutDir, scratchDir, command: commands.test ?? '', reportGlobs, only });
  }

  /** Runs a project's command, with no model keys. */
  shell(
    checkout: Checkout,
    command: string,
    timeout: number,
    onStdout: Invocation['onStdout'],
    onStderr: Invocation['onStderr'],
    {
      dir = '.',
      recording,
      isSetup = false,
    }: { dir?: string; recording?: Recording | undefined; isSetup?: boolean } = {},
  ): Promise<Ran> {
    // pipefail, so that `npm test | tee log` cannot hide a failure. CI turns watch modes and snapshot updates off.
    const enter = dir === '.' ? '' : `cd -- ${quote([`./${dir}`])} || exit\n`;
    const bash = ['bash', '-o', 'pipefail', '-c', enter + (recording?.command ?? command)];
    const env = checkoutEnvironment(checkout, { ...allowedEnvironment(this.project), CI: 'true' }, dir);
    const invocation = { command: bash, env: recording?.environment(env) ?? env, timeout, onStdout, onStderr };
    return this.run(checkout, invocation, {
      writable: recording ? [resultsDirOf(checkout)] : [],
      isSetup,
      isTrusted: this.holdsOnlyBase(checkout),
    });
  }

  async run(checkout: Checkout, invocation: Omit<Invocation, 'cwd' | 'signal'>, access: Access): Promise<Ran> {
    const env = checkoutEnvironment(checkout, invocation.env);
    const ran = await this.sandbox
      .run({ ...invocation, env, cwd: checkout.dir, signal: this.signal }, mergeAccess(this.commonAccess(), access))
      .finally(() => this.store.restoreConfig());
    const news = ran.refused.filter((host) => !this.refusedHosts.has(host));
    for (const host of news) this.refusedHosts.add(host);
    if (news.length > 0) await this.onRefused?.(news);
    return ran;
  }

  /** What the sandbox may have had to do with a command's failure, each with the setting that changes it. */
  sandboxCauses({ refused, unresolved, hiddenIn }: Ran, output: string): string[] {
    const hidden = hiddenIn(output);
    return compact([
      refused.length > 0 && describeRefusals(refused),
      unresolved.length > 0 && `This machine could not look up ${listSome(unresolved, 5)}. Its network may be down.`,
      hidden.length > 0 && describeHidden(hidden, homeOf(this.project.env)),
    ]);
  }

  /** Whether it has a trusted base's files, and nothing else has run in it since it was last set up from scratch. */
  holdsOnlyBase(checkout: Checkout): boolean {
    return this.isTrusted(checkout.revision) && !hasLayer(checkout.dir);
  }

  /** Has the gates' checkout set up from scratch if a change has run in it, so that this base's commands are trusted. */
  forgetChanges(base: Revision): void {
    const gates = this.checkout('gates');
    if (this.isTrusted(base) && hasLayer(gates.dir)) gates.installation = undefined;
  }

  private isTrusted(revision: Revision | undefined): boolean {
    return revision !== undefined && revision.commit === revision.base && this.trusts(revision.base);
  }

  private commonAccess(): Access {
    const { config, commonDir } = this.store.user;
    const objects = path.join(this.store.dir, 'objects');
    const borrowed = readTextIfAny(path.join(objects, 'info/alternates'))?.split('\n') ?? [];
    // Tests that commit need to know as whom. The rest of git's settings may hold a token.
    const identity = ['user.name', 'user.email', 'init.defaultbranch'].flatMap((key) => {
      const [section, name] = key.split('.');
      return config.has(key) ? `[${section}]\n${name} = ${JSON.stringify(config.get(key))}\n` : [];
    });
    return {
      readable: [objects, ...borrowed, path.join(this.dir, 'materials')],
      hidden: [path.join(commonDir, 'config')],
      standIns: { [path.join(homeOf(this.project.env), '.gitconfig')]: identity.join('') },
      toolchains: this.toolchains,
    };
  }

  private userExcludes(): string[] {
    const { root, env, settings } = this.project;
    const { config, commonDir } = this.store.user;
    const global = config.get('core.excludesfile') ?? path.join(configHome(env), 'git/ignore');
    const files = [resolvePath(root, env, global), path.join(commonDir, 'info/exclude')];
    const copies = settings.copy.map((file) => `/${path.normalize(file)}`);
    return [...files.map((file) => readTextIfAny(file) ?? ''), ...copies];
  }
}

function resultsDirOf(checkout: Checkout): string {
  return `${checkout.dir}.results`;
}

/** Puts the virtual environment that setup made in `dir` on PATH, unless one of the checkout's is there. */
function checkoutEnvironment(checkout: Checkout, env: NodeJS.ProcessEnv, dir: string = '.'): NodeJS.ProcessEnv {
  const venv = path.posix.join(dir, '.venv/');
  const hasOne = env.PATH?.split(path.delimiter).some(
    (bin) => bin.startsWith(`${checkout.dir}/`) && bin.endsWith('/.venv/bin'),
  );
  if (hasOne || !checkout.installation?.made.includes(venv)) return env;
  return { ...env, PATH: `${path.join(checkout.dir, venv, 'bin')}${path.delimiter}${env.PATH}` };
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
