// What to optimize: the flags of this start, then those of earlier starts, then the settings.
import fs from 'node:fs';
import { kebabCase, maxBy, pick, pickBy } from 'es-toolkit';
import type { Project } from '../config/project.ts';
import type { Layer } from '../config/settings.ts';
import { campaignDir } from '../journal/layout.ts';
import { Refusal } from '../support/errors.ts';
import { type Objective, objectiveSchema, type SavedFlags } from './events.ts';
import { findHarness } from './harness.ts';
import { readStarts } from './journal.ts';
import { parseConstraint } from './metric/constraints.ts';

const SETTINGS = objectiveSchema.omit({ goal: true }).keyof().options;
const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,59}$/u;
const LONGEST_SLUG = 40;

/** As typed. The settings' schema checks them, through `layersOf`. */
export type CampaignFlags = { goal?: string | undefined; name?: string | undefined } & {
  [Key in (typeof SETTINGS)[number]]?: unknown;
};

export function layersOf(flags: CampaignFlags): Layer[] {
  return SETTINGS.map((key) => ({
    source: key === 'constraints' ? '--constraint' : `--${kebabCase(key)}`,
    values: { optimize: { [key]: flags[key] } },
  }));
}

/** Without a name, a goal finds its own campaign and no goal finds the latest. */
export function chooseName({ logsDir }: Project, { name, goal }: CampaignFlags): string {
  if (name !== undefined && !NAME.test(name))
    throw new Refusal(
      `"${name}" cannot name a branch and a folder.`,
      'Use up to 60 letters, digits, - and _ in --name.',
    );
  if (name) return name;
  const names = (fs.existsSync(logsDir) ? fs.readdirSync(logsDir) : []).map((dir) => /^optimize-(.*)/.exec(dir)?.[1]);
  const campaigns = names
    .flatMap((known) => (known && NAME.test(known) ? { ...readStarts(campaignDir(logsDir, known)), known } : []))
    // Events without a start are those of a damaged campaign, which must not be passed over for an older one.
    .filter(({ given, opened, updatedAt }) => (opened ? given.length > 0 : updatedAt))
    .filter(({ opened }) => !goal || opened?.plan.goal === goal);
  const latest = maxBy(campaigns, ({ updatedAt = '' }) => Date.parse(updatedAt));
  const words = goal?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['metric'];
  return latest?.known ?? [...words.join('-')].slice(0, LONGEST_SLUG).join('').replace(/-$/, '');
}

/** `project` must have been opened with the layers of these flags. */
export function chooseObjective(
  { root, settings }: Project,
  flags: CampaignFlags,
  earlier: SavedFlags | undefined,
): { objective: Objective; given: SavedFlags } {
  const typed = pickBy(settings.optimize, (_, key) => flags[key as keyof CampaignFlags] !== undefined);
  const given: SavedFlags = { ...earlier, ...typed, ...(flags.goal ? { goal: flags.goal } : {}) };
  const wanted = { time: settings.budget.time, ...settings.optimize, ...given };
  const { harness = findHarness(root), metric, direction, scope, constraints } = wanted;
  if (scope.length === 0 || !direction) {
    const missing = [
      scope.length === 0 ? 'A scope is required: the harness calls other files, and agents must not change those.' : [],
      direction ? [] : 'A direction is required: is a lower or a higher metric better?',
    ];
    throw new Refusal(
      missing.flat().join('\n'),
      `For example: autoresearch optimize "Speed up parsing" --direction lower --scope 'src/**'`,
    );
  }
  for (const text of constraints) parseConstraint(text);
  const goal = given.goal ?? `Make ${metric ?? 'the metric'} ${direction}.`;
  return { given, objective: { ...pick(wanted, SETTINGS), goal, harness, direction } };
}
