// Asks the registries that the base and the user have chosen. A change's own settings never decide who is asked.
import path from 'node:path';
import { attempt, limitAsync, memoize, uniq } from 'es-toolkit';
import pRetry, { AbortError } from 'p-retry';
import { resolvePath } from '../../config/project.ts';
import { deadlineIn } from '../../support/clock.ts';
import { explain } from '../../support/errors.ts';
import { mask } from '../../support/mask.ts';
import { fetchThroughProxy, rootCause } from '../../support/proxy.ts';
import { firstLine, readText } from '../../support/text.ts';
import type { Get, Registry, RegistrySettings, Release } from '../../toolchains/ecosystem.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Sides } from './listings.ts';
import type { Listed } from './moves.ts';

const AT_ONCE = 12;
const PATIENCE = 60_000;

export type Answer = { releases: Release[] } | { missingFrom: string[] } | { unasked: string };

export class Catalog {
  /** So that a registry that is down is not waited for again for each package. */
  private readonly outages = new Map<string, unknown>();
  private readonly send: typeof fetch;
  private readonly settingsIn: (dir: string) => RegistrySettings;

  constructor(
    private readonly workspace: Pick<Workspace, 'store' | 'project' | 'signal'>,
    base: string,
    private readonly sides: Sides,
  ) {
    const { env } = workspace.project;
    const listed = uniq(sides.before.flatMap(({ registries = [] }) => registries));
    this.send = fetchThroughProxy(env);
    this.settingsIn = memoize((dir: string) => ({
      env,
      listed,
      read: memoize((file: string) => this.readSettings(base, dir, file)),
    }));
  }

  /** Where the package manager would look for it. */
  async registriesFor(wanted: Listed): Promise<Registry[]> {
    const dir = path.posix.dirname(wanted.file);
    return this.sides.ecosystem.registriesFor(wanted, this.settingsIn(dir)).catch(() => []);
  }

  /** `wanted.registry` must be one that the base uses. */
  readonly ask: (wanted: Listed, versions: string[], withHistory: boolean) => Promise<Answer> = limitAsync(
    async (wanted: Listed, versions: string[], withHistory: boolean): Promise<Answer> => {
      const registries = await this.registriesFor(wanted);
      let unasked = registries.length === 0 && 'the settings name no registry for it';
      for (const registry of registries) {
        try {
          const releases = await this.sides.ecosystem.releasesOf(wanted.name, this.getFrom(registry), {
            versions,
            withHistory,
          });
          if (releases) return { releases };
        } catch (error) {
          this.workspace.signal.throwIfAborted();
          unasked ||= `${shown(registry.url)}: ${firstLine(mask(explain(rootCause(error))), 100)}`;
        }
      }
      return unasked ? { unasked } : { missingFrom: registries.map(({ url }) => shown(url)) };
    },
    AT_ONCE,
  );

  private getFrom({ url, authorization }: Registry): Get {
    if (!/^https?:/.test(url)) throw new Error('it is not a server');
    const { username, password } = new URL(url);
    const login = authorization ?? (username && `Basic ${btoa(decodeURIComponent(`${username}:${password}`))}`);
    return async (file, accept = '*/*') => {
      if (this.outages.has(url)) throw this.outages.get(url);
      // One for each request, since Node warns of more than ten listeners.
      const signal = AbortSignal.any([this.workspace.signal]);
      const once = async (): Promise<string | undefined> => {
        const response = await this.send(`${shown(url)}/${file}`, {
          headers: { accept, 'user-agent': 'autoresearch', ...(login && { authorization: login }) },
          signal: AbortSignal.any([signal, deadlineIn(PATIENCE)]),
        });
        const text = await response.text();
        if (response.ok) return text;
        if (response.status === 404 || response.status === 410) return undefined;
        const failure = new Error(`it answered ${response.status}`);
        throw response.status >= 500 || response.status === 429 ? failure : new AbortError(failure);
      };
      const { retries, minDelay } = this.workspace.project.settings.retry;
      return pRetry(once, { retries: Math.min(retries, 2), minTimeout: Math.min(minDelay, 500), signal }).catch(
        (error) => {
          if (!error.message.startsWith('it answered 4')) this.outages.set(url, error);
          throw error;
        },
      );
    };
  }

  private async readSettings(base: string, dir: string, file: string): Promise<string> {
    const { project, store } = this.workspace;
    const onDisk = (name: string): string =>
      attempt(() => readText(resolvePath(project.root, project.env, name)))[1] ?? '';
    if (/^[~/]/.test(file)) return onDisk(file);
    const name = path.posix.join(dir, file);
    const text = project.settings.copy.includes(name) ? onDisk(name) : await store.read(base, name);
    return text || dir === '.' ? text : this.readSettings(base, path.posix.dirname(dir), file);
  }
}

/** Without its login. */
export function shown(url: string): string {
  return url.replace(/(?<=:\/\/)[^/@]+@/, '');
}
