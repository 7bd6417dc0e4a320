import { uniq } from 'es-toolkit';
import type { Kind } from '../kind.ts';

const JVM_SOURCES = /\.(?:java|kts?|scala|groovy)$/;

const CHECKS = ['checkstyle', 'spotless.check', 'pmd', 'cpd', 'spotbugs', 'jacoco', 'rat', 'enforcer', 'maven.javadoc'];

export const maven: Kind = {
  name: 'Maven',
  sources: JVM_SOURCES,
  fetchesAsItBuilds: true,
  runner: /\bmvnw?\b/,
  commandsIn: (folder) =>
    folder.has('pom.xml') && { test: `${folder.has('mvnw') ? './mvnw' : 'mvn'} --batch-mode verify` },
  trim: async (command) => ({
    command: command.replace(/\bmvnw?(?= )/, `$& ${CHECKS.map((name) => `-D${name}.skip`).join(' ')}`),
  }),
};

export const gradle: Kind = {
  name: 'Gradle',
  sources: JVM_SOURCES,
  fetchesAsItBuilds: true,
  runner: /\bgradlew?\b/,
  // Beside a pom.xml, it is another way to run the same tests.
  commandsIn: (folder) =>
    folder.holds(/^(?:build|settings)\.gradle(?:\.kts)?$/) &&
    !folder.has('pom.xml') && { test: `${folder.has('gradlew') ? './gradlew' : 'gradle'} --no-daemon check` },
  otherTests(folder, command) {
    const tasks = folder.files.flatMap(
      (file) => /(?:^|\/)src\/((?:integration|functional)Test)\//.exec(file)?.[1] ?? [],
    );
    return uniq(tasks).map((name) => ({ name, command: command.replace(/check$/, name), startedBy: [name] }));
  },
  trim: async (command) => ({ command: command.replace(/--no-daemon check$/, '--no-daemon test') }),
};
