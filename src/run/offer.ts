// What a hand-off leaves for a maintainer to accept.
import { pick } from 'es-toolkit';
import { approves } from '../judge/decision.ts';
import { resultsOf } from '../judge/dossier.ts';
import { isBarred, openDoubts, refusalIn } from '../judge/result.ts';
import { firstLine, someOf } from '../support/text.ts';
import type { Offer } from './events.ts';
import type { Run } from './run.ts';
import type { Round } from './state.ts';

const MOST_LISTED = 30;

export function offerOf(run: Run, round: Round, approvals: string[]): Offer {
  return {
    ...pick(round, ['base', 'commit', 'implementer', 'reviewer', 'reply', 'title', 'acceptances']),
    verdicts: round.isOutdated ? [] : round.verdicts,
    doubts: openDoubts(resultsOf(round)).map(({ text, covers }) => ({ text, covers })),
    obstacle: obstacleIn(run, round),
    isUntried: isBarred(round.screening ?? []) || undefined,
    earlierApprovals: approvals,
  };
}

function obstacleIn({ settings }: Run, round: Round): string | undefined {
  const results = resultsOf(round);
  const refusal = refusalIn(results);
  if (isBarred(results)) return undefined;
  if (refusal) return firstLine(refusal.reasons[0] ?? refusal.summary);
  if (!round.decision) return 'Its review is not finished.';
  if (!approves(round.verdicts.at(-1), settings)) return "The reviewer's findings are against it.";
  return openDoubts(results).length === 0 ? 'It has no open doubts.' : undefined;
}

export function isAcceptable(offer: Offer | undefined): offer is Offer {
  return offer !== undefined && offer.obstacle === undefined;
}

export function describeOffer({ forge }: Run, { doubts, obstacle, isUntried }: Offer): string[] {
  if (doubts.length === 0) return [];
  const [state, sequel] = isUntried
    ? ['It is not installed, tested or reviewed until these doubts are accepted.', 'the run goes on']
    : ['The reviewer approves, and only these doubts are open.', 'it then merges'];
  const approval = forge.hasPulls ? ` An approving review of this commit accepts them, and ${sequel}.` : '';
  return [
    obstacle ? 'It has these open doubts too:' : state + approval,
    ...someOf(
      doubts.map(({ text }) => text),
      MOST_LISTED,
    ).map((text) => `- ${text}`),
  ];
}
