import { gatesIn } from '../../judge/result.ts';
import { describeFinding, findingsOf, formatScore } from '../../judge/score.ts';
import { type SummaryGroup, summarize, summaryAsText } from '../../judge/summary.ts';
import { describeGates } from '../../project/gate-result.ts';
import { section, short } from '../../support/text.ts';
import { isPushable, type Round } from '../state.ts';

export function tellRound(round: Round): string {
  const { number, implementer, reviewer, commit, reply, screening, verdicts, decision } = round;
  const verdict = verdicts.at(-1);
  const findings = verdict ? findingsOf(verdict).map(describeFinding) : [];
  const scores = Object.entries(decision?.scores ?? {}).map(([name, score]) => `${name} ${formatScore(score)}`);
  const gates = gatesIn(screening).map((gate) => `${describeGates([gate])}: ${gate.command}`);
  const sections = [
    `Round ${number}: ${decision?.outcome ?? 'not decided yet'}, commit ${short(commit)}\n`,
    section(`${implementer} said`, [reply]),
    section('Gates', gates),
    section(`${reviewer} reviewed`, [verdict?.summary ?? '']),
    section('Requirements', verdict?.requirements.map(({ text, met }) => `${met ? 'met' : 'not met'}: ${text}`) ?? []),
    section('Findings', findings),
    summaryAsText(summaryOf(round)),
    section(`Score ${formatScore(decision?.score)}`, [scores.join(', ')]),
    section('Why it did not pass', decision?.reasons ?? []),
  ];
  return sections.filter(Boolean).join('\n');
}

/** A round that the guards stopped has nothing to show but their reasons. */
export function summaryOf(round: Round): SummaryGroup[] {
  return isPushable(round) ? summarize(round) : [];
}
