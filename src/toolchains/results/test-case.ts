export interface TestCase {
  /** 'node:test', 'pytest', 'go test', 'TAP', … */
  runner: string;
  /** Where it lives: a file relative to the checkout, or a package, class or crate target. Empty if unknown. */
  suite: string;
  /** Where a repository has several projects, the name of the one whose test command ran it. */
  project?: string;
  /** In full, with the enclosing groups or parent tests. Two tests may bear the same. */
  name: string;
  /** Relative to the checkout. */
  file?: string;
  /** Where the runner reports each assertion by itself, as tape does, the test that made this one. */
  assertedIn?: string;
  /** Todo, expected to fail and ignored are all `skipped`. */
  status: 'passed' | 'failed' | 'skipped';
  /** Only for a failure. */
  message?: string;
  /** It failed by having begun when its process died or was killed. */
  unfinished?: boolean;
}

/** A test file, package, crate or module that could not be loaded, collected or compiled. */
export interface LoadFailure {
  runner: string;
  suite: string;
  file?: string;
  message: string;
}

/** Both are empty where no results could be read. */
export interface TestReport {
  tests: TestCase[];
  loadFailures: LoadFailure[];
}
