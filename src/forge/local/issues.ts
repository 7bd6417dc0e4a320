// Issues as Markdown files. We may add one, and never change one.

import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { list } from '../../config/values.ts';
import { Refusal } from '../../support/errors.ts';
import { oneLine, readText } from '../../support/text.ts';
import { validate } from '../../support/validate.ts';
import { parseYaml } from '../../support/yaml.ts';
import type { Issue, IssueContent } from '../forge.ts';
import { marker } from '../markers.ts';

export const ISSUES_DIR = '.autoresearch/issues';
const NUMBERED = /^(?:issue[-_ ]?)?0*(\d+)(?:[-_ .].*)?\.(?:md|markdown)$/i;
const LONGEST_SLUG = 50;
const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]*?\n)?---[ \t]*(?:\n|$)/;
/** Code blocks and comments are matched only to be passed over. */
const HEADING =
  /^(`{3,}|~{3,})[\s\S]*?^\1|<!--[\s\S]*?-->|^ {0,3}#{1,6}[^\S\n]+(?<atx>.+)$|^(?<setext>\S.*)\n(?:=+|-{3,})[ \t]*$/gm;

const frontMatterSchema = z.object({
  title: z.coerce.string().nullish(),
  labels: list.nullish(),
  state: z.string().nullish(),
  draft: z.boolean().nullish(),
});

/** The project's issue files, by number. */
export function issueFiles(root: string): [id: string, file: string][] {
  const dir = path.join(root, ISSUES_DIR);
  const names = fs.existsSync(dir) ? fs.readdirSync(dir).filter((name) => NUMBERED.test(name)) : [];
  return names.map((name) => [issueIdOf(name), path.join(dir, name)]);
}

export function findIssueFile(root: string, id: string): string | undefined {
  const files = issueFiles(root).flatMap(([fileId, file]) => (fileId === id ? file : []));
  if (files.length > 1)
    throw new Refusal(`Issue ${id} has more than one file: ${files.join(', ')}.`, 'Give each its own number.');
  return files[0];
}

/** The number in the file's name, or else that name made safe for a branch. */
export function issueIdOf(file: string): string {
  return NUMBERED.exec(path.basename(file))?.[1] ?? slugOf(path.parse(file).name);
}

function slugOf(name: string): string {
  const slug = name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');
  return slug || 'untitled';
}

/** Writes the file with the next free number, unless one has this key already. */
export function writeIssueFile(root: string, { key, title, body, labels }: IssueContent): Issue {
  const files = issueFiles(root);
  const earlier = files.find(([, file]) => readText(file).split('\n').includes(marker(key)));
  if (earlier) return readIssueFile(earlier[1]);
  const number = Math.max(0, ...files.map(([id]) => Number(id))) + 1;
  const file = path.join(root, ISSUES_DIR, `${number}-${slugOf(title.slice(0, LONGEST_SLUG))}.md`);
  // JSON is YAML that needs no thought about quoting.
  const fields = `title: ${JSON.stringify(oneLine(title))}\nlabels: ${JSON.stringify(labels)}`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `---\n${fields}\n---\n${marker(key)}\n${body.trimEnd()}\n`, { flag: 'wx' });
  return readIssueFile(file);
}

export function readIssueFile(file: string): Issue {
  const source = readText(file);
  const [block = '', yaml = ''] = FRONT_MATTER.exec(source) ?? [];
  const place = `The front matter of ${file}`;
  const fields = parseYaml(yaml, place) ?? {};
  const remedy = 'Write it as key: value lines, such as labels: [bug].';
  const { title, labels, state, draft } = validate(frontMatterSchema, fields, `${place} is invalid`, remedy);
  const text = source.slice(block.length).trim();
  if (!text && !title) throw new Refusal(`${file} is empty.`, 'Give it a heading, and describe the change below that.');
  const heading = [...text.matchAll(HEADING)].find(({ groups }) => groups?.atx ?? groups?.setext);
  const headingText = heading?.groups?.atx?.replace(/<!--.*?-->|\s#+\s*$/g, '') ?? heading?.groups?.setext;
  const headingIsTitle = heading && (!title || heading.index === 0);
  return {
    id: issueIdOf(file),
    title: ((headingIsTitle ? headingText : title) ?? path.parse(file).name).trim(),
    body: headingIsTitle
      ? text.slice(0, heading.index) + text.slice(heading.index + heading[0].length).trimStart()
      : text,
    url: file,
    open: state?.toLowerCase() !== 'closed',
    labels: [...(labels ?? []), ...(draft ? ['draft'] : [])],
    comments: [],
  };
}
