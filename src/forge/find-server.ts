import { execa } from 'execa';
import { deadlineIn } from '../support/clock.ts';
import { explain, Refusal } from '../support/errors.ts';
import { mask } from '../support/mask.ts';
import { type Fetch, fetchThroughProxy } from '../support/proxy.ts';
import { PLATFORMS, platformOf } from './platforms.ts';
import { GITHUB_CLOUD, type Server } from './server.ts';

export interface ServerClues {
  originUrl: string;
  env: NodeJS.ProcessEnv;
  /** A platform's, or `auto`. */
  kind: string;
  signal: AbortSignal;
}

const PROBE_DEADLINE = 15_000;
const NAME_THE_SERVER =
  'Set GITHUB_API_URL (ending in /api/v3 for GitHub Enterprise, /api/v1 for Gitea) and GITHUB_REPOSITORY (owner/name), ' +
  'or write the issue in .autoresearch/issues/ to work without a server.';

/** Finds the API and the repository. No token is sent before the server is known to be a forge. */
export async function findServer(clues: ServerClues): Promise<Server> {
  const { GITHUB_API_URL: given, GITHUB_REPOSITORY: repository } = clues.env;
  const [, owner, name] = /^([\w.-]+)\/([\w.-]+)$/.exec(repository || (await readOrigin(clues)).repository) ?? [];
  const source = repository || mask(clues.originUrl);
  if (!owner || !name) throw new Refusal(`${source} does not name a repository as owner/name.`, NAME_THE_SERVER);
  const ownWorkflow = /^[^/]+\/[^/]+\/([^@]+)@/.exec(clues.env.GITHUB_WORKFLOW_REF ?? '')?.[1];
  return { ...(given ? givenApi(given, clues) : await apiOfOrigin(clues)), owner, name, ownWorkflow };
}

function givenApi(given: string, { kind }: ServerClues): Pick<Server, 'kind' | 'apiUrl'> {
  const apiUrl = given.trim().replace(/\/+$/, '');
  if (!/^https?:/.test(apiUrl) || !URL.canParse(apiUrl)) {
    throw new Refusal(`GITHUB_API_URL is not a web address: ${mask(given)}`, NAME_THE_SERVER);
  }
  if (kind !== 'auto') return { kind, apiUrl };
  return { kind: PLATFORMS.find(({ apiPath }) => apiUrl.endsWith(apiPath))?.kind ?? 'github', apiUrl };
}

async function apiOfOrigin(clues: ServerClues): Promise<Pick<Server, 'kind' | 'apiUrl'>> {
  const { site } = await readOrigin(clues);
  const cloud = GITHUB_CLOUD.exec(new URL(site).hostname)?.[1];
  if (cloud) return { kind: 'github', apiUrl: `https://api.${cloud}` };
  const kind = clues.kind === 'auto' ? await probe(site, fetchThroughProxy(clues.env), clues.signal) : clues.kind;
  return { kind, apiUrl: site + platformOf(kind).apiPath };
}

/** `site` is the web address of the server, with its sub-path if it has one. */
async function readOrigin({ originUrl, env }: ServerClues): Promise<{ site: string; repository: string }> {
  // Git reads `host:path` as SSH, with or without a user.
  const address = originUrl.replace(/^([^/:]+):(?!\/\/)\/?/, 'ssh://$1/');
  const isWeb = /^https?:\/\//i.test(address);
  if (!(isWeb || /^(?:ssh|git|git\+ssh):\/\/[^/]+\/./.test(address)) || !URL.canParse(address)) {
    throw new Refusal(`origin (${mask(originUrl) || 'not set'}) is not on a server.`, NAME_THE_SERVER);
  }
  const { origin, hostname, pathname } = new URL(address);
  const root = isWeb ? origin : `https://${await siteBehindSsh(hostname, env)}`;
  const parts = pathname.replace(/(\.git)?\/*$/, '').match(/[^/]+/g) ?? [];
  return { site: [root, ...parts.slice(0, -2)].join('/'), repository: parts.slice(-2).join('/') };
}

async function siteBehindSsh(host: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await execa('ssh', ['-G', '--', host], {
    env,
    extendEnv: false,
    reject: false,
    cancelSignal: deadlineIn(5000),
  });
  const target = /^hostname (.+)$/m.exec(stdout ?? '')?.[1] ?? host;
  // A full host name that ssh sends elsewhere, say to a private address, is still the name of the site.
  const isAlias = !host.includes('.') || GITHUB_CLOUD.test(target);
  return isAlias ? target : host;
}

async function probe(site: string, fetch: Fetch, signal: AbortSignal): Promise<Server['kind']> {
  const deadline = deadlineIn(PROBE_DEADLINE);
  const ask = (path: string) => fetch(site + path, { redirect: 'manual', signal: AbortSignal.any([signal, deadline]) });
  try {
    for (const { kind, recognizes } of PLATFORMS) if (await recognizes(ask)) return kind;
  } catch (error) {
    signal.throwIfAborted();
    const why = deadline.aborted ? 'no answer' : explain((error as Error).cause ?? error);
    throw new Refusal(`Cannot reach ${site}, the server of origin: ${why}`, NAME_THE_SERVER);
  }
  throw new Refusal(
    `${site}, the server of origin, answers like neither GitHub nor Gitea.`,
    `If it is one of them, say which with the \`forge\` setting. ${NAME_THE_SERVER}`,
  );
}
