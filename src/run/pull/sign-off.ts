// Whether the repository asks for a Signed-off-by line. Without one, its check would fail after the work is paid for.
import type { Repository } from '../../forge/forge.ts';
import type { Store } from '../../git/store.ts';

const DCO_FILES = ['.github/dco.yml', 'DCO', 'DCO.md', 'DCO.txt'];
const GUIDES = [':(glob,icase)contributing*', ':(glob,icase).github/contributing*', ':(glob,icase)docs/contributing*'];
const WORKFLOWS = [':(glob).git*/workflows/*', ':(glob).forgejo/workflows/*'];
const DCO = /(?<![a-z])dco(?![a-z])/i;
const ASKS = /Signed-off-by|Certificate of Origin|\bDCO\b|git commit (?:-s\b|--signoff)/;
const WAIVES = /(?:\bno|\bnot|n't|no longer) (?:need|requir|use|necessary)|optional/i;
const RECENT_COMMITS = 20;
const FEWEST_TO_TELL = 3;

/** The sign that it does, as words to follow "because". */
export async function whySignOff(store: Store, base: string, repository: Repository): Promise<string | undefined> {
  if (repository.asksSignOff) return "the repository's settings ask for it";
  const check = repository.requiredChecks.find((name) => DCO.test(name));
  if (check) return `the check ${check} is required`;
  const words = 'dco|signed-off-by|certificate of origin|git commit -';
  const [[marker], mentions = '', log] = await Promise.all([
    store.files(base, DCO_FILES),
    store.git.textIfAny(['grep', '-IiEz', words, base, '--', ...GUIDES, ...WORKFLOWS]),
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
