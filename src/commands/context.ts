// What every command starts from: its flags, the project and a signal for Ctrl-C.
import { setMaxListeners } from 'node:events';
import { isatty } from 'node:tty';
import { openProject, type Project } from '../config/project.ts';
import type { Layer } from '../config/settings.ts';
import type { Ending } from '../run/events.ts';

export interface Flags {
  project?: string;
  agents?: string;
  threshold?: string;
  base?: string;
  json?: boolean;
}

export const EXIT_CODES: Record<Ending['outcome'], number> = {
  merged: 0,
  pr_open: 0,
  aborted: 1,
  refused: 2,
  needs_human: 3,
  dismissed: 3,
  interrupted: 130,
};

export function projectFrom(flags: Flags, more: Layer[] = []): Project {
  return openProject(flags.project ?? '.', process.env, [
    { source: '--agents', values: { rotation: flags.agents } },
    { source: '--threshold', values: { threshold: flags.threshold } },
    { source: '--base', values: { base: flags.base } },
    ...more,
  ]);
}

/** Aborts on Ctrl-C, SIGTERM or a closed terminal, and leaves it to the command to end its processes and its journal. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => controller.abort());
  // Node undoes nohup's request to ignore the signal. What is left of it is that nothing is written to the terminal.
  const isWatched = isatty(1) || isatty(2);
  process.on('SIGHUP', () => isWatched && controller.abort());
  return controller.signal;
}
