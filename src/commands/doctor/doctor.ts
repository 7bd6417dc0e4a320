import type { DownloadWatcher } from '../../agents/download.ts';
import { count } from '../../support/text.ts';
import { EXIT_CODES, type Flags, interruption } from '../context.ts';
import { Progress } from '../progress.ts';
import { print, printJson } from '../terminal.ts';
import { type Diagnosis, examine } from './examine.ts';

const MARKS: Record<Diagnosis['status'], string> = { ok: 'ok', warning: 'warn', failed: 'FAIL', skipped: 'skip' };
const INDENT = 16;

export async function doctor(flags: Flags): Promise<number> {
  const signal = interruption();
  const checks: Diagnosis[] = [];
  let progress: Progress | undefined;
  const watcher: DownloadWatcher = {
    signal,
    onWait(what) {
      progress = new Progress({ json: true });
      progress.line(`Waiting for ${what}`);
      progress.show('downloading', '');
    },
    onActivity: (size) => progress?.toolCall(size),
  };
  await examine(flags, watcher, (diagnosis) => {
    progress?.[Symbol.dispose]();
    if (signal.aborted) return;
    checks.push(diagnosis);
    if (!flags.json) print(describe(diagnosis));
  }).catch((error) => (signal.aborted ? undefined : Promise.reject(error)));
  if (signal.aborted) return EXIT_CODES.interrupted;
  const failed = checks.filter(({ status }) => status === 'failed').length;
  if (flags.json) printJson({ ok: failed === 0, checks });
  else if (failed > 0) print(`\n${count(failed, 'check')} failed.`);
  else print('\nReady. No model was called, so a revoked key or a spent quota shows only in a run.');
  return failed === 0 ? 0 : 1;
}

function describe({ name, status, detail, fix }: Diagnosis): string {
  const text = fix ? `${detail}\nFix: ${fix}` : detail;
  return `${`${MARKS[status].padEnd(5)} ${name} `.padEnd(INDENT)}${text.replace(/\n(?=.)/g, `\n${' '.repeat(INDENT)}`)}`;
}
