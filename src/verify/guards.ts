import path from 'node:path';
import { sumBy } from 'es-toolkit';
import picomatch from 'picomatch';
import type { Rules } from '../config/rules.ts';
import { AGENT_INSTRUCTIONS, AGENT_SETTINGS, OUTSIDE_CI, WORKFLOW_FOLDERS } from '../config/special-files.ts';
import {
  type ChangedFile,
  isLockfile,
  LARGEST_READABLE,
  type Links,
  type Revision,
  SUBMODULE,
  SYMLINK,
} from '../git/change.ts';
import type { Session } from '../session/session.ts';
import { type Matcher, matcher } from '../support/globs.ts';
import { count, listSome } from '../support/text.ts';
import type { Secret } from './secrets.ts';
import { findSecrets } from './secrets.ts';
import type { Found, Verifier } from './verifier.ts';

const PROTECTED: string[] = [
  ...['.autoresearch', 'program.md', '.gitmodules', '.lfsconfig', '.secretlintignore', '.secretlintrc*'],
  ...['.github/actions', '.gitlab-ci.yml', ...WORKFLOW_FOLDERS, ...OUTSIDE_CI],
  ...[...AGENT_INSTRUCTIONS, ...AGENT_SETTINGS],
  // A file committed here could stand in for the test runner itself.
  ...['node_modules', '.venv'],
];

const isEnvFile: Matcher = matcher(['**/.env', '**/.env.*']);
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
    return names.length > 0 ? { ...found, doubts: [{ text, names }] } : found;
  },
};

export async function violationsIn({ workspace, settings, rules }: Session, revision: Revision): Promise<string[]> {
  const { store } = workspace;
  const [change, baseLinks] = await Promise.all([store.change(revision), store.links(revision.base)]);
  return guard(change, { ...settings, secrets: rules.secrets }, baseLinks);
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
}

/** What is wrong with the change itself, each as an instruction to the next implementer. */
export async function guard(
  change: ChangedFile[],
  rules: GuardRules,
  baseLinks: Links,
  isProtected: Matcher = protection(rules, baseLinks),
): Promise<string[]> {
  const isLifted = matcher(rules.unprotect);
  return [
    ...change.flatMap((file) => guardFile(file, isProtected, isLifted)),
    ...guardSize(change, rules.maxAddedBytes),
    ...(await findSecrets(change, rules.secrets)).map(describeSecret),
  ];
}

function describeSecret({ file, line, kind }: Secret): string {
  return `${file}:${line} holds a secret (${kind}). Remove it and read it from the environment; a test can build a fake one at run time.`;
}

function guardFile({ path: file, before, after }: ChangedFile, isProtected: Matcher, isLifted: Matcher): string[] {
  if (isProtected(file)) return [`${file} is protected. ${before ? 'Put it back as the base has it' : 'Remove it'}.`];
  if (before?.mode === SUBMODULE || after?.mode === SUBMODULE)
    return [`${file} is a submodule. Leave it as the base has it.`];
  if (!after) return [];
  if (after.mode === SYMLINK) {
    const target = linkTarget(file, after.text);
    if (/^(\/|\.\.(\/|$)|\.git(\/|$))/i.test(target) || isProtected(target)) {
      return [`${file} links to ${after.text}, which is protected or outside the project's files. Remove the link.`];
    }
  }
  if (isEnvFile(file) && path.basename(file).startsWith('.env') && !ENV_TEMPLATE.test(file) && !isLifted(file)) {
    return [`${file} is a file for secrets. Take it out of the change; name new variables in .env.example.`];
  }
  if (path.basename(file) === '.gitattributes' && addsFilter(after.text, before?.text ?? '') && !isLifted(file)) {
    return [`${file} sets a new filter, which would hide what files hold from the review. Take that line out.`];
  }
  if (CONFLICT_MARKER.test(after.text) && !CONFLICT_MARKER.test(before?.text ?? '')) {
    return [`${file} still has conflict markers. Resolve the conflict, keeping the intent of both sides.`];
  }
  return [];
}

function addsFilter(after: string, before: string): boolean {
  return after.split('\n').some((line) => /\sfilter=/.test(line) && !before.split('\n').includes(line));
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
    return [`${unreadable.path} is over ${LARGEST_READABLE} bytes, too large to check. Take it out of the change.`];
  const growth = ({ before, after }: ChangedFile): number => Math.max(0, (after?.size ?? 0) - (before?.size ?? 0));
  const added = sumBy(counted, growth);
  if (added <= limit) return [];
  const largest = counted.sort((a, b) => growth(b) - growth(a)).slice(0, 5);
  const list = largest.map((file) => `${file.path} (${growth(file)})`).join(', ');
  return [
    `The change adds ${added} bytes; the limit (maxAddedBytes) is ${limit}. Leave out generated files and data. Largest: ${list}.`,
  ];
}
