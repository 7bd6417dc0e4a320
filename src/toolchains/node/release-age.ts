// Each package manager has its own name and unit for the age below which it passes a version over.
import { LEAST_AGE_DAYS } from '../ecosystem.ts';
import type { Folder } from '../kind.ts';

const MINUTES = String(LEAST_AGE_DAYS * 24 * 60);

/** Bun has no variable for it. */
export const BUN_RELEASE_AGE: object = { install: { minimumReleaseAge: LEAST_AGE_DAYS * 86_400 } };

export function releaseAge(folder: Folder, userSettings: string): NodeJS.ProcessEnv {
  const settings = ['.npmrc', 'pnpm-workspace.yaml', '.yarnrc.yml'].map((file) => folder.read(file));
  if (
    /^\s*(?:min(?:imum)?-?release-?age|npmMinimalAgeGate|before)\s*[=:]/im.test([...settings, userSettings].join('\n'))
  )
    return {};
  if (folder.has('pnpm-lock.yaml', 'pnpm-workspace.yaml'))
    return { npm_config_minimum_release_age: MINUTES, pnpm_config_minimum_release_age: MINUTES };
  // Before 4.10, Yarn refuses to start with this setting.
  if (/"packageManager":\s*"yarn@(?:4\.\d\d|[5-9])/.test(folder.read('package.json')))
    return { YARN_NPM_MINIMAL_AGE_GATE: MINUTES };
  // Every npm knows `before`, and only the newest know `min-release-age`.
  return { npm_config_before: new Date(Date.now() - LEAST_AGE_DAYS * 86_400_000).toISOString() };
}
