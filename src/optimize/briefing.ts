// Where a campaign stands, for a prompt. Every part has a limit, so it does not grow with the experiments.
import { takeRightWhile } from 'es-toolkit';
import { describeSecondary } from '../archive/experiment-results.ts';
import { type Experiment, formatMetric } from '../archive/experiments.ts';
import { GATES } from '../config/detect.ts';
import { fenced } from '../support/markdown.ts';
import { clip, oneLine } from '../support/text.ts';
import { type Lab, segmentOf } from './lab.ts';

const RECENT = 20;
const EARLIER_KEEPS = 10;
const LONGEST_GOAL = 20_000;

/** The values of config/prompts/campaign.md. */
export function briefing(lab: Lab): object {
  const { plan, campaign, settings, workspace, rules } = lab;
  const { baseline, best, experiments } = segmentOf(lab);
  const earlierKeeps = experiments.slice(0, -RECENT).filter(({ status }) => status === 'keep');
  const shown = [...earlierKeeps.slice(-EARLIER_KEEPS), ...experiments.slice(-RECENT)];
  const last = experiments.at(-1);
  const sinceKeep = takeRightWhile(experiments, ({ status }) => status !== 'keep').length;
  const block = (text: string | undefined): string | undefined => text && fenced(text);
  return {
    iteration: campaign.iterations + 1,
    program: rules.program,
    goal: clip(plan.goal, LONGEST_GOAL),
    harness: plan.harness,
    metric: baseline.metricName,
    direction: baseline.direction,
    baseline: formatMetric(baseline.measured.metric),
    best: formatMetric(best.measured.metric),
    secondary: oneLine(describeSecondary(best.measured)),
    constraints: plan.constraints.join(', '),
    scope: plan.scope.join(', '),
    offLimits: [...(baseline.harnessFiles ?? []).map(({ path }) => path), ...plan.offLimits].join(', '),
    gates: GATES.flatMap((gate) => workspace.commands[gate] || []),
    history: block(shown.map(describeExperiment).join('\n')),
    lastFailure: block(last?.reason.includes('\n') ? last.reason : undefined),
    hints: block(best.measured.hints.join('\n')),
    lastHints: block(last?.measured?.hints.filter((hint) => !best.measured.hints.includes(hint)).join('\n')),
    notes: block(campaign.notes),
    plateau: sinceKeep >= settings.optimize.plateau && sinceKeep,
  };
}

function describeExperiment({ iteration, status, description, reason }: Experiment): string {
  return `${iteration}. ${status}: ${description}\n   ${oneLine(reason.split('\n')[0] ?? '', 300)}`;
}
