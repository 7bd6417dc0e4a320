import fs from 'node:fs';
import { explain, Fault } from './errors.ts';

/** Takes an error, or what a command printed. */
export function isDiskFull(failure: unknown): boolean {
  return /ENOSPC|EDQUOT|No space left on device|Disk quota exceeded|Out of diskspace/i.test(explain(failure));
}

export function diskFull(cause: string): Fault {
  return new Fault(cause, 'Free some space and run the same command again; the work so far is kept.');
}

/** Appends all of the text, or none of it. */
export function appendWhole(file: string, text: string): void {
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  try {
    fs.appendFileSync(file, text, { flush: true });
  } catch (error) {
    if (fs.existsSync(file)) fs.truncateSync(file, size);
    throw error;
  }
}

/** Leaves the new text, or the old file. */
export function replaceWhole(file: string, text: string): void {
  const unfinished = `${file}.new`;
  try {
    fs.writeFileSync(unfinished, text, { flush: true });
    fs.renameSync(unfinished, file);
  } finally {
    fs.rmSync(unfinished, { force: true });
  }
}
