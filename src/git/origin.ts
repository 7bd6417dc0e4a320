import fs from 'node:fs';
import path from 'node:path';
import pRetry from 'p-retry';
import type { Settings } from '../config/schema.ts';
import { Fault, type OkOrReason, Refusal } from '../support/errors.ts';
import { readText } from '../support/text.ts';
import type { Git } from './git.ts';
import type { Store } from './store.ts';

export interface Remote {
  url: string;
  pushUrl?: string | undefined;
  /** Where the base is, if `url` is a fork. */
  upstreamUrl?: string | undefined;
  /** For an HTTP remote on the forge's own host. Without it, git uses the user's credentials. */
  token?: string | undefined;
}

export function upstreamOf({ url, upstreamUrl = url, token }: Remote): Remote {
  return { url: upstreamUrl, token };
}

const TOKEN_HELPER = '!f() { echo username=x-access-token; echo "password=$FORGE_TOKEN"; }; f';
/** Prints what ls-remote does, which would start two more processes to reach the user's own repository. */
const LIST_OWN = ['for-each-ref', '--format=%(objectname)%09%(refname)'];
const MOST_RETRIES = 5;
const TRANSIENT =
  /(?:HTTP|error:) (?:5\d\d|429)|RPC failed|hung up|early EOF|Empty reply|Connection (?:reset|closed|timed out)|Could not resolve host|(?:Failed|Couldn't) (?:to )?connect/i;
const UNAUTHORIZED = /Authentication failed|could not read Username|Permission denied \(|(?:HTTP|error:) 40[13]/;
const REJECTED = /! \[(?:remote )?rejected\]/;

/** Moves branches between the store and another repository. Every transfer is safe to repeat. */
export class Origin {
  constructor(
    private readonly store: Store,
    private readonly remote: () => Promise<Remote>,
    private readonly retry: Settings['retry'],
    private readonly signal: AbortSignal,
  ) {}

  /** The repository that has the base: this one, unless it is a fork. */
  get upstream(): Origin {
    return new Origin(this.store, async () => upstreamOf(await this.remote()), this.retry, this.signal);
  }

  /** The store's git, able to reach the remote as `origin`. */
  async git(): Promise<Git> {
    const remote = await this.remote();
    const { url, pushUrl, upstreamUrl } = remote;
    const settings = {
      'remote.origin.url': url,
      'remote.origin.pushurl': pushUrl,
      // The base's large files, and what a partial clone left out, may be in no fork yet.
      'remote.upstream.url': upstreamUrl,
      'remote.upstream.promisor': upstreamUrl && this.store.user.config.get('remote.origin.promisor'),
      'lfs.remote.searchall': upstreamUrl && 'true',
    };
    const given = Object.entries(settings).filter((entry): entry is [string, string] => Boolean(entry[1]));
    return signedIn(this.store.git.configured(given), remote);
  }

  async head(branch: string): Promise<string | undefined> {
    const [{ git: own }, ref] = [this.store.user, `refs/heads/${branch}`];
    const listed = await ((await this.remote()).url === own.cwd
      ? own.text([...LIST_OWN, ref])
      : this.reach((git) => git.text(['ls-remote', 'origin', ref])));
    return headsIn(listed).get(branch);
  }

  /** Takes a full ref too. `wholeHistory` is for a branch that may have left the base before a shallow clone begins. */
  async fetch(branch: string, options: { wholeHistory?: boolean } = {}): Promise<string> {
    const ref = branch.startsWith('refs/') ? branch : `refs/heads/${branch}`;
    const deepen = options.wholeHistory && fs.existsSync(path.join(this.store.dir, 'shallow'));
    const flags = ['--verbose', '--no-tags', '--no-recurse-submodules', deepen ? '--unshallow' : '--update-shallow'];
    await this.reach((git) => git.transfer(['fetch', ...flags, 'origin', `+${ref}:refs/fetched/head`], this.signal));
    return readText(path.join(this.store.dir, 'refs/fetched/head')).trim();
  }

  /** Has a commit in the store, whether or not a branch holds it. */
  async obtain(commit: string): Promise<void> {
    if (await this.store.has(commit)) return;
    await this.reach((git) =>
      git.transfer(['fetch', '--verbose', '--no-tags', '--update-shallow', 'origin', commit], this.signal),
    );
  }

  /** The start of our branches' names. Git cannot have a branch and a folder of branches under one name. */
  async branchPrefix(): Promise<string> {
    return (await this.head('autoresearch')) ? 'autoresearch-' : 'autoresearch/';
  }

  /** Sets the branch to `commit`, or deletes it, provided that it is still at `expected`. */
  async push(branch: string, commit: string | undefined, expected: string | undefined): Promise<OkOrReason> {
    const ref = `refs/heads/${branch}`;
    const lease = `--force-with-lease=${ref}:${expected ?? ''}`;
    try {
      await this.reach(async (git) => {
        if (commit) await this.pushLargeFiles(git, commit);
        await git.transfer(['push', lease, 'origin', `${commit ?? ''}:${ref}`], this.signal);
      });
      return { ok: true };
    } catch (error) {
      if (!(error instanceof Fault && REJECTED.test(error.message))) throw error;
      // A push whose answer was lost is turned down the second time, because the first one took effect.
      return (await this.head(branch)) === commit ? { ok: true } : { ok: false, reason: error.message };
    }
  }

  /** Asks to push without pushing. An API cannot always tell what a token may do, and knows nothing of SSH keys. */
  async provePush(commit: string, branch: string): Promise<void> {
    await this.reach((git) => git.text(['push', '--dry-run', 'origin', `+${commit}:refs/heads/${branch}`])).catch(
      (error: Error) => {
        if (TRANSIENT.test(error.message)) throw error;
        throw new Refusal(
          `Git may not push to origin. ${error.message}`,
          'Give the token or SSH key write access to the repository.',
        );
      },
    );
  }

  private reach<Result>(action: (git: Git) => Promise<Result>): Promise<Result> {
    return persevere(async () => action(await this.git()), this.retry, this.signal);
  }

  /** Git LFS does this in a hook, and we run none. */
  private async pushLargeFiles(git: Git, commit: string): Promise<void> {
    if (!this.store.user.config.has('filter.lfs.clean') || !(await this.store.usesFilters(commit))) return;
    if (!(await git.succeeds(['grep', '-q', 'filter=lfs', commit, '--', ':(glob)**/.gitattributes']))) return;
    await git.text(['lfs', 'push', 'origin', commit]);
  }
}

/** A remote's branches whose names start with `prefix`, for when there is no store yet. */
export async function branchesOn(
  git: Git,
  remote: Remote,
  prefix: string,
  retry: Settings['retry'],
  signal: AbortSignal,
): Promise<string[]> {
  const glob = `refs/heads/${prefix}*`;
  const args =
    remote.url === git.cwd ? [...LIST_OWN, glob, `${glob}/**`] : ['ls-remote', '--heads', '--', remote.url, glob];
  return [...headsIn(await persevere(() => signedIn(git, remote).text(args), retry, signal)).keys()];
}

function headsIn(listing: string): Map<string, string> {
  const heads = [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
  return new Map(heads.map(([, commit = '', branch = '']) => [branch, commit]));
}

function signedIn(git: Git, { url, token }: Remote): Git {
  if (!token) return git;
  // The empty entry drops the user's helpers, which would save the token.
  const helper = `credential.${new URL(url).origin}.helper`;
  return git.with({ FORGE_TOKEN: token }).configured([
    [helper, ''],
    [helper, TOKEN_HELPER],
  ]);
}

async function persevere<Result>(
  action: () => Promise<Result>,
  retry: Settings['retry'],
  signal: AbortSignal,
): Promise<Result> {
  try {
    return await pRetry(action, {
      retries: Math.min(retry.retries, MOST_RETRIES),
      minTimeout: retry.minDelay,
      maxTimeout: retry.maxDelay,
      signal,
      shouldRetry: ({ error }) => TRANSIENT.test(error.message) && !UNAUTHORIZED.test(error.message),
    });
  } catch (error) {
    if (!(error instanceof Fault && UNAUTHORIZED.test(error.message))) throw error;
    throw new Fault(
      error.message,
      'The token or SSH key has expired or lacks access. Renew it and run the same command again; the work so far is kept.',
    );
  }
}
