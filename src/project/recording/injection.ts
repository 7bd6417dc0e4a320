// Puts into the scratch folder what a command's environment will point to.
import fs from 'node:fs';
import path from 'node:path';
import { uniq } from 'es-toolkit';
import { quote } from 'shell-quote';
import which from 'which';
import { bundled } from '../../support/package.ts';
import { preloadOption } from '../../toolchains/node/runners.ts';
import type { Runner, TestRun } from '../../toolchains/results/runner.ts';
import { RUNNERS } from '../../toolchains/toolchains.ts';

/** Set for the tests of runners that we do not get into. A runner that finds one of them was started by a test. */
const INSIDE_A_TEST = ['BATS_TEST_FILENAME', 'CTEST_INTERACTIVE_DEBUG_MODE', 'HARNESS_ACTIVE', 'TAP_CHILD_ID'];

/** Gives the command's environment. */
export function inject(run: TestRun, base: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { checkoutDir, recordsDir, hooksDir } = run;
  const shimsDir = path.join(hooksDir, 'bin');
  fs.cpSync(bundled('config/runners'), hooksDir, { recursive: true });
  for (const dir of [shimsDir, recordsDir]) fs.mkdirSync(dir, { recursive: true });
  for (const runner of RUNNERS) {
    // A shim for a missing program would make scripts believe that it is there.
    const programs = runner.shims?.filter((program) => which.sync(program, { nothrow: true, path: base.PATH })) ?? [];
    for (const program of programs) writeShim(path.join(shimsDir, program), hooksDir, selectorsFor(runner, run));
  }
  const added: Record<string, string> = Object.assign(
    { AUTORESEARCH_RECORDING: hooksDir },
    base.PATH ? { PATH: shimsDir + path.delimiter } : {},
    ...RUNNERS.map((runner) => runner.environment?.(run, base)),
  );
  const only = run.only && Object.fromEntries(RUNNERS.map((runner) => [runner.name, selectorsFor(runner, run)]));
  const settings = { checkoutDir, recordsDir, added, only, insideATest: INSIDE_A_TEST };
  fs.writeFileSync(path.join(hooksDir, 'run.json'), JSON.stringify(settings));
  const extended = Object.entries(added).map(([name, addition]) => [name, addition + (base[name] ?? '')]);
  return { ...base, ...Object.fromEntries(extended), AUTORESEARCH_RECORDING: hooksDir };
}

function selectorsFor({ name, selector }: Runner, { only = [] }: TestRun): string[] {
  return uniq(only.flatMap((test) => (test.runner === name && selector?.(test)) || []));
}

function writeShim(file: string, hooksDir: string, only: string[]): void {
  const variables = {
    program: path.basename(file),
    shims: path.dirname(file),
    node: process.execPath,
    preload: preloadOption(hooksDir),
  };
  const lines = [
    '#!/usr/bin/env bash',
    ...Object.entries(variables).map(([name, value]) => `_${name}=${quote([value])}`),
    `_nested=${INSIDE_A_TEST.map((name) => `$${name}`).join('')}`,
    `_only=(${quote(only)})`,
    `. ${quote([path.join(hooksDir, 'shim.sh')])}`,
  ];
  fs.writeFileSync(file, `${lines.join('\n')}\n`, { mode: 0o755 });
}
