// The session that `verify` works in. It has a folder of logs but no journal, since there is nothing to resume.

import path from 'node:path';
import type { Project } from '../config/project.ts';
import type { Remote } from '../git/origin.ts';
import type { TurnEvent } from '../journal/events.ts';
import { createLogsDir, lockFile } from '../journal/layout.ts';
import type { Session, SessionOptions, Surroundings } from '../session/session.ts';
import { openSession } from '../session/session.ts';
import { waitForLock } from '../support/lock.ts';
import { removeTree } from '../support/remove.ts';
import { Workspace } from '../workspace/workspace.ts';

export interface VerifySession extends Session, AsyncDisposable {
  logDir: string;
}

export interface VerifyOptions extends SessionOptions {
  onEvent(event: TurnEvent): void;
}

/** Whatever fails on the base is put up with, whatever the settings say. */
export function tolerant(project: Project): Project {
  const { settings } = project;
  return {
    ...project,
    settings: { ...settings, allowRedBase: true, tests: { ...settings.tests, baseFailures: 'tolerate' } },
  };
}

/** A stranger's tests have the network, so they get none of the files and variables that the settings hand to ours. */
export function withoutSecrets(project: Project): Project {
  return { ...project, settings: { ...project.settings, copy: [], env: { pass: [] }, sandboxWritable: [] } };
}

export async function openVerifySession(
  options: VerifyOptions,
  surroundings: Surroundings,
  label: string,
  remote?: () => Promise<Remote>,
): Promise<VerifySession> {
  const { project, signal, onEvent } = options;
  const name = `verify-${label.replace(/[^\w-]+/g, '-').slice(0, 60)}`;
  const logDir = path.join(project.logsDir, name);
  createLogsDir(project.logsDir);
  const held = await waitForLock(lockFile(project.logsDir, name), signal);
  removeTree(logDir);
  await Workspace.remove(project, name);
  const recorder = { name, state: { spending: [] }, record: async (event: TurnEvent) => onEvent(event) };
  const close = (): Promise<void> => Workspace.remove(project, name).finally(() => held[Symbol.dispose]());
  return { ...(await openSession(options, surroundings, recorder, remote)), logDir, [Symbol.asyncDispose]: close };
}
