// A session with a folder of logs but no journal, for work that has nothing to resume.

import type { Remote } from '../git/origin.ts';
import type { TurnEvent } from '../journal/events.ts';
import { Workspace } from '../workspace/workspace.ts';
import { openSession, type Session, type SessionOptions, type Surroundings } from './session.ts';

export interface ScratchOptions extends SessionOptions {
  onEvent(event: TurnEvent): void;
}

/** The workspace lasts as long as `work`. The caller holds the lock of this name. */
export async function inScratchSession<Result>(
  options: ScratchOptions,
  surroundings: Surroundings,
  { name, remote }: { name: string; remote(): Promise<Remote> },
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const recorder = { name, state: { spending: [] }, record: async (event: TurnEvent) => options.onEvent(event) };
  await Workspace.remove(options.project, name);
  try {
    return await work(await openSession(options, surroundings, recorder, remote));
  } finally {
    await Workspace.remove(options.project, name);
  }
}
