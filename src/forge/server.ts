import { execa } from 'execa';
import { deadlineIn } from '../support/clock.ts';
import { explain, Refusal } from '../support/errors.ts';
import { mask } from '../support/mask.ts';
import { type Fetch, fetchThroughProxy } from '../support/proxy.ts';

export interface Server {
  kind: 'github' | 'gitea';
  apiUrl: string;
  owner: string;
  name: string;
  /** The fork that git pushes to, as owner/name. */
  fork?: string | undefined;
  /** The file of the workflow that we are a job of. */
  ownWorkflow?: string | undefined;
}

export interface ServerClues {
  originUrl: string;
  env: NodeJS.ProcessEnv;
  kind: 'auto' | Server['kind'];
  signal: AbortSignal;
}

const GITHUB_CLOUD = /^(?:ssh\.|www\.|api\.)?(github\.com|[\w-]+\.ghe\.com)$/i;
const REPOSITORY_AT_END = /(?<=[:/])[\w.-]+\/[\w.-]+?(?=(?:\.git)?\/*$)/;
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

export function fullName({ owner, name }: Server): string {
  return `${owner}/${name}`;
}

/** As the API's parameters. */
export function ownerAndRepo(repository: string): { owner: string; repo: string } {
  const [owner = '', repo = ''] = repository.split('/');
  return { owner, repo };
}

/** The owner/name that an address on a server ends in. */
export function repositoryIn(url: string): string | undefined {
  return /^(?!file:)[^/]+:/.test(url) ? REPOSITORY_AT_END.exec(url.replace(/^\w+:\/\/[^/]*/, ''))?.[0] : undefined;
}

/** The address of another repository, reached in the same way. */
export function withRepository(url: string, repository: string): string {
  return url.replace(REPOSITORY_AT_END, () => repository);
}

/** Where the server's pages and git repositories are: scheme, host and port. */
export function webOrigin({ apiUrl }: Server): URL {
  const url = new URL(new URL(apiUrl).origin);
  url.hostname = url.hostname.replace(GITHUB_CLOUD, '$1');
  return url;
}

function givenApi(given: string, { kind }: ServerClues): Pick<Server, 'kind' | 'apiUrl'> {
  const apiUrl = given.trim().replace(/\/+$/, '');
  if (!/^https?:/.test(apiUrl) || !URL.canParse(apiUrl)) {
    throw new Refusal(`GITHUB_API_URL is not a web address: ${mask(given)}`, NAME_THE_SERVER);
  }
  if (kind !== 'auto') return { kind, apiUrl };
  return { kind: apiUrl.endsWith('/api/v1') ? 'gitea' : 'github', apiUrl };
}

async function apiOfOrigin(clues: ServerClues): Promise<Pick<Server, 'kind' | 'apiUrl'>> {
  const { site } = await readOrigin(clues);
  const cloud = GITHUB_CLOUD.exec(new URL(site).hostname)?.[1];
  if (cloud) return { kind: 'github', apiUrl: `https://api.${cloud}` };
  const kind = clues.kind === 'auto' ? await probe(site, fetchThroughProxy(clues.env), clues.signal) : clues.kind;
  return { kind, apiUrl: `${site}/api/${kind === 'gitea' ? 'v1' : 'v3'}` };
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
    // A server that shows nothing before a login still gives itself away by how it refuses.
    if (/^\{\s*"version"|Only signed in user/.test(await (await ask('/api/v1/version')).text())) return 'gitea';
    const { headers } = await ask('/api/v3/meta');
    if (headers.has('x-github-enterprise-version') || headers.has('x-github-request-id')) return 'github';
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
