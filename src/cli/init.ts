import fs from 'node:fs';
import path from 'node:path';
import { pickBy } from 'es-toolkit';
import { stringify } from 'yaml';
import { findOwnAddress, stepsLeft, WORKFLOW_FILE, workflowText } from '../action/workflow.ts';
import { type Commands, detect } from '../config/detect.ts';
import { configJsonSchema } from '../config/json-schema.ts';
import { findRoot } from '../config/project.ts';
import { configFiles } from '../config/settings.ts';
import { readBundled } from '../support/package.ts';
import { fillTemplate } from '../support/template.ts';
import { readTextIfAny } from '../support/text.ts';
import type { Flags } from './context.ts';
import { print, printJson } from './terminal.ts';

type InitFlags = Flags & { action?: boolean };

export async function init(flags: InitFlags): Promise<number> {
  const root = findRoot(flags.project ?? '.');
  const { kind, commands } = detect(root);
  const files = Object.entries(await filesToWrite(root, commands, flags)).map(([file, text]) => ({
    file,
    written: writeIfAbsent(path.join(root, file), text),
  }));
  const next = flags.action
    ? stepsLeft(readTextIfAny(path.join(root, WORKFLOW_FILE)) ?? '')
    : ['Check the set-up with `autoresearch doctor`.', 'Run an issue with `autoresearch 21`.'];

  if (flags.json) printJson({ kind, commands, files, next });
  else {
    print(`${describeDetected(kind, commands)}\n`);
    for (const { file, written } of files) print(written ? `Wrote ${file}` : `Kept  ${file}, which was there already`);
    print('\nNext');
    for (const [index, step] of next.entries()) print(`  ${index + 1}. ${step.replaceAll('\n', '\n     ')}`);
  }
  return 0;
}

/** Where the project has one under its other name, that name is used: a second file would clash with it or hide it. */
async function filesToWrite(root: string, commands: Commands, flags: InitFlags): Promise<Record<string, string>> {
  const programs = ['.autoresearch/program.md', 'program.md'].filter((file) => fs.existsSync(path.join(root, file)));
  return {
    [configFiles(root)[0] ?? '.autoresearch/config.yaml']: configText(commands),
    '.autoresearch/config.schema.json': `${JSON.stringify(configJsonSchema(), null, 2)}\n`,
    [programs[0] ?? '.autoresearch/program.md']: readBundled('program.md'),
    ...(flags.action ? { [WORKFLOW_FILE]: workflowText(await findOwnAddress(process.env)) } : {}),
  };
}

function configText({ setup, ...gates }: Commands): string {
  const yaml = stringify({ setup, gates: { ...gates, test: gates.test ?? 'make test' } }, { lineWidth: 0 });
  const values = { hasTests: Boolean(gates.test), commands: yaml.trimEnd().split('\n') };
  return fillTemplate(readBundled('config/templates/config.yaml.mustache'), values);
}

function writeIfAbsent(file: string, text: string): boolean {
  if (fs.lstatSync(file, { throwIfNoEntry: false })) return false;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return true;
}

function describeDetected(kind: string | undefined, commands: Commands): string {
  return [
    kind ? `Detected a ${kind} project` : 'Detected no kind of project that autoresearch knows',
    ...Object.entries(pickBy(commands, Boolean)).map(([name, command]) => `  ${name.padEnd(5)}  ${command}`),
    ...(commands.test ? [] : ['No test command was found, and nothing merges untested: set gates.test in the config.']),
  ].join('\n');
}
