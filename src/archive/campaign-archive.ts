import path from 'node:path';
import { Refusal } from '../support/errors.ts';
import { lock } from '../support/lock.ts';
import { CAMPAIGN_JOURNAL, type CampaignEvent } from './experiment-events.ts';
import { renderExperiments } from './experiment-results.ts';
import { applyToCampaign, type Campaign, campaignDir, foldCampaign } from './experiments.ts';
import { appendEvent, mendJournal, readJournal } from './journal.ts';
import { createLogsDir, journalFile, lockFile, saveRecord, shelve } from './layout.ts';

export type CampaignListener = (event: CampaignEvent, campaign: Campaign) => void;

export function readCampaign(archiveDir: string): Campaign {
  return foldCampaign(readJournal(journalFile(archiveDir), CAMPAIGN_JOURNAL));
}

/** One campaign's journal, open for writing, with its state and its results.tsv. */
export class CampaignArchive implements Disposable {
  readonly name: string;
  readonly dir: string;
  campaign: Campaign = foldCampaign([]);
  /** Whether this start has recorded anything. */
  isOpened = false;
  private readonly said = new Set<string>();
  private readonly held: Disposable;
  private readonly listener: CampaignListener | undefined;

  constructor(logsDir: string, name: string, listener?: CampaignListener) {
    createLogsDir(logsDir);
    this.name = name;
    this.dir = campaignDir(logsDir, name);
    this.listener = listener;
    const held = lock(lockFile(logsDir, path.basename(this.dir)));
    if (!held) throw new Refusal(`The campaign ${name} is already running.`, 'Wait for it, or choose another --name.');
    this.held = held;
  }

  load(): void {
    mendJournal(journalFile(this.dir));
    this.campaign = readCampaign(this.dir);
    this.saveResults();
  }

  /** Keeps the old archive beside the new one. */
  restart(): void {
    shelve(this.dir);
    this.campaign = foldCampaign([]);
  }

  async record(event: CampaignEvent): Promise<void> {
    if (event.type === 'noted' && this.said.has(event.text)) return;
    if (event.type === 'noted') this.said.add(event.text);
    const recorded = appendEvent(journalFile(this.dir), CAMPAIGN_JOURNAL, event);
    this.isOpened = true;
    applyToCampaign(this.campaign, recorded);
    if (event.type === 'baselined' || event.type === 'judged') this.saveResults();
    this.listener?.(recorded, this.campaign);
  }

  experimentDir(iteration: number): string {
    return path.join(this.dir, `experiment-${iteration}`);
  }

  [Symbol.dispose](): void {
    this.held[Symbol.dispose]();
  }

  /** Written whole from the journal, so a crash can neither lose a row nor double one. */
  private saveResults(): void {
    if (this.campaign.segments.length > 0)
      saveRecord(path.join(this.dir, 'results.tsv'), renderExperiments(this.campaign));
  }
}
