// Listens to mocha's runner. Mocha takes only one reporter, and that is the project's.
const { describeError, leaveEnvironment, locate, openRecords, selectedFiles } = require('./records.cjs');

const RUNNER = 'mocha';

module.exports = function watchMocha(Mocha) {
  const { loadFilesAsync, run } = Mocha?.prototype ?? {};
  if (!loadFilesAsync) return false;
  const write = openRecords(RUNNER);
  // While one instance runs, any other was made by a test.
  let isRunning = false;

  Mocha.prototype.loadFilesAsync = async function (...args) {
    if (isRunning) return loadFilesAsync.apply(this, args);
    leaveEnvironment();
    let place = { suite: '' };
    this.suite.on('pre-require', (_context, file) => {
      place = locate(file);
    });
    try {
      return await loadFilesAsync.apply(this, args);
    } catch (error) {
      write({ ...place, name: '', status: 'unloadable', message: describeError(error) });
      throw error;
    }
  };

  Mocha.prototype.run = function (...args) {
    if (isRunning) return run.apply(this, args);
    leaveEnvironment();
    const files = selectedFiles(RUNNER);
    if (files) {
      keepTestsOf(new Set(files), this.suite);
      this.options.failZero = false;
    }
    isRunning = true;
    const runner = run.apply(this, args);
    listen(runner, write);
    return runner.once('end', () => {
      isRunning = false;
    });
  };
  return true;
};

/** Every file is still loaded, because any of them may hold hooks for all. */
function keepTestsOf(files, suite) {
  suite.tests = suite.tests.filter(({ file }) => !file || files.has(file));
  for (const inner of suite.suites) keepTestsOf(files, inner);
}

function listen(runner, write) {
  const record = (test, status, error) => {
    const file = test.file ?? test.parent?.file;
    const name = test.titlePath?.().join(' > ') ?? test.title;
    const place = file ? locate(file) : { suite: '' };
    // Mocha runs one test or hook at a time, so one id serves for all of a kind.
    write({ id: test.type ?? 'test', ...place, name, status, message: error && describeError(error) });
  };
  // For the traces of changed code.
  for (const event of ['test', 'hook'])
    runner.on(event, ({ file, parent }) =>
      Object.assign(process.env, { AUTORESEARCH_TEST_FILE: file ?? parent?.file ?? '' }),
    );
  runner.on('test', (test) => record(test, 'begun'));
  runner.on('pass', (test) => record(test, 'passed'));
  runner.on('pending', (test) => record(test, 'skipped'));
  runner.on('fail', (test, error) => record(test, 'failed', error));
  // A test whose beforeEach failed has begun, and gets no result.
  runner.on('suite end', () => write({ id: 'test', suite: '', name: '', status: 'dropped' }));
}
