// One round in full, as plain text.
import { describeFinding, findingsOf, formatScore } from '../judge/score.ts';
import type { Round } from './state.ts';
import { describeEvidence, describeGates, short } from './story.ts';

export function tellRound(round: Round): string {
  const { number, implementer, reviewer, commit, reply, checkup, verdicts, decision } = round;
  const verdict = verdicts.at(-1);
  const findings = verdict ? findingsOf(verdict).map(describeFinding) : [];
  const scores = Object.entries(decision?.scores ?? {}).map(([name, score]) => `${name} ${formatScore(score)}`);
  const sections = [
    `Round ${number}: ${decision?.outcome ?? 'not decided yet'}, commit ${short(commit)}\n`,
    section(`${implementer} said`, [reply]),
    section('Gates', checkup?.gates.map((gate) => `${describeGates([gate])}: ${gate.command}`) ?? []),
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
export function evidenceOf({ evidence, verdicts }: Round): string[] {
  if (!evidence) return [];
  const waiver = evidence.proof === 'waived' ? [`Reason for the waiver: ${verdicts.at(-1)?.proofWaived}`] : [];
  const accepted = evidence.accepted.map(({ file, reason }) => `Accepted test change, ${file}: ${reason}`);
  return [...describeEvidence(evidence), ...waiver, ...accepted];
}

/** Borrowed text is indented, so that none of it can pass for a heading. */
export function section(heading: string, items: string[]): string {
  const body = items.join('\n').trim();
  return body && `${heading}\n${body.replace(/^/gm, '  ')}\n`;
}
