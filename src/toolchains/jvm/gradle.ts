import fs from 'node:fs';
import { globSync } from 'tinyglobby';
import type { Runner } from '../results/runner.ts';
import { jvmReports } from './reports.ts';

const NAME = 'Gradle';

export const gradleTest: Runner = {
  name: NAME,
  // Results from the build cache are those of an earlier run. The flag would override the property.
  environment: () => ({ GRADLE_OPTS: '-Dorg.gradle.caching=false -Dorg.gradle.continue=true ' }),
  command: (command) => command.replace(/(\bgradlew? (?:[^;&|]* )?)--build-cache\b/g, '$1--no-build-cache'),
  reader({ checkoutDir }) {
    // A task that misses one of its outputs is not UP-TO-DATE.
    const options = { cwd: checkoutDir, absolute: true, followSymbolicLinks: false, ignore: ['**/{node_modules,src}'] };
    for (const file of globSync('**/build/test-results/*/binary/*', options)) fs.rmSync(file);
    return jvmReports(NAME, checkoutDir, 'build', 'test-results/**/TEST-*.xml');
  },
};
