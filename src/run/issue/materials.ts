// What an issue shows or points to beyond its own words: images, logs, and other issues and pull requests.

import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { sumBy, uniq, uniqBy } from 'es-toolkit';
import type { Image } from '../../agents/agent.ts';
import { LARGEST_IMAGE } from '../../agents/images.ts';
import type { FileSource, Forge, Issue } from '../../forge/forge.ts';
import { mask } from '../../support/mask.ts';
import { clip, digest, listSome, oneLine, section, withoutInvisibles } from '../../support/text.ts';
import { type Link, mentionsIn } from './links.ts';
import { LONGEST_BODY, visibleText } from './text.ts';

const MOST_FILES = 20;
const MOST_IMAGES = 10;
/** As base64 this is half of the 32 MB that Claude's API takes in one request. */
const MOST_IMAGE_BYTES = 12_000_000;
const MOST_LOGS = 5;
const MOST_REFERENCES = 8;
/** Of one log, or one issue with its comments. */
const LONGEST_TEXT = 20_000;

/** By their first bytes, because an attachment's address has no extension and a model refuses a wrong type. */
const IMAGE_TYPES: [mimeType: string, start: RegExp][] = [
  ['image/png', /^\x89PNG\r\n/],
  ['image/jpeg', /^\xFF\xD8\xFF/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
];

export interface MaterialsOptions {
  forge: Forge;
  issue: Issue;
  /** More Markdown that counts, such as maintainers' remarks on the pull request. */
  texts: string[];
  /** The one that those remarks are on. */
  pull?: number | undefined;
  /** Keeps downloads between calls. Agents must be able to read it. */
  dir: string;
  signal: AbortSignal;
}

export interface Materials {
  images: Image[];
  /** Attached logs, and the issues and pull requests referred to. */
  text: string;
  /** What could not be supplied, and why. */
  caveats: string[];
}

interface Gathering extends MaterialsOptions {
  images: Image[];
  logs: string[];
  caveats: string[];
}

type LinkedFile = Link & { source: FileSource };

/** Throws only when interrupted: whatever else goes wrong becomes a caveat. */
export async function gatherMaterials(options: MaterialsOptions): Promise<Materials> {
  const { issue, texts } = options;
  const gathering: Gathering = { ...options, images: [], logs: [], caveats: [] };
  const own = mentionsOf(gathering, issue, texts);
  const referred = await readReferred(gathering, own.references);
  // A parent's screenshot matters to its parts. What a referred issue refers to in turn does not.
  const theirs = referred.flatMap((other) => mentionsOf(gathering, other, []).files);
  await readFiles(gathering, [...own.files, ...theirs]);
  const { images, logs, caveats } = gathering;
  return { images, text: [...logs, ...referred.map(describe)].join('\n').trim(), caveats };
}

function mentionsOf(
  { forge, dir, signal, pull }: Gathering,
  issue: Issue,
  more: string[],
): { files: LinkedFile[]; references: string[] } {
  const source = forge.filesOf(issue, dir, signal, pull);
  const texts = [issue.title, issue.body, issue.attachments ?? '', ...issue.comments.map(({ body }) => body), ...more];
  const mentions = texts.map((text) => mentionsIn(text, issue.url));
  const links = mentions.flatMap(({ links }) => links).filter((link) => link.isEmbedded || source.has(link.address));
  return {
    files: links.map((link) => ({ ...link, source })),
    references: uniq(mentions.flatMap(({ references }) => references)).filter((id) => id !== issue.id),
  };
}

async function readReferred(gathering: Gathering, ids: string[]): Promise<Issue[]> {
  const { forge, issue } = gathering;
  const referred: Issue[] = [];
  for (const id of ids.slice(0, MOST_REFERENCES)) {
    await orCaveat(gathering, `#${id}`, async () => {
      referred.push(await forge.referred(id, issue.approvedAt));
    });
  }
  const rest = ids.slice(MOST_REFERENCES).map((id) => `#${id}`);
  if (rest.length > 0) addCaveat(gathering, listSome(rest, 10), `only ${MOST_REFERENCES} references are followed`);
  return referred;
}

function describe({ id, title, body, open, url, comments }: Issue): string {
  const kind = /^https?:.*\/pulls?\/\d+$/.test(url) ? 'Pull request' : 'Issue';
  const discussion = comments.map(({ author, body, isMaintainer }) =>
    section(`Comment by ${author}${isMaintainer ? ' (a maintainer)' : ''}:`, [visibleText(body)]),
  );
  const words = section('Text:', [visibleText(clip(body, LONGEST_BODY))]);
  const heading = `${kind} #${id} (${open ? 'open' : 'closed'}), for context: ${oneLine(withoutInvisibles(title))}`;
  return section(heading, [clip([words, ...discussion].join(''), LONGEST_TEXT) || 'It has no text.']);
}

async function readFiles(gathering: Gathering, linked: LinkedFile[]): Promise<void> {
  const files = uniqBy(linked, ({ address }) => address);
  const seen = new Set<string>();
  for (const file of files.slice(0, MOST_FILES)) {
    await orCaveat(gathering, file.name, async () => {
      const data = await file.source.read(file.address);
      const content = digest(data.toString('latin1'));
      if (seen.has(content)) return;
      const [mimeType] = IMAGE_TYPES.find(([, start]) => start.test(data.toString('latin1', 0, 12))) ?? [];
      if (mimeType) addImage(gathering, { name: file.name, mimeType, data });
      else if (file.isEmbedded) throw new Error('it is not a PNG, JPEG, GIF or WebP image');
      else addLog(gathering, file.name, data);
      seen.add(content);
    });
  }
  const rest = files.slice(MOST_FILES).map(({ name }) => name);
  if (rest.length > 0) addCaveat(gathering, listSome(rest, 10), `only ${MOST_FILES} files are fetched`);
}

function addImage({ images }: Gathering, image: Image): void {
  if (image.data.length > LARGEST_IMAGE) throw new Error(`the image is larger than ${LARGEST_IMAGE / 1e6} MB`);
  if (images.length === MOST_IMAGES) throw new Error(`only ${MOST_IMAGES} images are shown`);
  if (sumBy([...images, image], ({ data }) => data.length) > MOST_IMAGE_BYTES) {
    throw new Error(`the images together would be larger than ${MOST_IMAGE_BYTES / 1e6} MB`);
  }
  images.push(image);
}

function addLog({ logs, dir }: Gathering, name: string, data: Buffer): void {
  const decoded = legacyHookDecode(data, 'utf-8');
  if (decoded.includes('\0') || decoded.startsWith('%PDF-'))
    throw new Error('it is neither text nor a PNG, JPEG, GIF or WebP image');
  if (logs.length === MOST_LOGS) throw new Error(`only ${MOST_LOGS} text files are shown`);
  const text = mask(withoutInvisibles(stripVTControlCharacters(decoded).replace(/\r\n?/g, '\n')));
  const where = text.length > LONGEST_TEXT ? `, cut here and whole in ${keep(dir, text)}` : '';
  logs.push(section(`Attached file ${name}${where}:`, [clip(text, LONGEST_TEXT).trim() || 'It is empty.']));
}

function keep(dir: string, text: string): string {
  const file = path.join(dir, `${digest(text).slice(0, 16)}.txt`);
  fs.mkdirSync(dir, { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

async function orCaveat(gathering: Gathering, name: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    gathering.signal.throwIfAborted();
    addCaveat(gathering, name, (error as Error).message.replace(/\.$/, ''));
  }
}

function addCaveat({ caveats }: Gathering, name: string, reason: string): void {
  caveats.push(mask(`The agents did not get ${name}: ${oneLine(reason, 300)}.`));
}
