import prettyMs from 'pretty-ms';
import { type Entry, isLive, shortNameOf } from '../report/catalog.ts';
import { describeCondition, readArchive } from '../report/overview.ts';
import { requestStop } from '../session/stop.ts';
import { Fault } from '../support/errors.ts';
import { chooseArchive } from './choose-archive.ts';
import { type Flags, projectFrom } from './context.ts';
import { print, printJson } from './terminal.ts';

const PATIENCE = 60_000;

export async function stop(issue: string, flags: Flags): Promise<number> {
  const entry = chooseArchive(issue, projectFrom(flags));
  const label = shortNameOf(entry);
  const askedAt = new Date().toISOString();
  const wasLive = isLive(entry);
  if (wasLive) await interrupt(entry);

  const { overview } = readArchive(entry);
  const { state, updatedAt = '' } = overview;
  // A run that is stopped before its first event leaves its journal as it was.
  const stopped = wasLive && (state === 'interrupted' || updatedAt < askedAt);
  if (flags.json) printJson({ run: label, stopped, state });
  else if (stopped) print(`Stopped ${label}. Its work is kept.\n${whatNext(entry)}`);
  else
    print(
      `${label} ${wasLive ? 'ended by itself first' : 'is not running'}. Its state: ${describeCondition(overview)}.`,
    );
  return 0;
}

async function interrupt(entry: Entry): Promise<void> {
  const deadline = AbortSignal.timeout(PATIENCE);
  await requestStop(entry, deadline).catch((error) => {
    if (!deadline.aborted) throw error;
    throw new Fault(
      `${shortNameOf(entry)} has not ended after ${prettyMs(PATIENCE)}. Its process may be suspended, or waiting for git.`,
      'Run this command again, or press Ctrl-C where it runs.',
    );
  });
}

function whatNext(entry: Entry): string {
  return `The command that started it carries on, and \`autoresearch clean ${shortNameOf(entry)}\` gives it up.`;
}
