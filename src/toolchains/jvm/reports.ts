import fs from 'node:fs';
import path from 'node:path';
import { memoize } from 'es-toolkit';
import { globSync } from 'tinyglobby';
import { readJunit } from '../results/junit.ts';
import { watchReports } from '../results/report-files.ts';
import type { Readout, Runner } from '../results/runner.ts';
import type { TestCase } from '../results/test-case.ts';

const SOURCES = Object.entries({ java: 'java', kotlin: 'kt', groovy: 'groovy', scala: 'scala' });

/** Gradle has a folder for each task. Below Maven's, TestNG keeps copies. */
const PLACES = [
  { runner: 'Surefire', folder: 'target/surefire-reports', files: 'TEST-*.xml' },
  // Maven's integration tests. They have no selector, since -Dtest would have Surefire run them without their setup.
  { runner: 'Failsafe', folder: 'target/failsafe-reports', files: 'TEST-*.xml' },
  { runner: 'Gradle', folder: 'build/test-results', files: '**/TEST-*.xml' },
];
const REPORTS = PLACES.map(({ folder, files }) => `**/${folder}/${files}`);

/** One reader for Maven's and Gradle's reports, since each search for them walks the whole checkout. */
export const jvmReports: Runner = {
  name: 'JVM reports',
  reader({ checkoutDir }) {
    // A task of Gradle's that misses one of its outputs is not UP-TO-DATE.
    const options = { cwd: checkoutDir, absolute: true, followSymbolicLinks: false, ignore: ['**/{node_modules,src}'] };
    for (const file of globSync('**/build/test-results/*/binary/*', options)) fs.rmSync(file);
    const written = watchReports(checkoutDir, REPORTS, ['**/src/{test,main,it}']);
    return {
      async finish() {
        const [reports, readouts]: [string[], Readout[]] = [written(), []];
        for (const { runner, folder } of PLACES)
          for (const report of reports.filter((file) => file.includes(`/${folder}/`, checkoutDir.length))) {
            const moduleDir = report.slice(0, report.lastIndexOf(`/${folder}/`));
            if (isWithinOutput(path.relative(checkoutDir, moduleDir), folder)) continue;
            readouts.push({ tests: await testsIn(report, runner, moduleDir, checkoutDir) });
          }
        return readouts;
      },
    };
  },
};

/** A build within the same tool's output, as one within sources, is one that a test started. */
function isWithinOutput(moduleDir: string, reportFolder: string): boolean {
  return moduleDir.split('/').includes(path.dirname(reportFolder));
}

async function testsIn(report: string, runner: string, moduleDir: string, checkoutDir: string): Promise<TestCase[]> {
  const fileOf = memoize((className: string) => sourceOf(className, moduleDir));
  const tests = await readJunit(runner, report, checkoutDir);
  for (const test of tests) {
    const file = fileOf(test.suite);
    if (file) test.file = path.relative(checkoutDir, file);
  }
  return tests;
}

function sourceOf(className: string, moduleDir: string): string | undefined {
  const stem = className.replace(/\$.*/, '').replaceAll('.', '/');
  return SOURCES.map(([language, extension]) =>
    path.join(moduleDir, 'src/test', language, `${stem}.${extension}`),
  ).find((file) => fs.existsSync(file));
}
