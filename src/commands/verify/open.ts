// The session that `verify` works in, and the settings that it has there.

import path from 'node:path';
import type { Project } from '../../config/project.ts';
import type { Remote } from '../../git/origin.ts';
import { createLogsDir, lockFile } from '../../journal/layout.ts';
import { openScratchSession, type ScratchOptions } from '../../session/scratch.ts';
import type { Session, Surroundings } from '../../session/session.ts';
import { waitForLock } from '../../support/lock.ts';
import { removeTree } from '../../support/remove.ts';

export interface VerifySession extends Session, AsyncDisposable {
  logDir: string;
}

/** Whatever fails on the base is put up with, whatever the settings say. */
export function tolerant(project: Project): Project {
  const { settings } = project;
  return {
    ...project,
    settings: { ...settings, allowRedBase: true, tests: { ...settings.tests, baseFailures: 'tolerate' } },
  };
}

/** A stranger's tests get none of the files, variables and hosts that the settings open for ours. */
export function withoutSecrets(project: Project): Project {
  const closed = { copy: [], env: { pass: [] }, sandboxReadable: [], sandboxWritable: [], network: { allow: [] } };
  return { ...project, settings: { ...project.settings, ...closed } };
}

export async function openVerifySession(
  options: ScratchOptions,
  surroundings: Surroundings,
  label: string,
  remote?: () => Promise<Remote>,
): Promise<VerifySession> {
  const { project, signal } = options;
  const name = `verify-${label.replace(/[^\w-]+/g, '-').slice(0, 60)}`;
  const logDir = path.join(project.logsDir, name);
  createLogsDir(project.logsDir);
  const held = await waitForLock(lockFile(project.logsDir, name), signal);
  removeTree(logDir);
  const session = await openScratchSession(options, surroundings, name, remote);
  async function close(): Promise<void> {
    using _ = held;
    await session[Symbol.asyncDispose]();
  }
  return { ...session, logDir, [Symbol.asyncDispose]: close };
}
