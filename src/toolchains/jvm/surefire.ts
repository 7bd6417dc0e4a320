import path from 'node:path';
import type { Runner } from '../results/runner.ts';

const NAME = 'Surefire';

// Without a file, the suite may be a display name, which would select nothing.
const selector: Runner['selector'] = ({ suite, file }) =>
  file && `${suite.replace(/\$.*/, '')}${suite.includes('$') ? '*' : ''}`;

export const surefire: Runner = {
  name: NAME,
  shims: ['mvn'],
  selector,
  testsIn: (file) => [{ suite: path.posix.parse(file).name, name: '' }],
  // Unlike the shim, MAVEN_OPTS also reaches ./mvnw.
  environment({ only = [] }): Record<string, string> {
    const classes = [...new Set(only.filter(({ runner }) => runner === NAME).map(selector))].join(',');
    return classes
      ? { MAVEN_OPTS: `-Dtest=${classes} -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false ` }
      : {};
  },
};
