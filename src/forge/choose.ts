import type { Project } from '../config/project.ts';
import type { UserGit } from '../git/user-git.ts';
import { Refusal } from '../support/errors.ts';
import type { HostedForge } from './forge.ts';
import type { HostedOptions } from './hosted.ts';
import { ISSUES_DIR } from './local/issues.ts';

/** The forge that `origin` is on. Its client is loaded only now, which spares local runs the time. */
export async function originForge(
  { env, settings }: Project,
  user: UserGit,
  signal: AbortSignal,
  more: Pick<HostedOptions, 'onWait' | 'issue'> = {},
): Promise<HostedForge> {
  const { originUrl, pushUrl } = user;
  if (!originUrl) {
    throw new Refusal(
      'There is no such local issue, and the repository has no remote named origin to ask.',
      `Write the issue as ${ISSUES_DIR}/<number>-short-name.md, or run \`git remote add origin <url>\`.`,
    );
  }
  const { hostedForge } = await import('./hosted.ts');
  return hostedForge({ originUrl, pushUrl, env, kind: settings.forge, signal, ...more });
}
