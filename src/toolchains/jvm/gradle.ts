import type { Runner } from '../results/runner.ts';

export const gradleTest: Runner = {
  name: 'Gradle',
  // Results from the build cache are those of an earlier run. The flag would override the property.
  environment: () => ({ GRADLE_OPTS: '-Dorg.gradle.caching=false -Dorg.gradle.continue=true ' }),
  command: (command) => command.replace(/(\bgradlew? (?:[^;&|]* )?)--build-cache\b/g, '$1--no-build-cache'),
};
