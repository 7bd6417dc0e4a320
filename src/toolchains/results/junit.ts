// JUnit XML, as named by `tests.report` or written by Surefire and Gradle.
import fs from 'node:fs';
import path from 'node:path';
import { Parser } from 'htmlparser2';
import * as z from 'zod';
import { detach, extend } from './messages.ts';
import { watchReports } from './report-files.ts';
import type { Readout, Runner } from './runner.ts';
import type { TestCase } from './test-case.ts';

const NAME = 'JUnit XML';

const attributesSchema = z.object({
  name: z.string().default(''),
  classname: z.string().default(''),
  file: z.string().optional(),
  /** GoogleTest and CTest mark a disabled test only here. */
  status: z.string().optional(),
});

export const junitReports: Runner = {
  name: NAME,
  reader({ checkoutDir, reportGlobs }) {
    const written = watchReports(checkoutDir, reportGlobs);
    return {
      async finish() {
        const readouts: Readout[] = [];
        for (const file of written())
          readouts.push({ tests: await readJunit(NAME, file, checkoutDir), mayRepeat: true });
        return readouts;
      },
    };
  },
};

/** A report that was cut off gives the tests that are whole. */
export async function readJunit(runner: string, report: string, checkoutDir: string): Promise<TestCase[]> {
  const tests: TestCase[] = [];
  const suites: string[] = [];
  let test: TestCase | undefined;
  let summary: string | undefined;
  let details = '';
  const parser = new Parser(
    {
      onopentag(tag, attributes) {
        if (tag === 'testsuite') suites.push(attributes.name ?? '');
        else if (tag === 'testcase') test = testOf(runner, attributes, suites.at(-1) ?? '', checkoutDir);
        else if (tag === 'skipped' && test?.status === 'passed') test.status = 'skipped';
        else if (tag === 'failure' || tag === 'error') [summary, details] = [attributes.message ?? '', ''];
      },
      ontext(text) {
        if (summary !== undefined) details = extend(details, text);
      },
      onclosetag(tag) {
        if (tag === 'testsuite') suites.pop();
        else if (tag === 'testcase' && test) {
          tests.push(test);
          test = undefined;
        } else if ((tag === 'failure' || tag === 'error') && summary !== undefined) {
          const message = details.includes(summary) ? details : `${summary}\n${details}`;
          if (test) Object.assign(test, { status: 'failed', message: extend(test.message, `${message}\n`) });
          summary = undefined;
        }
      },
    },
    { xmlMode: true },
  );
  // Without parser.end(), which would close a test that was cut off before its failure.
  for await (const chunk of fs.createReadStream(report, 'utf8')) parser.write(chunk);
  return tests;
}

function testOf(runner: string, attributes: unknown, enclosing: string, checkoutDir: string): TestCase {
  const { name, classname, file, status } = attributesSchema.parse(attributes);
  const suite = detach((classname || enclosing).replaceAll(`${checkoutDir}/`, ''));
  const test: TestCase = {
    runner,
    suite,
    // Surefire leaves a failed @BeforeClass without a name.
    name: detach(name.replaceAll(`${checkoutDir}/`, '')) || suite,
    status: status === 'notrun' || status === 'disabled' ? 'skipped' : 'passed',
  };
  if (file) test.file = detach(path.isAbsolute(file) ? path.relative(checkoutDir, file) : path.normalize(file));
  return test;
}
