// Each kind's and each agent's record, as the rows of a table.
import { type CampaignState, experimentsOf } from '../state.ts';
import { type Trait, talliesOf } from '../strategy.ts';

export const TRAITS: [Trait, heading: string][] = [
  ['kind', 'Kind of idea'],
  ['agent', 'Agent'],
];

export const TALLY_COLUMNS: string[] = ['Tried', 'Kept', 'Share kept'];

export function tallyRows(campaign: CampaignState, trait: Trait): string[][] {
  return talliesOf(experimentsOf(campaign), trait).map(({ name, tried, kept }) => [
    name,
    String(tried),
    String(kept),
    `${Math.round((100 * kept) / tried)}%`,
  ]);
}
