// Finds a repository's suites from its tracked files.
import path from 'node:path';
import { compact, escapeRegExp, uniq } from 'es-toolkit';
import { make } from '../toolchains/c/make.ts';
import { type Commands, type Folder, isInside, type Kind, NOT_OURS } from '../toolchains/kind.ts';
import { node } from '../toolchains/node/kind.ts';
import { KINDS } from '../toolchains/toolchains.ts';

const MARKS_A_PROJECT =
  /^(.+)\/(?:go\.mod|Cargo\.toml|package\.json|pyproject\.toml|setup\.py|pytest\.ini|requirements[^/]*\.txt|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|(?:GNUm|M|m)akefile|CMakeLists\.txt|Gemfile|Rakefile|gems\.rb|[^/]+\.gemspec)$|^(.+)\/tests?\/[^/]+\.bats$/;
/** A project in one of these is test data, or builds the manual. */
const NOT_A_PROJECT = /(?:^|\/)(?:tests?|testing|specs?|e2e|docs?)\//i;

export interface Detected {
  kind: Kind;
  folder: Folder;
  commands: Commands;
}

/** The root's main project, if it has one, comes first. A project without tests is kept only to set up its members. */
export function detect(root: Folder): Detected[] {
  const all = projectsIn(root, []);
  const dirs = uniq(compact(root.files.map((file) => MARKS_A_PROJECT.exec(file)?.slice(1).find(Boolean))));
  for (const dir of dirs.sort().filter((name) => !NOT_OURS.test(`${name}/`) && !NOT_A_PROJECT.test(`${name}/`)))
    all.push(...projectsIn(root.at(dir), all));

  const main = mainOf(all.filter(({ folder }) => folder === root));
  const tested: Detected[] = [];
  for (const project of all.map((one) => (one.folder === root && one.kind === main?.kind ? main : one)))
    if (isTested(project) && !tested.some((other) => runsTestsOf(other, project))) tested.push(project);
  if (tested.length === 0) return compact([main]);
  // The members of a Node workspace have no setup of their own.
  return uniq(
    tested.flatMap((one) => compact([one.kind === node && !one.commands.setup && nearestAbove(one, all), one])),
  );
}

/** The root's project, as it is set up and built for a test command from the settings. */
export function detectAtRoot(root: Folder): Detected | undefined {
  const projects = projectsIn(root, []).filter(({ kind }) => !kind.isAllOrNothing);
  return mainOf(projects, ({ commands }) => Boolean(commands.test));
}

/** The project of this kind in a folder, or the main one there. */
export function detectIn(folder: Folder, root: Folder, kindName: string | undefined): Detected | undefined {
  const around = detect(root).filter(
    (other) => other.folder.dir !== folder.dir && isInside(other.folder.dir, folder.dir),
  );
  const projects = KINDS.filter(({ name }) => name === (kindName ?? name)).flatMap((kind) => {
    const commands = kind.commandsIn(folder, nearestAbove({ kind, folder }, around)?.folder);
    return commands ? { kind, folder, commands } : [];
  });
  return mainOf(projects);
}

/** The first kind that has tests. Where only Make has them, it is set up as the other kind would be. */
function mainOf(projects: Detected[], hasTests: (project: Detected) => boolean = isTested): Detected | undefined {
  const main = projects.find(hasTests) ?? projects.find(({ commands }) => commands.test) ?? projects[0];
  if (main?.kind !== make) return main;
  return { ...main, commands: { setup: projects[0]?.commands.setup, ...main.commands } };
}

/** Leaves out what belongs to a project further up. */
function projectsIn(folder: Folder, known: Detected[]): Detected[] {
  return KINDS.flatMap((kind) => {
    const above = nearestAbove({ kind, folder }, known)?.folder;
    const commands = kind.commandsIn(folder, above);
    return commands && !(above && (kind.isPartOf?.(folder, above) ?? true)) ? { kind, folder, commands } : [];
  });
}

export function nearestAbove({ kind, folder }: Omit<Detected, 'commands'>, projects: Detected[]): Detected | undefined {
  return projects.findLast(
    (other) => other.kind === kind && other.folder !== folder && isInside(other.folder.dir, folder.dir),
  );
}

function isTested({ kind, folder, commands }: Detected): boolean {
  return Boolean(commands.test) && (kind.hasTests?.(folder) ?? true);
}

/** Whether one project's test script runs the other's tests. Beside another kind, a Makefile only wraps its commands. */
function runsTestsOf(runner: Detected, { kind, folder }: Detected): boolean {
  const script = runner.kind.testScript?.(runner.folder) ?? '';
  if (runner.folder === folder) return kind === make || kind.runner.test(script);
  if (!isInside(runner.folder.dir, folder.dir)) return false;
  const dir = escapeRegExp(path.posix.relative(runner.folder.dir, folder.dir));
  const entersIt = new RegExp(
    String.raw`(?:\bcd|-C|--prefix|--cwd|--dir|--workspace|-w)[ =](?:\./)?${dir}/?(?:[ ;&].*)test`,
  );
  return kind === make || entersIt.test(script);
}
