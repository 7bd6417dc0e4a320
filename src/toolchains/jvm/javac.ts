// The errors of javac and kotlinc, as Maven and Gradle print them.
import path from 'node:path';
import querystring from 'node:querystring';
import { detach, extend } from '../results/messages.ts';
import type { Reader, Runner, TestRun } from '../results/runner.ts';

const ERROR = /(?:\[ERROR\] |e: (?:file:\/\/)?)?(\/.+?\.(?:java|kt)):(?:\[\d+,\d+\] |\d+: error: |\d+:\d+ | \(\d+, )/;
const MAVEN_VERDICT = /\[ERROR\] Failed to execute goal .*Compilation failure/;
const GRADLE_VERDICT = /Execution failed for task '.*:compile\w*'/;

export const javac: Runner = { name: 'javac', reader };

function reader({ checkoutDir }: TestRun): Reader {
  /** By file. A test may print such errors too, so they count only once the build has given its verdict. */
  const errors = new Map<string, string>();
  let runner = '';
  return {
    sections: {
      opening: new RegExp([ERROR, MAVEN_VERDICT, GRADLE_VERDICT].map(({ source }) => source).join('|')),
      open(line) {
        if (MAVEN_VERDICT.test(line)) runner = 'Surefire';
        else if (GRADLE_VERDICT.test(line)) runner = 'Gradle';
        const source = line.includes('Failed to execute goal') ? undefined : ERROR.exec(detach(line))?.[1];
        const file =
          source && path.relative(checkoutDir, line.includes('file://') ? querystring.unescape(source) : source);
        // Maven prints each error twice.
        if (!file || errors.get(file)?.includes(line)) return () => false;
        const add = (text: string): boolean => Boolean(errors.set(file, extend(errors.get(file), `${text}\n`)));
        add(line);
        // javac quotes the line of source, which need not be indented like the rest.
        let quoted = line.startsWith('/') ? 1 : 0;
        return (next) => (quoted-- > 0 || /^(?:\[ERROR\] )?\s+\S/.test(next)) && add(next);
      },
    },
    finish: () =>
      runner ? [{ loadFailures: [...errors].map(([file, message]) => ({ runner, suite: file, file, message })) }] : [],
  };
}
