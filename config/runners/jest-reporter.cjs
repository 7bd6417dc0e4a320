const { leaveEnvironment, locate, openRecords } = require('./records.cjs');

const STATUSES = { passed: 'passed', failed: 'failed' };

const nameOf = ({ ancestorTitles, title }) => [...ancestorTitles, title].join(' > ');

module.exports = class Reporter {
  constructor() {
    leaveEnvironment();
    this.write = openRecords('jest');
  }

  onTestStart({ path }) {
    this.write({ ...wholeFile(path), status: 'begun' });
  }

  onTestCaseStart({ path }, test) {
    if (test.mode === 'skip' || test.mode === 'todo') return;
    this.write({ id: `${path}:test`, within: path, ...locate(path), name: nameOf(test), status: 'begun' });
  }

  onTestCaseResult({ path }) {
    this.write({ id: `${path}:test`, suite: '', name: '', status: 'dropped' });
  }

  onTestResult({ path }, { testResults, testExecError, failureMessage }) {
    this.onTestCaseResult({ path });
    for (const test of testResults) {
      const status = test.failing && test.status === 'passed' ? 'skipped' : (STATUSES[test.status] ?? 'skipped');
      this.write({ ...locate(path), name: nameOf(test), status, message: test.failureMessages.join('\n') });
    }
    // An error beside results comes from an afterAll hook.
    const status = !testExecError ? 'dropped' : testResults.length > 0 ? 'failed' : 'unloadable';
    this.write({ ...wholeFile(path), status, message: testExecError && (failureMessage ?? testExecError.message) });
  }
};

function wholeFile(path) {
  const place = locate(path);
  return { id: path, ...place, name: place.file };
}
