import type { Evidence, GateResult } from '../judge/decision.ts';
import { findingsOf, formatScore } from '../judge/score.ts';
import { count, oneLine } from '../support/text.ts';
import type { Ending, RunEvent, TurnEvent } from './events.ts';

export const ENDINGS: Record<Ending['outcome'], string> = {
  merged: 'Merged',
  pr_open: 'Ready to merge',
  needs_human: 'Needs a person',
  aborted: 'Aborted',
  interrupted: 'Interrupted',
  refused: 'Not started',
};

const EXISTING_TESTS: Record<Evidence['existingTests'], string> = {
  untouched: 'untouched',
  accepted: 'changed, and the reviewer accepted every change',
  passed: "the base's versions pass on the new code",
  failed: 'deleted, or failing on the new code',
};

const PROOFS: Record<NonNullable<Evidence['proof']>, string> = {
  not_needed: 'not needed, as behavior does not change',
  waived: 'waived by the reviewer',
  unavailable: 'unavailable, as the tests live inside source files',
  base_red: 'the gates fail on the base and pass on the new code',
  held: "the change's tests fail on the base's code and pass on the new code",
  no_tests: 'none, as no test changes',
  failed: "none, as the change's tests also pass on the base's code",
};

/** One event in a sentence, for the terminal, log.md and `logs`. */
export function narrate(event: RunEvent): string {
  switch (event.type) {
    case 'opened':
      return `Issue ${event.issue.id}: ${oneLine(event.issue.title)} (${event.forge} forge, into ${event.baseBranch})`;
    case 'based':
      return `Working on base ${short(event.position.base)}`;
    case 'baselined':
      return `Gates on the base: ${event.cached ? 'passed before on this tree' : describeGates(event.gates)}`;
    case 'adopted':
      return oneLine(event.feedback.text.split('\n')[0] ?? '');
    case 'inherited':
      return 'Starting afresh, without the work of the earlier run';
    case 'implemented':
      return `Round ${event.round}: committed ${short(event.commit)}`;
    case 'gave_up':
      return `Round ${event.spent.round}: ${event.spent.agent} gave up`;
    case 'checked': {
      const { unchanged, violations, gates } = event.checkup;
      const result = violations.length > 0 ? count(violations.length, 'guard violation') : describeGates(gates);
      return `Round ${event.round}: ${unchanged ? 'nothing new to check' : result}`;
    }
    case 'reviewed':
      return `Round ${event.round}: ${count(findingsOf(event.verdict).length, 'finding')}. ${oneLine(event.verdict.summary, 200)}`;
    case 'tested':
      return `Round ${event.round}: ${describeEvidence(event.evidence).join(' ')}`;
    case 'decided': {
      const { outcome, score, reasons } = event.decision;
      const why = reasons[0] ? ` ${oneLine(reasons[0].split('\n')[0] ?? '', 200)}` : '';
      return `Round ${event.round}: ${outcome}${score === undefined ? '' : `, score ${formatScore(score)}`}.${why}`;
    }
    case 'sent_back':
      return `Sent back: ${oneLine(event.feedback.text.split('\n')[0] ?? '', 200)}`;
    case 'pushed':
      return `Pushed ${short(event.commit)}`;
    case 'pull_saved':
      if (event.number === 0) return `The change is on ${event.url}`;
      return `${event.draft ? 'Draft pull request' : 'Pull request'}: ${event.url}`;
    case 'merged':
      return `Merge commit ${short(event.commit)}`;
    case 'ended':
      return describeEnding(event);
    default:
      return narrateTurn(event);
  }
}

export function narrateTurn(event: TurnEvent): string {
  switch (event.type) {
    case 'turn_started':
      return `Round ${event.round}: ${event.agent} is the ${event.role}`;
    case 'attempt_failed':
      return `Round ${event.spent.round}: ${event.spent.agent} failed: ${oneLine(event.reason, 300)}`;
    case 'waiting':
      return `Waiting for ${oneLine(event.what)}`;
    case 'noted':
      return `Note: ${oneLine(event.text)}`;
  }
}

export function describeEnding({ outcome, note }: Ending): string {
  return `${ENDINGS[outcome]}: ${note}`;
}

export function describeGates(gates: GateResult[]): string {
  const words = { passed: 'passed', failed: 'failed', flaky: 'is flaky (it failed, then passed on the same tree)' };
  return gates.map(({ name, status }) => `${name} ${words[status]}`).join(', ');
}

export function describeEvidence({ existingTests, proof }: Evidence): string[] {
  return [`Existing tests: ${EXISTING_TESTS[existingTests]}.`, ...(proof ? [`Proof: ${PROOFS[proof]}.`] : [])];
}

export function short(commit: string): string {
  return commit.slice(0, 8);
}
