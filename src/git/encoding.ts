// A file's bytes as text, and back again. What is not edited in between comes back as the same bytes.
import { isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'latin1';

/** Latin-1 stands for every older encoding: it has a letter for each byte, so it loses none. */
export function encodingOf(bytes: Buffer): Encoding {
  return isUtf8(bytes) ? 'utf-8' : (getBOMEncoding(bytes)?.replace('utf-8', 'latin1') as Encoding) || 'latin1';
}

export function decode(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  return encoding === 'utf-8' || encoding === 'latin1'
    ? bytes.toString(encoding)
    : new TextDecoder(encoding).decode(bytes);
}

export function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-8' || encoding === 'latin1') return Buffer.from(text, encoding);
  const bytes = Buffer.from(`\uFEFF${text}`, 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
