// Where things are under logsDir.
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { mask } from '../support/mask.ts';

export function runDir(logsDir: string, issueId: string): string {
  return path.join(logsDir, `issue-${issueId}`);
}

export function campaignDir(logsDir: string, name: string): string {
  return path.join(logsDir, `optimize-${name}`);
}

export function experimentDir(archiveDir: string, iteration: number): string {
  return path.join(archiveDir, `experiment-${iteration}`);
}

export function journalFile(archiveDir: string): string {
  return path.join(archiveDir, 'events.jsonl');
}

/** The issue as the agents last read it. */
export function issueFile(archiveDir: string): string {
  return path.join(archiveDir, 'issue.md');
}

export function roundDir(archiveDir: string, round: number): string {
  return path.join(archiveDir, `round-${round}`);
}

export function lockFile(logsDir: string, name: string): string {
  return path.join(logsDir, '.locks', name);
}

export function createLogsDir(logsDir: string): void {
  fs.mkdirSync(logsDir, { recursive: true });
  const ignoreFile = path.join(logsDir, '.gitignore');
  // A full disk leaves it empty.
  if (!fs.statSync(ignoreFile, { throwIfNoEntry: false })?.size) fs.writeFileSync(ignoreFile, '*\n');
}

/** Writes a file of the archive, masked. */
export function saveRecord(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, mask(text));
}

/** Moves an archive aside as `<name>.1`, `<name>.2` and so on. */
export function shelve(archiveDir: string): void {
  if (!fs.existsSync(archiveDir)) return;
  let number = 1;
  while (fs.existsSync(`${archiveDir}.${number}`)) number += 1;
  fs.renameSync(archiveDir, `${archiveDir}.${number}`);
}

/** Masks a folder's files again, after a guard found a secret that nobody knew of when they were written. */
export async function maskAgain(dir: string): Promise<void> {
  if (!fs.existsSync(dir)) return;
  for (const entry of fs.readdirSync(dir, { withFileTypes: true }).filter((found) => found.isFile())) {
    const file = path.join(dir, entry.name);
    const masked = async function* (): AsyncGenerator<string> {
      for await (const line of readline.createInterface(fs.createReadStream(file))) yield `${mask(line)}\n`;
    };
    await pipeline(masked, fs.createWriteStream(`${file}.new`));
    fs.renameSync(`${file}.new`, file);
  }
}
