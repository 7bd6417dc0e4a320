import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { Journal, type JournalKind, type Listener } from '../journal/journal.ts';
import { campaignDir, journalFile } from '../journal/layout.ts';
import { readJournal } from '../journal/lines.ts';
import { Refusal } from '../support/errors.ts';
import { type CampaignEvent, campaignEventSchema } from './events.ts';
import { migrate } from './migration.ts';
import { applyToCampaign, type CampaignState, foldCampaign } from './state.ts';

export type CampaignJournal = Journal<CampaignEvent, CampaignState>;
export type CampaignListener = Listener<CampaignEvent, CampaignState>;

export const CAMPAIGN_JOURNAL: JournalKind<CampaignEvent, CampaignState> = {
  version: 2,
  migrate,
  schema: campaignEventSchema,
  fold: foldCampaign,
  apply: applyToCampaign,
  async saveViews({ dir, state }, event) {
    const addsRow = !event || event.type === 'baselined' || event.type === 'judged';
    if (!addsRow || state.segments.length === 0) return;
    const { syncExperiments } = await import('./views/results.ts');
    syncExperiments(path.join(dir, 'results.tsv'), state);
  },
};

export function lockCampaign(logsDir: string, name: string, listener?: CampaignListener): CampaignJournal {
  const busy = new Refusal(`The campaign ${name} is already running.`, 'Wait for it, or choose another --name.');
  return new Journal(CAMPAIGN_JOURNAL, campaignDir(logsDir, name), busy, listener);
}

export function readCampaign(archiveDir: string): CampaignState {
  return foldCampaign(readJournal(journalFile(archiveDir), CAMPAIGN_JOURNAL));
}

/** How a campaign was started, from the lines that can be read. So a damaged one can be told apart, and restarted. */
export function readStarts(archiveDir: string): Pick<CampaignState, 'opened' | 'given' | 'updatedAt'> {
  const [, text] = attempt(() => fs.readFileSync(journalFile(archiveDir), 'utf8'));
  const state = foldCampaign([]);
  for (const line of (text ?? '').split('\n')) {
    attempt(() => {
      const data = JSON.parse(line);
      if (typeof data.at === 'string') state.updatedAt = data.at;
      if (data.type === 'opened' || data.type === 'ended')
        applyToCampaign(state, { ...campaignEventSchema.parse(data), at: data.at });
    });
  }
  return state;
}
