// Where a campaign stands, for a prompt. Every part has a limit, so it does not grow with the experiments.
import { takeRightWhile } from 'es-toolkit';
import { fenced } from '../support/markdown.ts';
import { clip, firstLine, oneLine } from '../support/text.ts';
import { type Campaign, segmentOf } from './campaign.ts';
import type { Assignment } from './events.ts';
import type { Experiment } from './state.ts';
import { describeSecondary, formatMetric } from './views/figures.ts';

const RECENT = 20;
const EARLIER_KEEPS = 10;
const LONGEST_GOAL = 20_000;

/** The values of config/prompts/campaign.md. */
export function briefing(campaign: Campaign, { iteration, kind }: Assignment, others: Assignment[] = []): object {
  const { objective, state, settings, workspace, rules } = campaign;
  const { baseline, best, experiments } = segmentOf(campaign);
  const earlierKeeps = experiments.slice(0, -RECENT).filter(({ status }) => status === 'keep');
  const shown = [...earlierKeeps.slice(-EARLIER_KEEPS), ...experiments.slice(-RECENT)];
  const last = experiments.at(-1);
  const sinceKeep = takeRightWhile(experiments, ({ status }) => status !== 'keep').length;
  const block = (text: string = ''): string => text && fenced(text);
  return {
    iteration,
    kind: kind ?? '',
    others: block(others.map(describeAssignment).join('\n')),
    compare: objective.compare ?? '',
    hasHoldout: objective.holdout !== undefined,
    hasHidden: (objective.hide ?? []).length > 0,
    program: rules.program,
    goal: clip(objective.goal, LONGEST_GOAL),
    harness: objective.harness,
    metric: baseline.metricName,
    direction: baseline.direction,
    baseline: formatMetric(baseline.measured.metric),
    best: formatMetric(best.measured.metric),
    secondary: oneLine(describeSecondary(best.measured)),
    constraints: objective.constraints.join(', '),
    scope: objective.scope.join(', '),
    offLimits: [...(baseline.harnessFiles ?? []).map(({ path }) => path), ...objective.offLimits].join(', '),
    gates: workspace.gateCommands,
    history: block(shown.map(describeExperiment).join('\n')),
    lastFailure: block(last?.reason.includes('\n') ? last.reason : undefined),
    hints: block(best.measured.hints.join('\n')),
    lastHints: block(last?.measured?.hints.filter((hint) => !best.measured.hints.includes(hint)).join('\n')),
    notes: block(state.notes),
    plateau: sinceKeep >= settings.optimize.plateau && sinceKeep,
  };
}

function describeAssignment({ iteration, agent, kind = 'any kind of idea' }: Assignment): string {
  return `${iteration}. ${agent}: ${kind}`;
}

function describeExperiment({ iteration, status, isThin, description, reason }: Experiment): string {
  return `${iteration}. ${status}${isThin ? ' (thin evidence)' : ''}: ${description}\n   ${firstLine(reason, 300)}`;
}
