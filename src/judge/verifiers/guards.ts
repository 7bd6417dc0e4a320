import path from 'node:path';
import { sumBy, uniq } from 'es-toolkit';
import picomatch from 'picomatch';
import type { Rules } from '../../config/rules.ts';
import { AGENT_INSTRUCTIONS, AGENT_SETTINGS, OUTSIDE_CI, WORKFLOW_FOLDERS } from '../../config/special-files.ts';
import {
  type ChangedFile,
  type FileVersion,
  formerOf,
  LARGEST_READABLE,
  type Links,
  type Revision,
  SUBMODULE,
  SYMLINK,
} from '../../git/change.ts';
import { encodingOf } from '../../git/encoding.ts';
import { encrypts } from '../../git/filters.ts';
import type { Session } from '../../session/session.ts';
import { type Matcher, matcher } from '../../support/globs.ts';
import { count, listSome } from '../../support/text.ts';
import { isBinary, isLockfile, testFileMatcher } from '../../toolchains/file-kinds.ts';
import { covering } from '../doubts.ts';
import type { Found, Verifier } from '../verifier.ts';
import type { Secret } from './secrets.ts';
import { findSecrets } from './secrets.ts';

const PROTECTED: string[] = [
  ...['.autoresearch', 'program.md', '.gitmodules', '.lfsconfig', '.git-crypt', '.secretlintignore', '.secretlintrc*'],
  ...['.github/actions', '.gitlab-ci.yml', ...WORKFLOW_FOLDERS, ...OUTSIDE_CI],
  ...[...AGENT_INSTRUCTIONS, ...AGENT_SETTINGS],
  // A file committed here could stand in for the test runner itself.
  ...['node_modules', '.venv'],
];

const ENV_TEMPLATE = /\.(example|sample|template|dist|defaults)$/i;
/** Git labels the conflicts that we hand over with commit ids, which a fixture of conflicts would not use. */
const CONFLICT_MARKER = /^(?:<{7}|>{7}) [0-9a-f]{40}/m;

const MOST_VIOLATIONS = 30;

/** Rules about the diff itself. */
export const guards: Verifier = {
  name: 'Guards',
  run: async (session, candidate) => asFound(await violationsIn(session, candidate)),
};

/** A person may change a protected path, so that is only pointed out. */
export const guardsForPeople: Verifier = {
  name: 'Guards',
  async run({ workspace, settings, rules }, { change, base }) {
    const guardRules = { ...settings, secrets: rules.secrets };
    const isProtected = protection(guardRules, await workspace.store.links(base));
    const names = change.map((file) => file.path).filter(isProtected);
    const found = asFound(await guard(change, guardRules, [], () => false));
    const text = `The change touches protected paths, which a maintainer should read: ${listSome(names, MOST_VIOLATIONS)}.`;
    const covers = covering('path', names);
    return names.length > 0
      ? { ...found, doubts: [{ kind: 'path', text, covers, beyondReviewer: 'Agents may not change them.' }] }
      : found;
  },
};

export async function violationsIn({ workspace, settings, rules }: Session, revision: Revision): Promise<string[]> {
  const { store } = workspace;
  const [change, baseLinks] = await Promise.all([store.change(revision), store.links(revision.base)]);
  const filters = await store.attribute(
    revision.base,
    'filter',
    change.map((file) => file.path),
  );
  const encrypted = [...filters].flatMap(([file, filter]) => (encrypts(store.user.config, filter) ? file : []));
  return guard(change, { ...settings, secrets: rules.secrets, encrypted }, baseLinks);
}

function asFound(violations: string[]): Found {
  if (violations.length === 0) return {};
  const more = violations.length - MOST_VIOLATIONS;
  const reasons = more > 0 ? [...violations.slice(0, MOST_VIOLATIONS), `${more} more like these.`] : violations;
  return { outcome: 'guard_failed', summary: count(violations.length, 'guard violation'), reasons };
}

export interface GuardRules {
  protect: string[];
  unprotect: string[];
  maxAddedBytes: number;
  secrets: Rules['secrets'];
  tests?: { files?: string[] | undefined };
  /** The changed paths that git would encrypt. */
  encrypted?: string[];
}

/** What is wrong with the change itself, each with what an implementer can do and what a maintainer can. */
export async function guard(
  change: ChangedFile[],
  rules: GuardRules,
  baseLinks: Links,
  isProtected: Matcher = protection(rules, baseLinks),
): Promise<string[]> {
  return [
    ...change.flatMap((file) => guardFile(file, isProtected, rules)),
    ...change.flatMap((file) => guardLetters(file, formerOf(file, change))),
    ...guardSize(change, rules.maxAddedBytes),
    ...uniq((await findSecrets(change, rules.secrets)).map(describeSecret)),
  ];
}

const NO_SETTING = 'No setting allows this, so a maintainer must make such a change by hand.';

function liftedBy(file: string): string {
  return `A maintainer can allow it with the setting unprotect: [${JSON.stringify(file)}].`;
}

function describeSecret({ file, line, kind }: Secret): string {
  return (
    `${file}:${line} holds a secret (${kind}). Remove it and read it from the environment; a test can build a fake one at run time. ` +
    'A maintainer can allow it by listing the file in .secretlintignore.'
  );
}

