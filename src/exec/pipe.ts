// Node gives a child sockets for its output, and on those `echo > /dev/stderr` fails. These are real pipes.
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';

/** A longer line is passed on in pieces, so memory stays bounded. */
const LONGEST_LINE = 8_000_000;

export interface Pipe {
  /** For the child. The caller closes it once the child has started. */
  descriptor: number;
  /** Settles once every writer is gone. */
  drained: Promise<void>;
  /** Stops reading, delivers the rest, and raises any failure of the reader. */
  close(): Promise<void>;
}

/** One pipe for each reader, which is given whole lines, one or many at a time. */
export async function openPipes(...readers: ((lines: string) => void)[]): Promise<Pipe[]> {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'autoresearch-'));
  const fileOf = (_: unknown, index: number): string => path.join(dir, String(index));
  try {
    await execa('mkfifo', readers.map(fileOf), { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
    return readers.map((reader, index) => openPipe(fileOf(reader, index), reader));
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
}

function openPipe(fifo: string, deliver: (lines: string) => void): Pipe {
  const fd = fs.openSync(fifo, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const descriptor = fs.openSync(fifo, 'w');
  const stream = new net.Socket({ fd, writable: false }).setEncoding('utf8');
  const read = async (): Promise<void> => {
    let pending = '';
    for await (const text of stream as AsyncIterable<string>) {
      const end = text.lastIndexOf('\n') + 1 || (pending.length > LONGEST_LINE ? text.length : 0);
      if (end > 0) deliver(pending + text.slice(0, end));
      pending = end > 0 ? text.slice(end) : pending + text;
    }
    if (pending) deliver(pending);
  };
  const drained = read();
  drained.catch(() => {});
  const close = (): Promise<void> => {
    stream.push(null);
    return drained;
  };
  return { descriptor, drained, close };
}
