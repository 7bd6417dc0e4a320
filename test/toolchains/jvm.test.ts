import fs from 'node:fs';
import { mapKeys } from 'es-toolkit';
import { expect } from 'vitest';
import { testWith } from '../support/needs.ts';
import { Project } from './project.ts';

/** Where Debian keeps its Java libraries and Maven's plugins. */
const REPOSITORY = '/usr/share/maven-repo';
/** Short builds end sooner without the optimizing compiler and the check of each class. */
const JAVA_TOOL_OPTIONS =
  '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote';
const SOURCES = 'src/test/java/calc';
const testClass = (name: string, body: string): Record<string, string> => ({
  [`${SOURCES}/${name}.java`]: `package calc;\nimport org.junit.*;\npublic class ${name} {\n${body}\n}\n`,
});
const TESTS = {
  ...testClass('ATest', '@Test public void passes() {}'),
  ...testClass(
    'BTest',
    '@Test public void fails() { Assert.assertEquals(1, 2); }\n@Ignore @Test public void skips() {}',
  ),
};
const RESULTS = ['failed calc.BTest: fails', 'passed calc.ATest: passes', 'skipped calc.BTest: skips'];
const TYPO = testClass('ATest', '@Test public void passes() { nothing(); }');
const typoIn = (folder: string) => ({
  file: `${folder}/ATest.java`,
  message: expect.stringMatching(/cannot find symbol.*nothing/s),
});

testWith('mvn', 'make')('reads Surefire behind make, reruns one class, and names what does not compile', async () => {
  const plugins = ['resources', 'compiler', 'surefire'].map((name) => {
    const artifact = `maven-${name}-plugin`;
    const versions = fs.readdirSync(`${REPOSITORY}/org/apache/maven/plugins/${artifact}`);
    const version = versions.sort(new Intl.Collator('en', { numeric: true }).compare).at(-1);
    return `<plugin><artifactId>${artifact}</artifactId><version>${version}</version></plugin>`;
  });
  const files = {
    ...TESTS,
    Makefile: 'test:\n\tmvn --batch-mode --settings settings.xml test\n',
    'settings.xml': `<settings><localRepository>../repository</localRepository>
      <mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf><url>file://${REPOSITORY}</url></mirror></mirrors></settings>`,
    'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>calc</groupId><artifactId>calc</artifactId><version>1</version>
      <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
      <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
      <build><plugins>${plugins.join('')}</plugins></build></project>`,
  };
  const project = new Project(files, { JAVA_TOOL_OPTIONS });
  const run = await project.run('make test');
  expect(run.list, run.log).toEqual(RESULTS);
  expect(run.named('fails')).toMatchObject({
    runner: 'Surefire',
    file: `${SOURCES}/BTest.java`,
    message: expect.stringMatching(/expected:<1> but was:<2>\n\tat calc.BTest.fails\(BTest.java:4\)$/),
  });
  const alone = await project.run('make test', { only: [run.named('passes')] });
  expect(alone).toMatchObject({ code: 0, list: ['passed calc.ATest: passes'] });
  project.write(TYPO);
  expect(await project.run('make test')).toMatchObject({ tests: [], loadFailures: [typoIn(SOURCES)] });
});

testWith('gradle', 'make')(
  'reads Gradle behind make, runs tests that are up to date, and names what does not compile',
  async () => {
    const files = {
      ...TESTS,
      Makefile: 'test:\n\tgradle --offline --no-daemon check\n',
      'settings.gradle': "rootProject.name = 'calc'",
      'gradle.properties': 'org.gradle.caching=true\n',
      'build.gradle': `plugins { id 'java' }
      dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
      test { ignoreFailures = true }`,
    };
    const project = new Project(files, { JAVA_TOOL_OPTIONS });
    const env = { GRADLE_USER_HOME: `${project.dir}/../gradle` };
    const run = await project.run('make test', { env });
    expect(run.list, run.log).toEqual(RESULTS);
    expect(run.named('fails')).toMatchObject({
      runner: 'Gradle',
      file: `${SOURCES}/BTest.java`,
      message: expect.stringContaining('expected:<1>'),
    });
    project.write({
      'settings.gradle': "rootProject.name = 'calc'\ninclude 'typo'",
      'typo/build.gradle': files['build.gradle'],
      ...mapKeys(TYPO, (_, file) => `typo/${file}`),
    });
    const again = await project.run('gradle --offline --no-daemon --build-cache check', {
      env,
      only: [run.named('fails')],
    });
    expect(again.list).toEqual(RESULTS);
    expect(again.log).toMatch(/^> Task :test$/m);
    expect(again.loadFailures).toMatchObject([typoIn(`typo/${SOURCES}`)]);
  },
);
