// How the repository words its commits and pull requests, read from the base so that no change can restyle it.

import type { Store } from '../../git/store.ts';
import { fenced, readable } from '../../support/markdown.ts';
import { clip, oneLine } from '../../support/text.ts';

const MOST_SUBJECTS = 15;
const LONGEST_SUBJECT = 150;
const LONGEST_TEMPLATE = 4000;
const TEMPLATE = /^(?:(?:\.github|\.gitea|docs)\/)?pull_request_template(?:\.md|\.txt)?$/i;

/** Each is a code block for a prompt, or empty. */
export async function houseStyle(store: Store, base: string): Promise<{ subjects: string; pullTemplate: string }> {
  const [subjects, files] = await Promise.all([
    store.git.list(['log', '-z', '--no-merges', `--max-count=${MOST_SUBJECTS}`, '--format=%s', base]),
    store.files(base),
  ]);
  const file = files.find((name) => TEMPLATE.test(name));
  // The forge adds a pull request's number, which an agent would otherwise make up.
  const lines = subjects.map((subject) => oneLine(readable(subject).replace(/ \(#\d+\)$/, ''), LONGEST_SUBJECT));
  const template = file ? clip(readable(await store.read(base, file)), LONGEST_TEMPLATE).trim() : '';
  return { subjects: lines.length > 0 ? fenced(lines.join('\n')) : '', pullTemplate: template && fenced(template) };
}
