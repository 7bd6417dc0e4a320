import { cargo } from '../../toolchains/rust/cargo.ts';
import { ctest } from '../../toolchains/c/ctest.ts';
import { go } from '../../toolchains/go/runner.ts';
import { gradle } from '../../toolchains/jvm/gradle.ts';
import { javac } from '../../toolchains/jvm/javac.ts';
import { jest, mocha, nodeTest, vitest } from '../../toolchains/node/runners.ts';
import { junitReports } from '../../toolchains/results/junit.ts';
import { pytest } from '../../toolchains/python/pytest.ts';
import type { Runner } from '../../toolchains/results/runner.ts';
import { rustc } from '../../toolchains/rust/rustc.ts';
import { failsafe, surefire } from '../../toolchains/jvm/surefire.ts';
import { tap } from '../../toolchains/results/tap.ts';

/** Where two have seen the same tests, the earlier is believed. */
export const RUNNERS: Runner[] = [
  nodeTest,
  mocha,
  jest,
  vitest,
  pytest,
  go,
  cargo,
  rustc,
  surefire,
  failsafe,
  gradle,
  javac,
  ctest,
  junitReports,
  tap,
];
