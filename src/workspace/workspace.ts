import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { compact } from 'es-toolkit';
import { quote } from 'shell-quote';
import { homeOf, type Project, resolvePath } from '../config/project.ts';
import { endProcessesUnder, type Invocation } from '../exec/process.ts';
import type { Revision } from '../git/change.ts';
import { Checkout } from '../git/checkout.ts';
import { Origin, type Remote } from '../git/origin.ts';
import { Store } from '../git/store.ts';
import type { UserGit } from '../git/user-git.ts';
import { hasLayer } from '../sandbox/caches.ts';
import { allowedEnvironment } from '../sandbox/environment.ts';
import { describeHidden } from '../sandbox/hidden.ts';
import { describeRefusals } from '../sandbox/network.ts';
import { type Access, mergeAccess, type Ran, type Sandbox } from '../sandbox/sandbox.ts';
import { Refusal } from '../support/errors.ts';
import { rememberSecretsIn } from '../support/mask.ts';
import { removeTree } from '../support/remove.ts';
import { listSome, readText, readTextIfAny } from '../support/text.ts';
import { configHome, type Toolchain } from '../toolchains/toolchain.ts';
import { gateCommandsOf, hasTests, type Suite } from './suite.ts';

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

/** Reads each test's result from a command. */
export interface Recorder {
  command: string;
  /** Outside the checkout. The command may write there. */
  scratchDir: string;
  environment(base: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
  read(lines: string, stream: 'stdout' | 'stderr'): void;
}

interface ShellOptions extends Pick<Invocation, 'until'>, Pick<Access, 'isSetup'> {
  dir?: string;
  recording?: Recorder | undefined;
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
  /** Empty until the project is read, which gives another workspace. */
  readonly suites: Suite[] = [];
  readonly toolchains: Toolchain[] = [];
  /** What the project's package managers are told in an agent's turn. */
  readonly agentVariables: NodeJS.ProcessEnv = {};
  /** Whether a base is the maintainers' own work. A campaign's may be an agent's. */
  readonly trusts: (base: string) => boolean;
  private readonly remote: () => Promise<Remote>;
  private readonly checkouts = new Map<string, Checkout>();

  private constructor(
    readonly dir: string,
    readonly store: Store,
    { project, sandbox, remote, signal, blindCopyOf, onRefused }: WorkspaceOptions,
  ) {
    this.trusts = () => blindCopyOf === undefined;
    this.onRefused = onRefused;
    this.project = project;
    this.remote = remote;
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

  /** Wherever our branch may be: on origin and, if that is elsewhere, in the user's repository. */
  async places(): Promise<Origin[]> {
    return (await this.remote()).url === this.project.root ? [this.origin] : [this.origin, this.home];
  }

  checkout(name: string): Checkout {
    const checkout =
      this.checkouts.get(name) ?? new Checkout(path.join(this.dir, name), this.store, this.userExcludes());
    this.checkouts.set(name, checkout);
    return checkout;
  }

  /** The same store and checkouts, with what is now known of the project. */
  with(known: Partial<Pick<Workspace, 'suites' | 'toolchains' | 'agentVariables' | 'trusts'>>): Workspace {
    return Object.assign(Object.create(Workspace.prototype), this, known);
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

  async reset(checkout: Checkout, { commit, base }: Revision, kept?: string[]): Promise<void> {
    this.signal.throwIfAborted();
    await checkout.reset(commit, base, await this.origin.git(), kept);
  }

  /** Undoes what a command did to tracked files, and keeps what it built. */
  async revert(checkout: Checkout): Promise<void> {
    await checkout.revert(await this.origin.git());
  }

  /** Runs a project's command, with no model keys. */
  shell(
    checkout: Checkout,
    command: string,
    timeout: number,
    onStdout: Invocation['onStdout'],
    onStderr: Invocation['onStderr'],
    { dir = '.', recording, isSetup = false, until }: ShellOptions = {},
  ): Promise<Ran> {
    // pipefail, so that `npm test | tee log` cannot hide a failure. CI turns watch modes and snapshot updates off.
    const enter = dir === '.' ? '' : `cd -- ${quote([`./${dir}`])} || exit\n`;
    const bash = ['bash', '-o', 'pipefail', '-c', enter + (recording?.command ?? command)];
    const env = checkoutEnvironment(checkout, { ...allowedEnvironment(this.project), CI: 'true' }, dir);
    const invocation = { command: bash, env: recording?.environment(env) ?? env, timeout, until, onStdout, onStderr };
    return this.run(checkout, invocation, {
      writable: recording ? [recording.scratchDir] : [],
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
