import fs from 'node:fs';
import path from 'node:path';

const NEWLINE = 0x0a;

/**
 * A log that never outgrows three times `kept` bytes. At that size it is cut to its first and its last `kept`, with
 * a line between them that says how much is gone. So the end is always on disk, even if we are killed.
 */
export class CappedFile implements Disposable {
  private readonly descriptor: number;
  private size = 0;
  private written = 0;
  /** How long the start is, once something has been left out after it. */
  private start: number | undefined;

  constructor(
    file: string,
    private readonly kept: number = 2_000_000,
  ) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, '');
    this.descriptor = fs.openSync(file, 'a+');
  }

  write(text: string): void {
    const bytes = Buffer.from(text);
    this.append(bytes);
    this.written += bytes.length;
    if (this.size > 3 * this.kept) this.cut();
  }

  [Symbol.dispose](): void {
    fs.closeSync(this.descriptor);
  }

  private cut(): void {
    this.start ??= this.boundaryNear(this.kept);
    const from = this.boundaryNear(this.size - this.kept);
    const end = this.read(from, this.size - from);
    fs.ftruncateSync(this.descriptor, this.start);
    this.size = this.start;
    this.append(Buffer.from(`\n[… ${this.written - this.start - end.length} bytes are left out here …]\n\n`));
    this.append(end);
  }

  /** The start of the next line or, within a very long one, of the next character. */
  private boundaryNear(position: number): number {
    const ahead = this.read(position, Math.ceil(this.kept / 100));
    const isWithinCharacter = (byte: number): boolean => byte >> 6 === 0b10;
    return position + (ahead.indexOf(NEWLINE) + 1 || ahead.findIndex((byte) => !isWithinCharacter(byte)));
  }

  private read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, fs.readSync(this.descriptor, bytes, 0, length, position));
  }

  private append(bytes: Buffer): void {
    fs.writeFileSync(this.descriptor, bytes);
    this.size += bytes.length;
  }
}
