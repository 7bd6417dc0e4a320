// Whether the repository asks for a Signed-off-by line. Without one, its check would fail after the work is paid for.

import type { Repository } from '../../forge/forge.ts';
import type { Store } from '../../git/store.ts';
import type { Run } from '../run.ts';

const DCO_FILES = ['.github/dco.yml', 'DCO', 'DCO.md', 'DCO.txt'];
const GUIDE_OR_WORKFLOW = /^(?:(?:\.github\/|docs\/)?contributing[^/]*|\.(?:git[^/]*|forgejo)\/workflows\/[^/]+)$/i;
const DCO = /(?<![a-z])dco(?![a-z])/i;
const ASKS = /Signed-off-by|Certificate of Origin|\bDCO\b|git commit (?:-s\b|--signoff)/;
const WAIVES = /(?:\bno|\bnot|n't|no longer) (?:need|requir|use|necessary)|optional/i;
const RECENT_COMMITS = 20;
const FEWEST_TO_TELL = 3;

export async function signOffIfAsked(
  { workspace: { store }, settings, repository, note }: Run,
  base: string,
): Promise<void> {
  const reason = settings.signOff === 'auto' && !store.signsOff && (await whySignOff(store, base, repository));
  if (!reason) return;
  store.signsOff = true;
  await note(`Commits get a Signed-off-by line, because ${reason}. The setting signOff: false turns that off.`);
}

/** The sign that it does, as words to follow "because". */
export async function whySignOff(store: Store, base: string, repository: Repository): Promise<string | undefined> {
  if (repository.asksSignOff) return "the repository's settings ask for it";
  const check = repository.requiredChecks.find((name) => DCO.test(name));
  if (check) return `the check ${check} is required`;
  const words = 'dco|signed-off-by|certificate of origin|git commit -';
  const files = (await store.files(base)).filter((file) => GUIDE_OR_WORKFLOW.test(file));
  const [[marker], mentions = '', log] = await Promise.all([
    store.files(base, DCO_FILES),
    files.length > 0 ? store.git.textIfAny(['grep', '-IiEz', words, base, '--', ...files]) : '',
    store.git.list([
      'log',
      '-z',
      '--no-merges',
      `-${RECENT_COMMITS}`,
      '--format=%an%n%(trailers:key=Signed-off-by)',
      base,
    ]),
  ]);
  if (marker) return `the repository has ${marker}`;
  const [, file] =
    [...mentions.matchAll(/^\w+:(.+)\0(.*)$/gm)].find(([, name = '', line = '']) => asks(name, line)) ?? [];
  if (file) return `${file} asks for it`;
  // Dependabot signs off everywhere.
  const byPeople = log.filter((entry) => !/^.*\[bot\]/.test(entry));
  const signed = byPeople.filter((entry) => /\nSigned-off-by/i.test(entry)).length;
  return signed >= FEWEST_TO_TELL && signed >= 0.9 * byPeople.length ? "the base's latest commits have one" : undefined;
}

/** A workflow may well sign off its own commits, so there only the name of the rule counts. */
function asks(file: string, line: string): boolean {
  return file.includes('/workflows/') ? DCO.test(line) : ASKS.test(line) && !WAIVES.test(line);
}
