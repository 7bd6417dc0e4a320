import fs from 'node:fs';
import path from 'node:path';
import { pick, pickBy } from 'es-toolkit';
import { stringify } from 'yaml';
import { configJsonSchema } from '../config/json-schema.ts';
import { findRoot } from '../config/project.ts';
import { configFiles } from '../config/settings.ts';
import { Git } from '../git/git.ts';
import { suitesFor } from '../project/suites.ts';
import { readBundled } from '../support/package.ts';
import { fillTemplate } from '../support/template.ts';
import { readTextIfAny } from '../support/text.ts';
import { Folder } from '../toolchains/kind.ts';
import { KINDS } from '../toolchains/toolchains.ts';
import { fromRoot, hasTests, type Suite } from '../workspace/suite.ts';
import { findOwnAddress, stepsLeft, WORKFLOW_FILE, workflowText } from './action/workflow.ts';
import type { Flags } from './context.ts';
import { print, printJson } from './terminal.ts';

type InitFlags = Flags & { action?: boolean };

export async function init(flags: InitFlags): Promise<number> {
  const root = findRoot(flags.project ?? '.');
  const listed = await new Git(root, process.env).list([
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  ]);
  const folder = new Folder(root, listed);
  const suites = suitesFor(folder, { gates: {} });
  const files = Object.entries(await filesToWrite(root, configText(suites, previewOf(folder, suites)), flags)).map(
    ([file, text]) => ({
      file,
      written: writeIfAbsent(path.join(root, file), text),
    }),
  );
  const next = flags.action
    ? stepsLeft(readTextIfAny(path.join(root, WORKFLOW_FILE)) ?? '')
    : ['Check the set-up with `autoresearch doctor`.', 'Run an issue with `autoresearch 21`.'];

  if (flags.json)
    printJson({
      ...pick(suites[0] as Suite, ['kind', 'commands']),
      suites: suites.map((suite) => pick(suite, ['dir', 'kind', 'commands'])),
      files,
      next,
    });
  else {
    print(`${describeDetected(suites)}\n`);
    for (const { file, written } of files) print(written ? `Wrote ${file}` : `Kept  ${file}, which was there already`);
    print('\nNext');
    for (const [index, step] of next.entries()) print(`  ${index + 1}. ${step.replaceAll('\n', '\n     ')}`);
  }
  return 0;
}

/** Where the project has one under its other name, that name is used: a second file would clash with it or hide it. */
async function filesToWrite(root: string, config: string, flags: InitFlags): Promise<Record<string, string>> {
  const programs = ['.autoresearch/program.md', 'program.md'].filter((file) => fs.existsSync(path.join(root, file)));
  return {
    [configFiles(root)[0] ?? '.autoresearch/config.yaml']: config,
    '.autoresearch/config.schema.json': `${JSON.stringify(configJsonSchema(), null, 2)}\n`,
    [programs[0] ?? '.autoresearch/program.md']: readBundled('program.md'),
    ...(flags.action ? { [WORKFLOW_FILE]: workflowText(await findOwnAddress(process.env)) } : {}),
  };
}

/** Written so that it means the same as detection does, once its # signs are removed. */
function configText(suites: Suite[], preview: object | undefined): string {
  const settings = suites.map(({ dir, kind, startedBy, commands: { setup, ...gates } }) =>
    startedBy
      ? { dir, kind, setup: false, gates: { build: false, lint: false, ...gates } }
      : { dir, kind, setup, gates },
  );
  const { dir, setup, gates } = settings[0] as (typeof settings)[number];
  const isPlain = suites.length === 1 && dir === '.';
  const plain = { setup, gates: { ...gates, test: gates.test || 'make test' } };
  const yaml = stringify(isPlain ? plain : { suites: settings }, { lineWidth: 0 });
  const values = {
    hasTests: hasTests(suites),
    commands: yaml.trimEnd().split('\n'),
    hasPreview: preview !== undefined,
    preview: stringify({ preview }, { lineWidth: 0 }).trimEnd().split('\n'),
  };
  return fillTemplate(readBundled('config/templates/config.yaml.mustache'), values);
}

function previewOf(root: Folder, suites: Suite[]): object | undefined {
  const [preview] = suites.flatMap((suite) => {
    const server = KINDS.find(({ name }) => name === suite.kind)?.preview?.(root.at(suite.dir));
    return server ? { start: fromRoot(suite, server.start), url: `http://localhost:${server.port}`, pages: ['/'] } : [];
  });
  return preview;
}

function writeIfAbsent(file: string, text: string): boolean {
  if (fs.lstatSync(file, { throwIfNoEntry: false })) return false;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return true;
}

function describeDetected(suites: Suite[]): string {
  const heading = ({ kind, dir }: Suite): string =>
    kind
      ? `Detected a ${kind} project${dir === '.' ? '' : ` in ${dir}`}`
      : 'Detected no kind of project that autoresearch knows';
  const lines = suites.flatMap((suite) => [
    ...(suite.startedBy ? [] : [heading(suite)]),
    ...Object.entries(pickBy(suite.commands, Boolean)).map(([name, command]) => `  ${name.padEnd(5)}  ${command}`),
  ]);
  const warning = 'No test command was found, and nothing merges untested: set gates.test in the config.';
  return [...lines, ...(hasTests(suites) ? [] : [warning])].join('\n');
}
