// What is under logsDir, for those who only read it.
import fs from 'node:fs';
import path from 'node:path';
import { journalFile, lockFile } from '../journal/layout.ts';
import { isLocked } from '../support/lock.ts';

const ARCHIVE_NAME = /^(issue|optimize)-([^/]+?)(\.\d+)?$/;

/** The folder of one run or one campaign. */
export interface Entry {
  /** Such as `issue-21`, `issue-21.1` or `optimize-startup`. */
  name: string;
  kind: 'issue' | 'optimize';
  /** The id, or the campaign's name. */
  id: string;
  /** `--restart` moved it aside. */
  shelved: boolean;
  dir: string;
}

export function listArchives(logsDir: string): Entry[] {
  const names = fs.existsSync(logsDir) ? fs.readdirSync(logsDir) : [];
  return names.flatMap((name) => entryOf(logsDir, name) ?? []).filter(({ dir }) => fs.existsSync(journalFile(dir)));
}

export function entryOf(logsDir: string, name: string): Entry | undefined {
  const [, kind, id, shelf] = ARCHIVE_NAME.exec(name) ?? [];
  if (!id) return undefined;
  return { name, kind: kind as Entry['kind'], id, shelved: shelf !== undefined, dir: path.join(logsDir, name) };
}

/** What people call it: `21`, `21.1` or `optimize-startup`. */
export function shortNameOf({ name }: Pick<Entry, 'name'>): string {
  return name.replace(/^issue-/, '');
}

/** Whether a process is working on it now. */
export function isLive({ dir, name, shelved }: Entry): boolean {
  return !shelved && isLocked(lockFile(path.dirname(dir), name));
}

/** The prompts, transcripts, logs and diff under a round's folder, by relative path, in the order they were made. */
export function filesIn(dir: string): string[] {
  const entries = fs.existsSync(dir) ? fs.readdirSync(dir, { recursive: true, withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.new'))
    .map((entry) => path.relative(dir, path.join(entry.parentPath, entry.name)))
    .sort((a, b) => stepOf(a) - stepOf(b) || a.localeCompare(b, 'en', { numeric: true }));
}

function stepOf(file: string): number {
  const steps = [/^(?:implementer|optimizer)-/, /\.diff$/, /^(?:again\/)?[^/]+\.log$/, /^reviewer-/, /^verdict/, /./];
  return steps.findIndex((step) => step.test(file));
}

/** A file's text. Of a long one, only the start and the end are read, and a line between them says so. */
export function readExcerpt(file: string, limit: number): string {
  const { size } = fs.statSync(file);
  if (size <= limit) return fs.readFileSync(file, 'utf8');
  const half = Math.floor(limit / 2);
  const descriptor = fs.openSync(file, 'r');
  const [start, end] = [0, size - half].map((position) => {
    const buffer = Buffer.alloc(half);
    return buffer.toString('utf8', 0, fs.readSync(descriptor, buffer, 0, half, position));
  });
  fs.closeSync(descriptor);
  return `${start}\n[… ${size - 2 * half} bytes cut; the archive has the whole file …]\n${end}`;
}
