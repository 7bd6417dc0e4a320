// A plan as the Markdown file that people edit. Each part has a number, which stays when others are moved or deleted.

import { uniq } from 'es-toolkit';
import MarkdownIt from 'markdown-it';
import { Refusal } from '../../support/errors.ts';
import { paragraphs } from '../../support/markdown.ts';
import { oneLine } from '../../support/text.ts';

export interface Part {
  number: number;
  title: string;
  body: string;
  /** The numbers of the parts that must merge first. */
  after: number[];
}

const LONGEST_TITLE = 200;
/** Leaves room under the forges' limit for what we add. */
const LONGEST_BODY = 50_000;

const PART_HEADING = /^ {0,3}#{1,6}\s*Part\s+(\d+)(?:\s*[:.)–—-]|\s|$)\s*(.*)$/i;
const TOP_HEADING = /^ {0,3}#\s/;
/** Such as `After: 1` or `**After:** 1`. */
const AFTER = /^[\s*_-]*after[\s*_]*:[\s*_]*(.*)$/i;
const NUMBERS = /^(?:(?:(?:parts?\s*)?\d+\b|[\s,;&.]|and\b)*|none|nothing|-)$/i;

const HOW_TO_START = 'Start each part with a line such as "# Part 1: Add the parser".';

interface Line {
  text: string;
  file: string;
  index: number;
  isCode: boolean;
}

export function renderPlan(issueId: string, parts: Part[]): string {
  const help = [
    `The plan for issue ${issueId}. Edit it, then run: autoresearch plan ${issueId} --create`,
    'Each "# Part N: title" becomes an issue. "After:" below it names the parts that must merge first.',
  ];
  const sections = parts.map(({ number, title, body, after }) =>
    paragraphs(`# Part ${number}: ${title}`, `After: ${after.join(', ') || 'none'}`, withLowerHeadings(body)),
  );
  return paragraphs(`<!--\n${help.join('\n')}\n-->`, ...sections);
}

/** Gives each part after those that it waits for, and otherwise in the file's order. */
export function parsePlan(text: string, file: string): Part[] {
  const lines = linesOf(text, file);
  const headings = lines.filter(({ text, isCode }) => !isCode && PART_HEADING.test(text));
  if (!headings[0]) throw new Refusal(`${file} holds no part.`, HOW_TO_START);
  checkPreamble(lines.slice(0, headings[0].index));
  for (const line of lines.slice(headings[0].index)) checkHeading(line);

  const numbers = headings.map(({ text }) => Number(PART_HEADING.exec(text)?.[1]));
  const parts: Part[] = [];
  for (const [position, heading] of headings.entries()) {
    const part = readPart(heading, lines.slice(heading.index + 1, headings[position + 1]?.index), numbers);
    const twin = parts.find(({ number, title }) => number === part.number || isSameTitle(title, part.title));
    const what = twin?.number === part.number ? 'number' : 'title';
    if (twin) throw refusal(heading, `an earlier part has the same ${what}.`, `Give each part its own ${what}.`);
    parts.push(part);
  }
  return inOrder(parts, file);
}

function refusal({ file, index }: Line, cause: string, remedy: string): Refusal {
  return new Refusal(`${file}:${index + 1}: ${cause}`, remedy);
}

/** Text above the first part would reach no issue. */
function checkPreamble(lines: Line[]): void {
  const uncommented = textOf(lines).replace(/<!--[\s\S]*?-->/g, (comment) => comment.replace(/./g, ''));
  const stray = lines[uncommented.split('\n').findIndex((text) => text.trim() !== '')];
  if (stray) throw refusal(stray, 'this text belongs to no part.', `${HOW_TO_START} Put notes between <!-- and -->.`);
}

/** Either would silently become text of the part above. */
function checkHeading(line: Line): void {
  if (!TOP_HEADING.test(line.text)) return;
  const isPart = PART_HEADING.test(line.text);
  if (isPart && line.isCode) throw refusal(line, 'this part is inside a code block.', 'Close the code block above it.');
  if (!isPart && !line.isCode)
    throw refusal(line, 'this heading starts no part.', `${HOW_TO_START} Use ## for a heading within a part.`);
}

function readPart(heading: Line, below: Line[], numbers: number[]): Part {
  const [, number, words = ''] = PART_HEADING.exec(heading.text) ?? [];
  const title = oneLine(words);
  // Only the opening line: further down, "After:" is prose, as in a comparison with "Before:".
  const opening = below.find(({ text }) => text.trim() !== '');
  const order = opening && AFTER.test(opening.text) ? opening : undefined;
  const misplaced =
    !order && below.find(({ text, isCode }) => !isCode && /^after: *(?:parts? )?\d[\d, ]*$/i.test(text));
  const body = textOf(below.filter((line) => line !== order))
    .replace(/^\s*\n/, '')
    .trimEnd();

  if (misplaced)
    throw refusal(
      misplaced,
      '"After:" counts only right below the heading.',
      'Move it there, or put "After: none" there.',
    );
  if (!title) throw refusal(heading, `part ${number} has no title.`, HOW_TO_START);
  if (title.length > LONGEST_TITLE)
    throw refusal(heading, 'the title is too long.', `Keep it within ${LONGEST_TITLE} characters.`);
  if (body.length > LONGEST_BODY)
    throw refusal(heading, `part ${number} is too long.`, `Keep it within ${LONGEST_BODY} characters.`);
  return { number: Number(number), title, body, after: order ? readAfter(order, numbers) : [] };
}

function readAfter(line: Line, numbers: number[]): number[] {
  const value = (AFTER.exec(line.text)?.[1] ?? '').trim();
  if (!NUMBERS.test(value))
    throw refusal(line, `"${value}" is not a list of parts.`, 'Write "After: 1, 2" or "After: none".');
  const after = uniq(value.match(/\d+/g)?.map(Number) ?? []);
  const unknown = after.find((number) => !numbers.includes(number));
  if (unknown === undefined) return after;
  throw refusal(line, `there is no part ${unknown}.`, `Name only these parts: ${numbers.join(', ')}.`);
}

export function isSameTitle(one: string, other: string): boolean {
  return comparable(one) === comparable(other);
}

export function comparable(title: string): string {
  return oneLine(title).normalize().toLowerCase();
}

function textOf(lines: Line[]): string {
  return lines.map(({ text }) => text).join('\n');
}

function inOrder(parts: Part[], file: string): Part[] {
  const ordered: Part[] = [];
  const place = (part: Part, waiting: number[]): void => {
    if (ordered.includes(part)) return;
    if (waiting.includes(part.number)) {
      const circle = [...waiting.slice(waiting.indexOf(part.number)), part.number].join(' → ');
      throw new Refusal(`${file}: parts wait for each other in a circle: ${circle}.`, 'Take one out of an "After:".');
    }
    for (const other of parts.filter(({ number }) => part.after.includes(number)))
      place(other, [...waiting, part.number]);
    ordered.push(part);
  };
  for (const part of parts) place(part, []);
  return ordered;
}

function withLowerHeadings(body: string): string {
  return linesOf(body, '')
    .map(({ text, isCode }) => (!isCode && TOP_HEADING.test(text) ? text.replace('#', '##') : text))
    .join('\n');
}

function linesOf(text: string, file: string): Line[] {
  const lines = text.split('\n').map((line, index): Line => ({ text: line, file, index, isCode: false }));
  for (const { type, map } of new MarkdownIt().parse(text, {})) {
    if (type === 'fence' && map) for (const line of lines.slice(...map)) line.isCode = true;
  }
  return lines;
}
