// Puts together what one command may see and reach, and has the system's mechanism enforce it.
import fs from 'node:fs';
import path from 'node:path';
import { omitBy, uniq } from 'es-toolkit';
import { homeOf, type Project, resolvePath } from '../config/project.ts';
import { type Invocation, runProcess } from '../exec/process.ts';
import { matcher } from '../support/globs.ts';
import { removeTree } from '../support/remove.ts';
import { readTextIfAny } from '../support/text.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';
import { layeredCache, pointersTo, sharedCache } from './caches.ts';
import { hiddenPathsIn } from './hidden.ts';
import type { Cell, Mechanism, Places } from './mechanism.ts';
import { Network } from './network.ts';
import { programsOf } from './programs.ts';
import type { Provision, Registries } from './registries.ts';
import { type Access, mergeAccess, type Ran, type Sandbox } from './sandbox.ts';
import { resolveAll, secretPaths } from './secret-paths.ts';
import { View } from './view.ts';

const OWN_LOOPBACK = 'localhost,127.0.0.1,::1,0.0.0.0';

export class Confinement implements Sandbox {
  readonly name: string;
  /** Whether the cache's layers are overlays. The canary finds out. */
  hasOverlays: boolean;
  /** What every command sees. */
  private readonly machine: View;

  constructor(
    private readonly mechanism: Mechanism,
    private readonly project: Project,
    private readonly registries: Registries,
    /** A stranger's setup does not get the registries' logins. */
    private readonly isForStranger: boolean,
  ) {
    const { env, root, logsDir, stateDir } = project;
    const programs = programsOf(project);
    this.name = mechanism.name;
    this.hasOverlays = mechanism.hasOverlays;
    this.machine = new View(homeOf(env))
      .add('readable', programs.readable)
      .add('hidden', [homeOf(env), root, logsDir, path.dirname(stateDir)])
      .add('hidden', [...programs.hidden, ...registries.originals, ...secretPaths(project)]);
  }

  async run(invocation: Invocation, given: Access): Promise<Ran> {
    const { isSetup, isTrusted, toolchains = [] } = given;
    const loggedIn = isSetup && (isTrusted || !this.isForStranger) ? toolchains : [];
    const hosts = [
      ...toolchains.flatMap(({ registries = [] }) => registries),
      ...this.registries.hosts,
      ...(given.hosts ?? []),
    ];
    using network = this.networkFor(hosts, isTrusted);
    const shared = sharedCache(this.project);
    const scratchDir = `${invocation.cwd}.sandbox`;
    const cell: Cell = {
      view: new View(homeOf(this.project.env), this.machine),
      scratchDir,
      cleanUp: [scratchDir],
      cache: isTrusted ? shared : await layeredCache(shared, invocation.cwd, this.hasOverlays),
      network,
    };
    removeTree(scratchDir);
    fs.mkdirSync(scratchDir, { mode: 0o700 });
    try {
      const places = await this.mechanism.placesIn(cell);
      const provision = this.registries.provide(loggedIn, places.cacheDir);
      this.open(cell.view, mergeAccess(provision, given, { writable: [invocation.cwd] }), places);
      const env = this.environmentFor(invocation, provision, places);
      const exit = await runProcess(await this.mechanism.wrap({ ...invocation, env }, cell, places));
      const hiddenIn = (output: string): string[] => hiddenPathsIn(output, cell.view, this.project);
      return {
        ...exit,
        refused: [...(network?.refused ?? [])],
        unresolved: [...(network?.unresolved ?? [])],
        hiddenIn,
      };
    } finally {
      cell.cleanUp.forEach(removeTree);
    }
  }

  private open(
    view: View,
    { readable = [], writable = [], hidden = [], standIns = {} }: Access,
    { cacheDir }: Places,
  ): void {
    const { root, env, settings } = this.project;
    view
      .add('hidden', hidden)
      .add('readable', [...readable, ...resolveAll(this.project, settings.sandboxReadable)])
      .add('writable', [...writable, ...resolveAll(this.project, settings.sandboxWritable)]);
    for (const [file, standIn] of Object.entries(standIns)) view.addStandIn(file, standIn);
    for (const [file, linkTo] of pointersTo(cacheDir).links) view.addStandIn(resolvePath(root, env, file), { linkTo });
  }

  private environmentFor({ env: given, cwd }: Invocation, provision: Provision, places: Places): NodeJS.ProcessEnv {
    const { home, tmpDir, cacheDir, proxyPort } = places;
    const isAskedFor = matcher(this.project.settings.env.pass);
    const proxy = `http://127.0.0.1:${proxyPort}`;
    const env = {
      ...given,
      ...omitBy(provision.env, (_, name) => isAskedFor(String(name))),
      ...pointersTo(cacheDir).env,
      ...(proxyPort && {
        ...{ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: OWN_LOOPBACK, ALL_PROXY: undefined },
        ...{ http_proxy: proxy, https_proxy: proxy, no_proxy: OWN_LOOPBACK, all_proxy: undefined },
      }),
      HOME: home,
      TMPDIR: tmpDir,
    };
    return Object.assign(env, ...TOOLCHAINS.map((one) => one.inSandbox?.({ env, checkoutDir: cwd, proxyPort })));
  }

  private networkFor(hosts: string[], isTrusted: boolean | undefined): Network | undefined {
    const { settings, stateDir, env } = this.project;
    if (settings.network.allow.includes('*')) return undefined;
    const file = path.join(stateDir, 'hosts');
    const learned = (readTextIfAny(file) ?? '').split('\n').filter(Boolean);
    const learn = (host: string): void => {
      if (!learned.includes(host)) fs.appendFileSync(file, `${host}\n`);
      learned.push(host);
    };
    const hasProxy = Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name) && env[name]);
    return new Network({
      allowed: uniq([...hosts, ...settings.network.allow]),
      learned,
      learn: isTrusted ? learn : undefined,
      env: hasProxy ? env : { ...env, http_proxy: this.registries.proxy },
    });
  }
}
