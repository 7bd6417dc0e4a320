// A lock that is given out in the order of asking, and whose holder shows that it is alive.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from 'es-toolkit';
import { timeAwake, waitAwake } from './clock.ts';
import { lock } from './lock.ts';

const PAUSE = 50;
const HEARTBEAT = 1000;
/** Whoever has been silent for this long was killed or stopped, and is passed over. */
const SILENCE = 10_000;

export interface Waiter {
  /** Shown to those who wait. */
  name: string;
  /** How long the holder may be silent, and how long the wait may last at all. */
  patience: number;
  limit: number;
  signal: AbortSignal;
  onWait(holder: string): Promise<void>;
}

export type Waited = { held: Disposable; hasWaited: boolean } | { held: undefined; holder: string };

export async function waitInLine(file: string, { name, patience, limit, signal, onWait }: Waiter): Promise<Waited> {
  const line = `${file}.line`;
  fs.mkdirSync(line, { recursive: true });
  const ticket = `${process.hrtime.bigint().toString().padStart(24, '0')}-${randomUUID()}`;
  using _ = keepFresh(path.join(line, ticket), name);
  const started = timeAwake();
  let sign = { changedAt: 0, seenAt: started };
  let told: string | undefined;
  for (;;) {
    const held = isFirst(line, ticket) ? lock(file) : undefined;
    if (held) return { held: holding(held, file, name), hasWaited: told !== undefined };
    const holder = attempt(() => fs.readFileSync(holderFile(file), 'utf8'))[1] || told || 'another run';
    const changedAt = changeTime(holderFile(file));
    const now = timeAwake();
    if (changedAt !== sign.changedAt) sign = { changedAt, seenAt: now };
    if (now - started > limit || now - sign.seenAt > patience) return { held: undefined, holder };
    if (holder !== told) await onWait(holder);
    told = holder;
    await waitAwake(PAUSE, { signal });
  }
}

function isFirst(line: string, ticket: string): boolean {
  const ahead = fs.readdirSync(line).filter((other) => other < ticket);
  const silent = ahead.filter((other) => Math.abs(Date.now() - changeTime(path.join(line, other))) > SILENCE);
  for (const other of silent) fs.rmSync(path.join(line, other), { force: true });
  return silent.length === ahead.length;
}

function holding(held: Disposable, file: string, name: string): Disposable {
  const sign = keepFresh(holderFile(file), name);
  return {
    [Symbol.dispose]() {
      sign[Symbol.dispose]();
      held[Symbol.dispose]();
    },
  };
}

/** A full disk costs the sign of life and the place in the line, but not the lock. */
function keepFresh(file: string, text: string): Disposable {
  const write = (): unknown => attempt(() => fs.writeFileSync(file, text));
  write();
  const timer = setInterval(write, HEARTBEAT).unref();
  return {
    [Symbol.dispose]() {
      clearInterval(timer);
      fs.rmSync(file, { force: true });
    },
  };
}

function holderFile(file: string): string {
  return `${file}.holder`;
}

function changeTime(file: string): number {
  return fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
