import { cargo } from './cargo.ts';
import { ctest } from './ctest.ts';
import { go } from './go.ts';
import { gradle } from './gradle.ts';
import { javac } from './javac.ts';
import { jest, mocha, nodeTest, vitest } from './javascript.ts';
import { junitReports } from './junit.ts';
import { pytest } from './pytest.ts';
import type { Runner } from './runner.ts';
import { rustc } from './rustc.ts';
import { failsafe, surefire } from './surefire.ts';
import { tap } from './tap.ts';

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
