// Node gives a child sockets for its output, and on those `echo > /dev/stderr` fails. These are real pipes.
// Nothing here waits for the end of the file: on macOS, kqueue reports none for a FIFO.
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { attempt } from 'es-toolkit';
import { execa } from 'execa';

/** A longer line is passed on in pieces, so memory stays bounded. */
export const LONGEST_LINE: number = 8_000_000;
/** The most that Linux lets a pipe hold. */
const CAPACITY = 1 << 20;

/** Every read is dealt with before the next, so all pipes can share this. */
const buffer = Buffer.allocUnsafe(CAPACITY);

type Reader = (lines: string) => void;

/** One pipe for each reader, which is given whole lines, one or many at a time. */
export async function openPipes(...readers: Reader[]): Promise<Pipe[]> {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'autoresearch-'));
  const fileOf = (_: unknown, index: number): string => path.join(dir, String(index));
  try {
    // In a group of its own, so that a hang-up which we outlive does not end it.
    await execa('mkfifo', readers.map(fileOf), { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, detached: true });
    return readers.map((reader, index) => new Pipe(fileOf(reader, index), reader));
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
    fifo: string,
    private readonly reader: Reader,
  ) {
    this.readEnd = fs.openSync(fifo, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    this.descriptor = fs.openSync(fifo, 'w');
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
