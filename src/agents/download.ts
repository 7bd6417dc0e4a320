// Codex and Claude Code are most of a gigabyte, so each is fetched when it is first needed, into the user's cache.
// npm does the fetching, by the user's own settings, and checks every package against the lockfile's hash.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { execa } from 'execa';
import * as z from 'zod';
import { homeOf } from '../config/project.ts';
import { Fault } from '../support/errors.ts';
import { waitForLock } from '../support/lock.ts';
import { bundled, readBundled } from '../support/package.ts';
import { entriesIn, followLinks } from '../support/paths.ts';
import { removeTree } from '../support/remove.ts';
import { digest, oneLine, short } from '../support/text.ts';

const ADAPTERS = { codex: 'codex-acp', claude: 'claude-agent-acp' };
const NPM_CI = `ci --ignore-scripts --include=optional --global=false --engine-strict=false --prefer-offline --no-audit
  --no-fund --loglevel=error --fetch-retry-mintimeout=1000 --fetch-retry-maxtimeout=5000`.split(/\s+/);
const UNUSED_FOR = 30 * 24 * 3_600_000;
const PROGRESS_EVERY = 1000;

const lockfileSchema = z.object({ packages: z.record(z.string(), z.object({ os: z.array(z.string()).optional() })) });

export type OwnAgent = keyof typeof ADAPTERS;

export interface DownloadWatcher {
  signal: AbortSignal;
  onWait(what: string): Promise<void> | void;
  onActivity(progress: string): void;
}

/** Where that script of the agent's adapter is, once it has been downloaded. */
export function adapterOf(env: NodeJS.ProcessEnv, agent: OwnAgent, script = 'index.js'): string {
  return path.join(folderOf(env, agent), 'node_modules/@agentclientprotocol', ADAPTERS[agent], 'dist', script);
}

export function cacheOfAgents(env: NodeJS.ProcessEnv): string {
  return followLinks(path.join(env.XDG_CACHE_HOME || path.join(homeOf(env), '.cache'), 'autoresearch/agents'));
}

/** Does nothing if it is there. Its folder appears only when it is whole, so a kill leaves nothing that is trusted. */
export async function download(env: NodeJS.ProcessEnv, agent: OwnAgent, watcher: DownloadWatcher): Promise<void> {
  const [cache, folder] = [cacheOfAgents(env), folderOf(env, agent)];
  if (fs.existsSync(adapterOf(env, agent))) return void attempt(() => fs.utimesSync(folder, new Date(), new Date()));
  await watcher.onWait(`the download of ${agent}, about 450 MB, into ${cache}`);
  using _ = await waitForLock(path.join(cache, `${agent}.lock`), watcher.signal);
  if (fs.existsSync(adapterOf(env, agent))) return;
  removeStale(cache, agent, folder);
  // A name of its own, since the npm of a run that was killed may still be writing to the last one.
  const partial = fs.mkdtempSync(path.join(cache, `${agent}-partial-`));
  try {
    const failure = await install(env, agent, partial, watcher);
    watcher.signal.throwIfAborted();
    if (failure)
      throw new Fault(
        `${agent} could not be downloaded. ${failure}`,
        `Let npm reach its registry or your mirror of it, and run \`autoresearch doctor\`. Without a network, copy ${cache} from a machine of the same kind, or set agents.${agent}.command.`,
      );
    fs.chmodSync(partial, 0o755);
    fs.renameSync(partial, folder);
  } finally {
    removeTree(partial);
  }
}

function folderOf(env: NodeJS.ProcessEnv, agent: OwnAgent): string {
  const version = short(digest(readBundled('config/agents', agent, 'package-lock.json')));
  return path.join(cacheOfAgents(env), `${agent}-${version}-${process.platform}-${process.arch}`);
}

/** What a kill or somebody's tidying left in part, and versions that no run has used for long. */
function removeStale(cache: string, agent: OwnAgent, damaged: string): void {
  for (const { name } of entriesIn(cache).filter(({ name }) => name.startsWith(`${agent}-`))) {
    const dir = path.join(cache, name);
    const isStale = dir === damaged || name.includes('-partial-') || Date.now() - fs.statSync(dir).mtimeMs > UNUSED_FOR;
    if (isStale) removeTree(dir);
  }
}

/** Gives what went wrong, if anything did. */
async function install(
  env: NodeJS.ProcessEnv,
  agent: OwnAgent,
  dir: string,
  { signal, onActivity }: DownloadWatcher,
): Promise<string | undefined> {
  fs.cpSync(bundled('config/agents', agent), dir, { recursive: true });
  const ticker = setInterval(async () => {
    const { stdout } = await execa('du', ['-sm', dir], { reject: false });
    onActivity(`${Number.parseInt(stdout, 10) || 0} MB`);
  }, PROGRESS_EVERY);
  // The npm that came with our Node, since the project's may be too old.
  const PATH = [path.dirname(process.execPath), env.PATH].join(path.delimiter);
  const options = { cwd: dir, env: { ...env, PATH }, extendEnv: false, reject: false, cancelSignal: signal };
  const { failed, stderr, shortMessage = '' } = await execa('npm', NPM_CI, options);
  clearInterval(ticker);
  const said = stderr.replace(/^npm (?:error|ERR!) ?/gm, '').replace(/\n(?: +at |A complete log)[\s\S]*/, '');
  if (failed) return `npm says: ${oneLine(said || shortMessage, 400)}`;
  // The program itself is an optional package, whose failure npm passes over.
  const { packages } = lockfileSchema.parse(JSON.parse(readBundled('config/agents', agent, 'package-lock.json')));
  const hasProgram = Object.entries(packages).some(([folder, { os }]) => os && fs.existsSync(path.join(dir, folder)));
  return hasProgram ? undefined : `npm left out its program for ${process.platform} on ${process.arch}.`;
}
