// results.tsv, after a crash or a spreadsheet.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { expect, test } from 'vitest';
import { readJournal } from '../../src/journal/lines.ts';
import { RUN_JOURNAL } from '../../src/run/journal.ts';
import { syncResults } from '../../src/run/views/results.ts';
import { approve, fixNumber, object } from '../support/calc.ts';
import { createWorld, scratchDir } from '../support/world.ts';

const EVENTS = readJournal('test/fixtures/run-v1/logs/issue-21/events.jsonl', RUN_JOURNAL);
const asTable = (text) => parse(text, { delimiter: '\t' });
const asText = (rows, options) => stringify(rows, { delimiter: '\t', ...options });
const reformatted = (text) =>
  text.replace(/^(\d{4})-(\d\d)-(\d\d)T(\d\d:\d\d)\S+/gm, '$3.$2.$1 $4').replace(/(\t\d+)\.(\d+)/g, '$1,$2');

async function mended(content, dir = scratchDir()) {
  fs.writeFileSync(path.join(dir, 'results.tsv'), content);
  await syncResults(dir, EVENTS, () => [EVENTS]);
  return fs.readFileSync(path.join(dir, 'results.tsv'), 'utf8');
}

test('it is mended wherever it was cut, also once another row stands below the cut', async () => {
  const dir = scratchDir();
  const whole = await mended('', dir);
  for (let cut = 1; cut < whole.length; cut += 13) expect(await mended(whole.slice(0, cut), dir)).toBe(whole);
  const [header, first, ...rest] = whole.split(/(?<=\n)/);
  const other = first.replace(/^\d{4}/, '1999');
  expect(await mended(`${header}${first.slice(0, 40)}\n${other}`)).toBe([header, other, first, ...rest].join(''));
});

test.each([
  ['with its times and numbers reformatted', reformatted],
  ['as UTF-16 with CRLF', (text) => Buffer.from(`\ufeff${reformatted(text).replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['with a byte order mark and every cell quoted', (text) => `\ufeff${asText(asTable(text), { quoted: true })}`],
  ['with semicolons', (text) => asText(asTable(text), { delimiter: ';' })],
  ['with its columns reversed', (text) => asText(asTable(text).map((cells) => cells.toReversed()))],
  ['without its times', (text) => asText(asTable(text).map((cells) => cells.slice(1)))],
  [
    'with its header in words, and a blank row',
    (text) => text.replace(/.*/, (line) => `${line.toUpperCase().replace('_', ' ')}\n \t`),
  ],
  ['without its header', (text) => text.replace(/.*\n/, '')],
])('saved %s, it comes back as it was', async (_, save) => {
  const whole = await mended('');
  expect(await mended(save(whole))).toBe(whole);
});

test("a person's columns and rows stay, in Windows' own encoding too", async () => {
  const [header, ...rows] = asTable(await mended(''));
  const total = ['Total', ...header.slice(1).map(() => '')];
  const own = ['mine', ...rows.map((_, index) => `café "${index}"\nand more`), '=SUM(B:B)'];
  const saved = [header, ...rows, total].map((cells, index) => [own[index], ...cells]);
  expect(asTable(await mended(Buffer.from(asText(saved), 'latin1')))).toEqual(
    saved.map(([first, ...rest]) => [...rest, first]),
  );
});

test('what is no table is set aside', async () => {
  const dir = scratchDir();
  expect(await mended('PK\0\0 a workbook', dir)).toBe(await mended(''));
  const kept = fs.readdirSync(dir).find((name) => name.includes('unreadable'));
  expect(fs.readFileSync(path.join(dir, kept), 'utf8')).toContain('a workbook');
});

test('a resumed issue doubles no row, and a removed file gets every run back', async () => {
  const world = await createWorld({ config: { maxRounds: 1 } });
  const steps = { implementer: [({ round }) => fixNumber(round)], reviewer: [object()] };
  for (const restart of [false, true]) await world.run(steps, { restart });
  world.write({ '.autoresearch/logs/results.tsv': reformatted(world.log('results.tsv')) });
  await world.run({ ...steps, reviewer: [approve()] });
  const handedOff = ['below_threshold', 'needs_human'];
  expect(world.outcomes()).toEqual([...handedOff, ...handedOff, 'passed', 'merged']);
  const whole = world.log('results.tsv');
  world.write({ '.autoresearch/logs/results.tsv': null });
  await world.run(steps);
  expect(world.log('results.tsv')).toBe(whole);
});
