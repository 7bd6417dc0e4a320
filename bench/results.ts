// What reading a test run's results costs: npx tsx bench/results.ts
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Recording } from '../src/project/recording/recording.ts';
import { bundled } from '../src/support/package.ts';
import { report, runEachAlone } from './project.ts';

const RESULTS = 100_000;
const PER_CHUNK = 500;
const MESSAGE = 'expected 41 to equal 42';

const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'autoresearch-bench-'));
const [checkoutDir, scratchDir] = [path.join(dir, 'checkout'), path.join(dir, 'scratch')];
const hasFailed = (index: number): boolean => index % 100 === 0;
const nameOf = (index: number): string => `TestAddsTwoNumbersAndCarries${index}`;
const suiteOf = (index: number): string => `test/area${Math.floor(index / 100)}`;

function* chunks(lineOf: (index: number) => string): Iterable<string> {
  for (let start = 1; start <= RESULTS; start += PER_CHUNK)
    yield Array.from({ length: PER_CHUNK }, (_, offset) => lineOf(start + offset)).join('');
}

function writeFile(file: string, ...parts: Iterable<string>[]): void {
  for (const part of parts) for (const text of part) fs.appendFileSync(file, text);
}

/** Each prepares its input, and gives the part of the reading that comes before `finish`. */
const FORMATS: Record<string, (recording: Recording) => () => void> = {
  'JUnit XML': () => {
    const failure = `<failure message="${MESSAGE}">at add (lib/math.js:1:1)</failure>`;
    const cases = chunks(
      (index) =>
        `<testcase classname="${suiteOf(index)}" name="${nameOf(index)}" time="0.01">${hasFailed(index) ? failure : ''}</testcase>\n`,
    );
    writeFile(path.join(checkoutDir, 'report.xml'), ['<testsuite>'], cases, ['</testsuite>']);
    return () => {};
  },
  TAP: (recording) => () => {
    recording.read('TAP version 13\n', 'stdout');
    const pointOf = (index: number): string =>
      hasFailed(index)
        ? `not ok ${index} - ${nameOf(index)}\n  ---\n  message: ${MESSAGE}\n  ...\n`
        : `ok ${index} - ${nameOf(index)}\n`;
    for (const chunk of chunks(pointOf)) recording.read(chunk, 'stdout');
  },
  'cargo test': (recording) => () => {
    recording.read(`running ${RESULTS} tests\n`, 'stdout');
    for (const chunk of chunks((index) => `test ${nameOf(index)} ... ${hasFailed(index) ? 'FAILED' : 'ok'}\n`))
      recording.read(chunk, 'stdout');
  },
  preload: (recording) => {
    recording.environment(process.env);
    const records = chunks((index) => {
      const file = `${suiteOf(index)}.js`;
      const test = { runner: 'node:test', id: `0:${index}:1:${nameOf(index)}`, suite: file, file, name: nameOf(index) };
      const end = hasFailed(index) ? { status: 'failed', message: MESSAGE } : { status: 'passed' };
      return `${JSON.stringify({ ...test, within: 'file', status: 'begun' })}\n${JSON.stringify({ ...test, ...end })}\n`;
    });
    writeFile(path.join(scratchDir, 'records/1'), records);
    return () => {};
  },
  'go test': (recording) => {
    const events = chunks((index) => {
      const [Package, Test, Action] = [suiteOf(index), nameOf(index), hasFailed(index) ? 'fail' : 'pass'];
      return [
        { Action: 'run' },
        { Action: 'output', Output: `=== RUN   ${Test}\n` },
        { Action: 'output', Output: `--- ${Action.toUpperCase()}: ${Test} (0.00s)\n` },
        { Action, Elapsed: 0 },
      ]
        .map((event) => `${JSON.stringify({ Time: '2026-01-01T00:00:00.000000000Z', Package, Test, ...event })}\n`)
        .join('');
    });
    writeFile(path.join(dir, 'events'), events);
    fs.writeFileSync(path.join(dir, 'go'), `#!/bin/sh\nexec cat "${dir}/events"\n`, { mode: 0o755 });
    const NODE_OPTIONS = `--require "${bundled('bench/peak-memory.cjs')}"`;
    const env = recording.environment({ PATH: `${dir}:${process.env.PATH}`, NODE_OPTIONS });
    return () => {
      const output = execFileSync('go', ['test'], { cwd: checkoutDir, env, encoding: 'utf8' });
      report('go test, MB in the shim', Number(output.trim().split('\n').at(-1)), { atMost: 200 });
    };
  },
};

async function measure(format: string): Promise<void> {
  for (const folder of [checkoutDir, scratchDir]) fs.mkdirSync(folder);
  const recording = new Recording({ checkoutDir, scratchDir, command: '', reportGlobs: ['*.xml'] });
  const read = FORMATS[format]?.(recording) ?? (() => readOrdinaryOutput(recording));
  const started = performance.now();
  read();
  const { tests } = await recording.finish();
  report(`${format}, seconds`, (performance.now() - started) / 1000, { atMost: format in FORMATS ? 2 : 5 });
  report(`${format}, MB`, process.resourceUsage().maxRSS / 1024, { atMost: 200 });
  if (tests.length !== (format in FORMATS ? RESULTS : 0)) throw new Error(`${format} gave ${tests.length} results.`);
}

function readOrdinaryOutput(recording: Recording): void {
  const chunk = Buffer.from('    a line that a test logged while it was running: 200 OK in 3 ms\n'.repeat(1000));
  for (let size = 0; size < 1e9; size += chunk.length) recording.read(chunk.toString(), 'stdout');
}

try {
  const [format] = process.argv.slice(2);
  if (format) await measure(format);
  else await runEachAlone(import.meta.filename, [...Object.keys(FORMATS), '1 GB of other output']);
} finally {
  fs.rmSync(dir, { recursive: true });
}
