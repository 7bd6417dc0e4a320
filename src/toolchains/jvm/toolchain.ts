import { LINES } from '../formats.ts';
import type { Toolchain } from '../toolchain.ts';
import { gradleTest } from './gradle.ts';
import { javac } from './javac.ts';
import { gradle, maven } from './kind.ts';
import { mavenSettings } from './maven-settings.ts';
import { jvmReports } from './reports.ts';
import { surefire } from './surefire.ts';
import { javaSyntax } from './syntax.ts';

export const jvmToolchain: Toolchain = {
  kinds: [maven, gradle],
  manifests: /(?:^|\/)(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/,
  runners: [surefire, gradleTest, jvmReports, javac],
  languages: [
    { name: 'Java', marks: '.java', syntax: javaSyntax },
    { name: 'Groovy', marks: '.groovy' },
    { name: 'Kotlin', marks: '.kt' },
    { name: 'Scala', marks: '.scala' },
  ],
  files: {
    tests: ['**/src/{integrationTest,androidTest,testFixtures}/**'],
    runnerSettings: ['**/{.mvn,mvnw,gradlew}'],
    lintSettings: ['**/{checkstyle*.xml,spotbugs*.xml,pmd*.xml,detekt.yml}'],
    buildFiles: ['**/{pom.xml,build.gradle,build.gradle.kts}'],
    packageLists: ['**/{pom.xml,*.gradle,*.gradle.kts,*.versions.toml}'],
    setupInputs: ['**/{pom.xml,*.gradle,*.gradle.kts,*.versions.toml}'],
  },
  variables: 'JAVA_* JDK_* MAVEN_* M2_HOME GRADLE_* ANDROID_{HOME,SDK_ROOT} SDKMAN_*',
  pathVariables: '{JAVA,JDK,MAVEN,M2,GRADLE,ANDROID}_HOME JAVA_HOME_* ANDROID_SDK_ROOT',
  installations: (env) => [env.SDKMAN_DIR || '~/.sdkman', '~/.m2/toolchains.xml'],
  cachePaths: ['~/.m2/repository/', '~/.m2/wrapper/', '~/.gradle/caches/', '~/.gradle/wrapper/', '~/.gradle/jdks/'],
  registries: ['repo.maven.apache.org', 'repo1.maven.org', 'plugins.gradle.org', 'plugins-artifacts.gradle.org'],
  loginVariables: /^ORG_GRADLE_PROJECT_(?!signing|mavenCentral|sonatype|ossrh)\w+(?:Username|Password)$/,
  configFiles: (env, root) => [
    ...['settings.xml', 'settings-security.xml'].map((name) => ({
      file: `~/.m2/${name}`,
      format: mavenSettings(root),
      isLogin: (key: string) => key === 'value' || key === 'master',
      isWithheld: (key: string) => key === 'proxies' || key.startsWith('gpg.'),
    })),
    {
      file: `${env.GRADLE_USER_HOME || '~/.gradle'}/gradle.properties`,
      seenAt: '~/.gradle/gradle.properties',
      format: LINES,
      isLogin: (key) => /pass|pwd/i.test(key),
      isWithheld: (key) => /^(?:signing|mavenCentral|sonatype|ossrh|gradle\.publish)|\.proxy[A-Z]/.test(key),
      needsAllKeys: true,
    },
  ],
  inSandbox({ env, proxyPort }) {
    // Java follows no proxy's variables, and finds its home without HOME.
    const proxies = ['http', 'https'].map(
      (scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${proxyPort}`,
    );
    const options = [
      ...(proxyPort ? [...proxies, '-Daether.connector.http.useSystemProperties=true'] : []),
      ...(process.platform === 'darwin' ? [`-Duser.home=${env.HOME}`] : []),
    ];
    return {
      GRADLE_USER_HOME: undefined,
      MAVEN_OPTS: [env.MAVEN_OPTS ?? [], options].flat().join(' '),
      GRADLE_OPTS: [env.GRADLE_OPTS ?? [], options].flat().join(' '),
    };
  },
};
