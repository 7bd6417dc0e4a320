// One round in full, as plain text.
import { uniq } from 'es-toolkit';
import { section, short } from '../../support/text.ts';
import { describeResults, gatesIn } from '../../verify/result.ts';
import { describeFinding, findingsOf, formatScore } from '../../verify/score.ts';
import { describeGates } from '../../workspace/gate-result.ts';
import { isPushable, type Round, resultsOf } from '../state.ts';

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
    section('Evidence', evidenceOf(round)),
    section(`Score ${formatScore(decision?.score)}`, [scores.join(', ')]),
    section('Why it did not pass', decision?.reasons ?? []),
  ];
  return sections.filter(Boolean).join('\n');
}

/** What the program found out for itself, with the reviewer's reasons for each exception. */
export function evidenceOf(round: Round): string[] {
  const lines = isPushable(round) ? describeResults(resultsOf(round), round.verdicts.at(-1)) : [];
  // Format 1 kept the reason for a waiver only in the verdict.
  const waiver = round.evidence?.some(({ facts }) => facts.proof === 'waived') && round.verdicts.at(-1)?.proofWaived;
  return uniq([...lines, ...(waiver ? [`Reason for the waiver: ${waiver}`] : [])]);
}
