// A repository on a server, and its addresses.

export interface Server {
  /** That of its platform. */
  kind: string;
  apiUrl: string;
  owner: string;
  name: string;
  /** The fork that git pushes to, as owner/name. */
  fork?: string | undefined;
  /** The file of the workflow that we are a job of. */
  ownWorkflow?: string | undefined;
}

export const GITHUB_CLOUD = /^(?:ssh\.|www\.|api\.)?(github\.com|[\w-]+\.ghe\.com)$/i;
const REPOSITORY_AT_END = /(?<=[:/])[\w.-]+\/[\w.-]+?(?=(?:\.git)?\/*$)/;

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
