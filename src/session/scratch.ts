// A session with a folder of logs but no journal, for work that has nothing to resume.

import type { Remote } from '../git/origin.ts';
import type { TurnEvent } from '../journal/events.ts';
import { Workspace } from '../workspace/workspace.ts';
import { openSession, type Session, type SessionOptions, type Surroundings } from './session.ts';

export interface ScratchOptions extends SessionOptions {
  onEvent(event: TurnEvent): void;
}

/** Disposing of it removes its workspace. The caller holds the lock of this name. */
export async function openScratchSession(
  options: ScratchOptions,
  surroundings: Surroundings,
  name: string,
  remote?: () => Promise<Remote>,
): Promise<Session & AsyncDisposable> {
  const recorder = { name, state: { spending: [] }, record: async (event: TurnEvent) => options.onEvent(event) };
  const remove = (): Promise<void> => Workspace.remove(options.project, name);
  await remove();
  return { ...(await openSession(options, surroundings, recorder, remote)), [Symbol.asyncDispose]: remove };
}
