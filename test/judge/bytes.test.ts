import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decode, encode, encodingOf } from '../../src/git/encoding.ts';
import { binaries } from '../../src/judge/verifiers/binaries.ts';
import { guards } from '../../src/judge/verifiers/guards.ts';
import { lines } from '../../src/judge/verifiers/lines/lines.ts';
import { ADDS, approve, HALF, SUM, spec, TOKEN_SHAPED } from '../support/calc.ts';
import { shared } from '../support/lifetime.ts';
import { prepare, refusal } from './prepared.ts';

const latin1 = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const noise = '\0\x01\x02\xff'.repeat(20);
const [PNG, ELF] = [latin1(`\x89PNG\r\n\x1a\n${noise}`), latin1(`\x7fELF${noise}`)];
const OLD_SOURCE = `${SUM}// Grüße\n`;
const READS_ITSELF = { keeps: "ok(require('fs').readFileSync('calc.js', 'latin1').includes('Grüße'))" };

const base = shared(() =>
  prepare({
    files: {
      'calc.js': latin1(OLD_SOURCE),
      'test/sum.test.js': spec({ ...ADDS, ...READS_ITSELF }),
      'key.txt': 'a\0b\n',
      'run.ps1': utf16('one\r\n'),
      'de.properties': latin1('hello=Grüße\n'),
      'tool.bin': ELF,
    },
  }),
);
const judge = async (write, ...more) => (await base()).judge({ write }, ...more);

test('bytes come back from their text as they were', () => {
  const texts = fc.string({ unit: 'binary' });
  const files = fc.oneof(
    fc.uint8Array().map(Buffer.from),
    texts.map(utf16),
    texts.map((text) => utf16(text).swap16()),
    texts.map((text) => Buffer.from(`\uFEFF${text}`)),
  );
  fc.assert(
    fc.property(files, (bytes) => encode(decode(bytes), encodingOf(bytes)).equals(bytes)),
    { seed: 1, numRuns: 1000 },
  );
});

test('the reviewer reads each text, and is told of a changed encoding', async () => {
  const write = {
    'key.txt': 'a\0b\nnext\n',
    'run.ps1': utf16('one\r\ntwo é\r\n'),
    'de.properties': 'hello=Grüße\n',
    'new file.txt': latin1('é\n'),
  };
  const [prompt] = (await judge(write, [], { reviewer: [approve()] })).prompts;
  for (const part of [
    ' a␀b\n+next\n',
    '+two é',
    'encoding latin1, changed to utf-8',
    '+++ b/new file.txt\n@@ -0,0 +1 @@\n+é',
  ])
    expect(prompt).toContain(part);
  expect(prompt).not.toContain('Binary files');
});

test.each([
  ['UTF-16', utf16(`one\r\n$t = "${TOKEN_SHAPED}"`)],
  ['UTF-16 with its bytes swapped', utf16(`one\r\n$t = "${TOKEN_SHAPED}"`).swap16()],
  ['UTF-16 with no mark', Buffer.from(`one\r\n$t = "${TOKEN_SHAPED}"`, 'utf16le')],
  ['UTF-8 that was appended to UTF-16', Buffer.concat([utf16('one\r\n'), Buffer.from(`$t = "${TOKEN_SHAPED}"`)])],
])('a token is found in %s', async (_, bytes) => {
  expect(await judge({ 'run.ps1': bytes }, [guards])).toMatchObject(
    refusal('guard_failed', /^run.ps1:2 holds a secret/),
  );
});

test('letters that an edit destroyed send it back, and an edit that keeps them does not', async () => {
  const destroyed = await judge({ 'de.properties': 'hello=Gr\uFFFD\uFFFDe\n' }, [guards]);
  expect(destroyed).toMatchObject(refusal('guard_failed', /de.properties is not in UTF-8/));
  const kept = await judge({ 'de.properties': latin1('hello=Grüße\nbye=Tschüß\n'), 'README.md': 'Shows \uFFFD.\n' }, [
    guards,
  ]);
  expect(kept.outcome).toBe('passed');
});

test('a mutant leaves the other letters of its file alone, so their test does not catch it', async () => {
  const hollow = spec({
    runs: "ok(!(calc.half(4), require('fs').readFileSync('calc.js', 'latin1').includes('\\xef\\xbf')))",
  });
  const { doubts } = await judge({ 'calc.js': latin1(OLD_SOURCE + HALF), 'test/half.test.js': hollow }, [lines]);
  expect(doubts.map(({ text }) => text)).toEqual([expect.stringMatching(/^No test (?!runs).*half/)]);
});

test('a binary is a doubt, unless it is a picture, a font, test data or only moved', async () => {
  const pointer = 'version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 5\n';
  const fine = {
    'logo.png': PNG,
    'a.woff2': latin1(`wOF2${noise}`),
    'test/a.dat': latin1(noise),
    'big.jpg': pointer,
    'tool.bin': null,
    'bin/tool': ELF,
  };
  const doubted = {
    app: latin1(`\x7fELF\x02${'\0'.repeat(999)}`),
    'fake.png': latin1(`PK\x03\x04${noise}`),
    'key.txt': latin1(`${noise}x`),
    'model.zip': `${pointer}\n`,
  };
  const { doubts } = await judge({ ...fine, ...doubted }, [binaries]);
  expect(doubts.map(({ kind, place }) => `${kind} ${place.file}`)).toEqual(
    Object.keys(doubted).map((file) => `dependency ${file}`),
  );
});