function guardFile({ path: file, before, after }: ChangedFile, isProtected: Matcher, rules: GuardRules): string[] {
  const isLifted = matcher(rules.unprotect)(file);
  const undo = before ? 'Put it back as the base has it' : 'Remove it';
  if (rules.encrypted?.includes(file))
    return [`${file} is stored encrypted, so no review could read a change to it. ${undo}. ${NO_SETTING}`];
  if (isProtected(file)) return [`${file} is protected. ${undo}. ${liftedBy(file)}`];
  if (before?.mode === SUBMODULE || after?.mode === SUBMODULE)
    return [`${file} is a submodule. Leave it as the base has it. ${NO_SETTING}`];
  if (path.basename(file) === '.gitattributes' && filtersIn(after?.text) !== filtersIn(before?.text) && !isLifted) {
    const why = 'which could hide what they hold from the review, or store it unencrypted';
    return [`${file} changes which files go through a filter, ${why}. Undo those lines. ${liftedBy(file)}`];
  }
  if (!after) return [];
  if (after.mode === SYMLINK) {
    const target = linkTarget(file, after.text);
    const isOutside = /^(\/|\.\.(\/|$)|\.git(\/|$))/i.test(target);
    if (isOutside)
      return [`${file} links to ${after.text}, outside the project's files. Remove the link. ${NO_SETTING}`];
    if (isProtected(target))
      return [`${file} links to ${after.text}, which is protected. Remove the link. ${liftedBy(target)}`];
  }
  // By its folder, since a name such as .env.test.local reads like a test's.
  const isAmongTests = testFileMatcher(rules.tests?.files)(path.posix.join(file, '../.env'));
  if (!before && isForSecrets(file) && !isAmongTests && !isLifted) {
    const instead = 'name new variables in .env.example, and keep a fixture among the tests';
    return [`${file} is a new file for secrets. Take it out of the change; ${instead}. ${liftedBy(file)}`];
  }
  if (CONFLICT_MARKER.test(after.text) && !CONFLICT_MARKER.test(before?.text ?? '')) {
    return [
      `${file} still has conflict markers. Resolve the conflict, keeping the intent of both sides. No setting allows them.`,
    ];
  }
  return [];
}

/** An editor that takes a file for UTF-8 writes U+FFFD for each byte that it cannot read. */
function guardLetters({ path: file, after }: ChangedFile, former: FileVersion | undefined): string[] {
  if (!after || !former || encodingOf(former.bytes) === 'utf-8' || isBinary(file, former.text)) return [];
  const lossesIn = ({ bytes }: FileVersion): number => bytes.toString('latin1').split('\xef\xbf\xbd').length;
  if (lossesIn(after) <= lossesIn(former)) return [];
  return [
    `${file} is not in UTF-8, and the edit replaced some of its letters with U+FFFD. Take the file from the base again, and edit it with a tool that keeps its bytes. No setting allows this.`,
  ];
}

function isForSecrets(file: string): boolean {
  return /^\.env(?:\.|$)/.test(path.basename(file)) && !ENV_TEMPLATE.test(file);
}

/** The lines that set a filter, or unset one. Their order counts. */
function filtersIn(attributes: string = ''): string {
  const lines = attributes.split('\n').map((line) => line.trim());
  return lines.filter((line) => !line.startsWith('#') && /\s[-!]?filter(?:[=\s]|$)/.test(line)).join('\n');
}

function protection({ protect, unprotect }: GuardRules, baseLinks: Links): Matcher {
  const globs = [...PROTECTED, ...protect];
  // Case is ignored because macOS ignores it.
  const isListed = matcher(globs, { nocase: true });
  const isLifted = matcher(unprotect);
  const roots = globs.map((glob) => picomatch.scan(glob).base.toLowerCase());
  // A file or link in the place of `.github` decides what `.github/workflows` is.
  const isAbove: Matcher = (file) => roots.some((root) => root.startsWith(`${file.toLowerCase()}/`));
  const targets = baseLinks.filter(([link]) => isListed(link) && !isLifted(link)).map((link) => linkTarget(...link));
  const isTarget = matcher(targets, { nocase: true });
  return (file) => (isListed(file) || isAbove(file) || isTarget(file)) && !isLifted(file);
}

function linkTarget(link: string, target: string): string {
  return path.posix.isAbsolute(target) ? target : path.posix.join(path.posix.dirname(link), target);
}

function guardSize(change: ChangedFile[], limit: number): string[] {
  const oldBlobs = new Set(change.map((file) => file.before?.blob));
  const counted = change.filter((file) => file.after && !oldBlobs.has(file.after.blob) && !isLockfile(file.path));
  const unreadable = counted.find((file) => (file.after?.size ?? 0) > LARGEST_READABLE);
  if (unreadable)
    return [
      `${unreadable.path} is over ${LARGEST_READABLE} bytes, too large to check. Take it out of the change. ${NO_SETTING}`,
    ];
  const growth = ({ before, after }: ChangedFile): number => Math.max(0, (after?.size ?? 0) - (before?.size ?? 0));
  const added = sumBy(counted, growth);
  if (added <= limit) return [];
  const largest = counted.sort((a, b) => growth(b) - growth(a)).slice(0, 5);
  const list = largest.map((file) => `${file.path} (${growth(file)})`).join(', ');
  return [
    `The change adds ${added} bytes; the limit is ${limit}. Leave out generated files and data. Largest: ${list}. A maintainer can raise the setting maxAddedBytes.`,
  ];
}
