import fs from 'node:fs';
import path from 'node:path';
import { memoize } from 'es-toolkit';
import { readJunit } from '../results/junit.ts';
import { watchReports } from '../results/report-files.ts';
import type { Reader, Readout } from '../results/runner.ts';

const SOURCES = Object.entries({ java: 'java', kotlin: 'kt', groovy: 'groovy', scala: 'scala' });

/** Reads the reports that a build tool writes to `glob`, below the folder `output` of each module. */
export function jvmReports(runner: string, checkoutDir: string, output: string, glob: string): Reader {
  // A build within a build's output, or within sources, is one that a test started.
  const written = watchReports(
    checkoutDir,
    [`**/${output}/${glob}`],
    [`**/${output}/**/${output}`, '**/src/{test,main,it}'],
  );
  return {
    async finish() {
      const readouts: Readout[] = [];
      for (const report of written()) {
        const moduleDir = report.slice(0, report.lastIndexOf(`/${output}/`));
        const fileOf = memoize((className: string) => sourceOf(className, moduleDir));
        const tests = await readJunit(runner, report, checkoutDir);
        for (const test of tests) {
          const file = fileOf(test.suite);
          if (file) test.file = path.relative(checkoutDir, file);
        }
        readouts.push({ tests });
      }
      return readouts;
    },
  };
}

function sourceOf(className: string, moduleDir: string): string | undefined {
  const stem = className.replace(/\$.*/, '').replaceAll('.', '/');
  return SOURCES.map(([language, extension]) =>
    path.join(moduleDir, 'src/test', language, `${stem}.${extension}`),
  ).find((file) => fs.existsSync(file));
}
