// A repository has the suites that its settings list, or else those detected.

import { compact, isUndefined, omitBy, pickBy } from 'es-toolkit';
import type { Settings } from '../config/schema.ts';
import { Refusal } from '../support/errors.ts';
import { make } from '../toolchains/c/make.ts';
import type { Commands, Folder } from '../toolchains/kind.ts';
import { KINDS } from '../toolchains/toolchains.ts';
import { hasTests, type Suite } from '../workspace/suite.ts';
import { type Detected, detect, detectAtRoot, detectIn, nearestAbove } from './detect.ts';

type SuiteSettings = Pick<Settings, 'setup' | 'gates' | 'suites'>;
type Listed = NonNullable<Settings['suites']>[number];

/** `setup` and `gates` are the commands of the suite at the root, and `false` turns a step off in every suite. */
export function suitesFor(root: Folder, settings: SuiteSettings): Suite[] {
  const suites = settings.suites?.map((listed) => listedSuite(root, listed)) ?? detectedSuites(root, settings);
  const given = commandsGiven(settings);
  const hasRoot = suites[0]?.dir === '.';
  if (!hasRoot && (suites.length === 0 || Object.values(given).some(Boolean))) suites.unshift(suiteOf('.', undefined));
  const turnedOff = pickBy(given, (command) => command === '');
  return suites.map((suite, index) => {
    const twins = suites.slice(0, index).filter(({ name }) => name === suite.name).length;
    const overridden = withCommands(suite, index === 0 && suite.dir === '.' ? given : turnedOff);
    const kind = KINDS.find(({ name }) => name === suite.kind);
    const isDetected = settings.gates.lint === undefined && !settings.suites?.some(({ gates }) => gates?.lint);
    if (
      isDetected &&
      overridden.commands.lint &&
      kind?.lintsAsItTests?.(root.at(suite.dir), overridden.commands.test ?? '')
    )
      overridden.commands.lint = undefined;
    return { ...overridden, name: twins > 0 ? `${suite.name} (${twins + 1})` : suite.name };
  });
}

export function requireTestCommand(suites: Suite[]): void {
  if (hasTests(suites)) return;
  throw new Refusal(
    'No test command was found, and nothing merges untested.',
    'Set gates.test in .autoresearch/config.yaml, for example:\n  gates:\n    test: make test',
  );
}

/** A test command in the settings stands for all the tests, so nothing more is looked for. */
function detectedSuites(root: Folder, { gates }: SuiteSettings): Suite[] {
  const projects = gates.test === undefined ? detect(root) : compact([detectAtRoot(root)]);
  const isAlone = projects.filter(({ commands }) => commands.test).length <= 1;
  return projects.flatMap((project, index) => [
    { ...suiteOf(project.folder.dir, project), isOptional: !isAlone && !(index === 0 && project.folder === root) },
    ...(gates.test === undefined ? otherSuitesOf(project, projects) : []),
  ]);
}

/** A Makefile may stand beside any kind of project. */
function otherSuitesOf(project: Detected, all: Detected[]): Suite[] {
  const { kind, folder, commands } = project;
  const above = nearestAbove(project, all)?.folder;
  const own = kind.otherTests?.(folder, commands.test ?? '', above) ?? [];
  const isFirstThere = all.find((other) => other.folder.dir === folder.dir) === project;
  const others = own.length === 0 && isFirstThere ? (make.otherTests?.(folder, commands.test ?? '') ?? []) : own;
  const host = suiteOf(folder.dir, project);
  return others.map(({ name, command, startedBy }) => ({
    ...host,
    name: `${host.name} (${name})`,
    commands: { test: command },
    isOptional: true,
    startedBy,
  }));
}

function listedSuite(root: Folder, listed: Listed): Suite {
  const folder = root.at(listed.dir);
  if (folder.files.length === 0) {
    throw new Refusal(
      `The setting suites names ${listed.dir}, which has no committed files.`,
      "Name each suite's folder from the repository's root.",
    );
  }
  const kinds = KINDS.map(({ name }) => name);
  if (listed.kind !== undefined && !kinds.includes(listed.kind))
    throw new Refusal(`The setting suites names the unknown kind ${listed.kind}.`, `Use one of ${kinds.join(', ')}.`);
  const detected = suiteOf(folder.dir, detectIn(folder, root, listed.kind));
  return withCommands({ ...detected, paths: listed.paths ?? [] }, commandsGiven(listed));
}

function suiteOf(dir: string, project: Detected | undefined): Suite {
  const { kind, folder, commands = {} } = project ?? {};
  return {
    name: dir === '.' ? (kind?.name ?? 'the root') : kind ? `${kind.name} in ${dir}` : dir,
    kind: kind?.name,
    dir,
    commands,
    paths: [],
    packageName: folder && kind?.packageName?.(folder),
    setupOnlyFetches: Boolean(folder && kind?.setupOnlyFetches?.(folder)),
    isOptional: false,
  };
}

function commandsGiven({ setup, gates }: Partial<Pick<Settings, 'setup' | 'gates'>>): Commands {
  return omitBy({ setup, ...gates }, isUndefined);
}

function withCommands(suite: Suite, given: Commands): Suite {
  const setupOnlyFetches = suite.setupOnlyFetches && given.setup === undefined;
  return { ...suite, commands: { ...suite.commands, ...given }, setupOnlyFetches };
}
