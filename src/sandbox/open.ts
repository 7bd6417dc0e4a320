import fs from 'node:fs';
import type { Project } from '../config/project.ts';
import { Refusal } from '../support/errors.ts';
import { findBubblewrap } from './bubblewrap.ts';
import { proveSandbox } from './canary.ts';
import { Confinement } from './confinement.ts';
import { Registries } from './registries.ts';
import { NO_SANDBOX, type Sandbox } from './sandbox.ts';

export const SANDBOX_REMEDY: string =
  process.platform === 'darwin'
    ? 'Run it outside any other sandbox, or on Linux with bubblewrap.'
    : 'Install bubblewrap and allow unprivileged user namespaces; docs/sandbox.md shows how.';

export interface SandboxOptions {
  /** For work that starts no real agent and runs only the user's own code. */
  mayGoWithout?: boolean | undefined;
  isForStranger?: boolean | undefined;
}

/** A sandbox that has been proved, and what the user should know. */
export async function openSandbox(
  project: Project,
  options: SandboxOptions = {},
): Promise<{ sandbox: Sandbox; notes: string[] }> {
  const registries = new Registries(project);
  if (project.settings.sandbox === 'off') return { sandbox: NO_SANDBOX, notes: [] };
  const found = await confine(project, registries, options);
  if ('sandbox' in found) return { ...found, notes: registries.notes };
  if (!options.mayGoWithout) {
    throw new Refusal(
      `There is no sandbox, since ${found.reason}.`,
      `${SANDBOX_REMEDY}\nOr set sandbox: off, which gives agents and tests all of your user's rights.`,
    );
  }
  return {
    sandbox: NO_SANDBOX,
    notes: [`There is no sandbox, since ${found.reason}. The tests run with your user's rights.`],
  };
}

async function confine(
  project: Project,
  registries: Registries,
  { isForStranger = false }: SandboxOptions,
): Promise<{ sandbox: Sandbox } | { reason: string }> {
  const mechanism =
    process.platform === 'darwin' ? (await import('./seatbelt.ts')).seatbelt : findBubblewrap(project.env);
  if (!mechanism) return { reason: 'bubblewrap is not installed' };
  fs.mkdirSync(project.stateDir, { recursive: true, mode: 0o700 });
  const sandbox = new Confinement(mechanism, project, registries, isForStranger);
  let proof = await proveSandbox(sandbox, project);
  // Overlays need bubblewrap 0.11, Linux 5.11 and a file system that allows them.
  if (!proof.ok && sandbox.hasOverlays) {
    sandbox.hasOverlays = false;
    proof = await proveSandbox(sandbox, project);
  }
  return proof.ok ? { sandbox } : proof;
}
