import { quote } from 'shell-quote';
import { ISSUES_DIR } from '../../forge/local/issues.ts';
import type { Target } from '../target.ts';

/** What a person types to start this run again. */
export function commandFor({ id, file }: Target): string {
  const [, campaign] = /^optimize-(.+)-[\da-f]{8}$/.exec(id) ?? [];
  if (campaign) return quote(['autoresearch', 'optimize', '--name', campaign, '--submit']);
  const isKnownByNumber = /^\d+$/.test(id) && (!file || file.includes(ISSUES_DIR));
  return quote(['autoresearch', isKnownByNumber ? id : (file ?? id)]);
}
