import { RUN_JOURNAL } from './events.ts';
import { CAMPAIGN_JOURNAL } from './experiment-events.ts';
import type { Formats } from './overview.ts';

/** For readers that show events in full, and so check every field. */
export const JOURNALS: Formats = { issue: RUN_JOURNAL, optimize: CAMPAIGN_JOURNAL };
