import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CappedFile } from '../../src/exec/capped-file.ts';
import { scratchDir } from '../support/world.ts';

const KEPT = 1000;

test('a log keeps its start and its end, in whole characters, and counts what is gone', () => {
  const file = path.join(scratchDir(), 'logs/test.log');
  const piece = fc.tuple(fc.constantFrom('a', 'é', '乘😀', 'ok\n'), fc.nat(1500)).map(([text, n]) => text.repeat(n));
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    {
      using log = new CappedFile(file, KEPT);
      for (const text of pieces) log.write(text);
    }
    const [whole, stored] = [pieces.join(''), fs.readFileSync(file, 'utf8')];
    if (Buffer.byteLength(whole) <= 3 * KEPT) return void expect(stored).toBe(whole);
    const [start, gone, end, ...more] = stored.split(/\n\[… (\d+) bytes are left out here …\]\n\n/);
    expect([whole.startsWith(start), whole.endsWith(end), more]).toEqual([true, true, []]);
    expect(Math.min(Buffer.byteLength(start), Buffer.byteLength(end))).toBeGreaterThanOrEqual(0.99 * KEPT);
    expect(Buffer.byteLength(start + end) + Number(gone)).toBe(Buffer.byteLength(whole));
    expect(Buffer.byteLength(stored)).toBeLessThanOrEqual(3 * KEPT);
  });
  fc.assert(property, { seed: 1 });
});
