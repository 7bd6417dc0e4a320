// Node gives a child sockets for its output, and on those `echo > /dev/stderr` fails. These are real pipes.
// Nothing here waits for the end of the file: on macOS, kqueue reports none for a FIFO.

import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { attempt, range } from 'es-toolkit';
import { execa } from 'execa';

/** A longer line is passed on in pieces, so memory stays bounded. */
export const LONGEST_LINE: number = 8_000_000;
/** The most that Linux lets a pipe hold. */
const CAPACITY = 1 << 20;

/** Every read is dealt with before the next, so all pipes can share this. */
const buffer = Buffer.allocUnsafe(CAPACITY);

type Reader = (lines: string) => void;

interface Ends {
  read: number;
  write: number;
}

/** Making them takes a process, so several are made at once. */
const AT_ONCE = 16;
const spare: Ends[] = [];

/** One pipe for each reader, which is given whole lines, one or many at a time. */
export async function openPipes(...readers: Reader[]): Promise<Pipe[]> {
  while (spare.length < readers.length) await makeMore();
  return readers.map((reader) => new Pipe(spare.pop() as Ends, reader));
}

async function makeMore(): Promise<void> {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'autoresearch-'));
  const fifos = range(AT_ONCE).map((index) => path.join(dir, String(index)));
  try {
    // In a group of its own, so that a hang-up which we outlive does not end it.
    await execa('mkfifo', fifos, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, detached: true });
    for (const fifo of fifos)
      spare.push({
        read: fs.openSync(fifo, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK),
        write: fs.openSync(fifo, 'w'),
      });
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
}

class Pipe {
  /** For the child to write to. */
  readonly descriptor: number;
  /** What the reader threw. It has been given nothing since. */
  failure: unknown;
  private readonly readEnd: number;
  private readonly socket: net.Socket;
  private readonly decoder = new StringDecoder();
  private pending = '';

  constructor(
    { read, write }: Ends,
    private readonly reader: Reader,
  ) {
    this.readEnd = read;
    this.descriptor = write;
    const onread = { buffer, callback: (length: number) => this.take(length) };
    this.socket = new net.Socket({ fd: this.readEnd, writable: false, onread } as net.SocketConstructorOpts).resume();
  }

  /** For when the writers have ended: all that they wrote is in the pipe by then, and one read empties it. */
  close(): void {
    // An empty pipe answers EAGAIN.
    this.take(attempt(() => fs.readSync(this.readEnd, buffer))[1] ?? 0);
    this.deliver(this.pending + this.decoder.end());
    this.socket.destroy();
    fs.closeSync(this.descriptor);
  }

  private take(length: number): void {
    const text = this.decoder.write(buffer.subarray(0, length));
    const end = text.lastIndexOf('\n') + 1 || (this.pending.length > LONGEST_LINE ? text.length : 0);
    if (end > 0) this.deliver(this.pending + text.slice(0, end));
    this.pending = end > 0 ? text.slice(end) : this.pending + text;
  }

  private deliver(lines: string): void {
    if (lines) this.failure ??= attempt(() => this.reader(lines))[0];
  }
}
