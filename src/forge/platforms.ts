// The kinds of server that we can work with. Each has a folder, and a line here.
import type { Fetch } from '../support/proxy.ts';
import type { Api } from './api/api.ts';
import type { PlatformForge } from './forge.ts';
import { GITEA } from './gitea/gitea.ts';
import { GITHUB } from './github/github.ts';

export interface Platform {
  /** As the setting `forge` names it. */
  kind: string;
  name: string;
  /** Where a server of its own has the API. */
  apiPath: string;
  /** The parameter that asks for the longest page of a list. */
  pageSize: Record<string, number>;
  /** `ask` requests a path of the server, with no token. */
  recognizes(ask: (path: string) => ReturnType<Fetch>): Promise<boolean>;
  open(api: Api): PlatformForge;
}

/** In the order in which an unknown server is tried. */
export const PLATFORMS: Platform[] = [GITEA, GITHUB];

export function platformOf(kind: string): Platform {
  return PLATFORMS.find((platform) => platform.kind === kind) as Platform;
}
