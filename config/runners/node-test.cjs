// Listens to node:test in the process that runs the tests. Adding --test-reporter would clash with the project's own.
const { createHook } = require('node:async_hooks');
const { readFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { describeError, leaveEnvironment, locate, openRecords, selectedFiles } = require('./records.cjs');

const RUNNER = 'node:test';
const WHOLE_FILE = 'file';

module.exports = function watchNodeTest(entry) {
  const isStartedByRunner = Boolean(process.env.NODE_TEST_CONTEXT);
  let file = isStartedByRunner ? new TestFile(entry, true) : undefined;
  let crash;
  onFirstTest((test) => {
    // This process only starts one for each file, and those report for themselves.
    if (test.constructor.name === 'FileTest') return;
    file ??= new TestFile(process.execArgv.includes('--test') ? '' : entry, false);
    // The test is still being constructed. If it is a top-level hook, the events are its parent's.
    queueMicrotask(() => file.listen((test.parentTest ?? test).reporter));
  });
  process.on('uncaughtExceptionMonitor', (error) => {
    crash = error;
    if (!file && mentionsNodeTest(entry)) file = new TestFile(entry, false);
    file?.expectDeath(error);
  });
  if (isStartedByRunner) afterExitListeners((code) => file.end(code, crash));
  else process.on('exit', (code) => file?.end(code, crash));
};

class TestFile {
  hasTests = false;
  hasResults = false;
  hasFailures = false;
  notes = [];

  /** `entry` is empty where one process runs many files. */
  constructor(entry, isStartedByRunner) {
    leaveEnvironment();
    if (entry && selectedFiles(RUNNER)?.includes(entry) === false) process.exit(0);
    // For the traces of changed code.
    process.env.AUTORESEARCH_TEST_FILE = entry;
    this.entry = entry;
    this.isStartedByRunner = isStartedByRunner;
    this.write = openRecords(RUNNER);
    this.place = entry ? locate(entry) : { suite: '' };
    this.whole = { id: WHOLE_FILE, ...this.place, name: this.place.suite };
    if (entry) this.write({ ...this.whole, status: 'begun' });
  }

  listen(events) {
    this.hasTests = true;
    // Tests start in any order, but are reported in the order of their definition.
    const running = [];
    const reported = [];
    events.on('test:dequeue', (test) => {
      running.splice(test.nesting, Infinity, test);
      const within = test.nesting > 0 && running.at(-2) ? idOf(running.at(-2)) : WHOLE_FILE;
      this.write({ ...this.identify(test, running), within, status: 'begun' });
    });
    events.on('test:start', (test) => reported.splice(test.nesting, Infinity, test));
    for (const event of ['test:pass', 'test:fail']) events.on(event, (test) => this.report(test, reported));
    events.on('test:diagnostic', ({ message }) => /^(?:Error|Warning):/.test(message) && this.notes.push(message));
  }

  report(test, parents) {
    const { error, type } = test.details;
    const isSkipped = [test.skip, test.todo, test.expectFailure && !error].some((mark) => mark || mark === '');
    const isOnlyAGroup = type === 'suite' && (!error || error.failureType === 'subtestsFailed');
    const status = isOnlyAGroup ? 'dropped' : isSkipped ? 'skipped' : error ? 'failed' : 'passed';
    this.hasResults = true;
    this.hasFailures ||= status === 'failed';
    const message = status === 'failed' ? describeError(error.cause ?? error) : undefined;
    this.write({ ...this.identify(test, parents), status, message });
  }

  identify(test, parents) {
    const defined = test.file ? locate(test.file) : this.place;
    // A failed top-level after() bears the absolute path of its file as a name.
    const own = test.name === test.file ? '(after hook)' : test.name;
    return {
      id: idOf(test),
      suite: this.place.suite || defined.suite,
      file: this.isStartedByRunner ? this.place.file : defined.file,
      name: [...parents.slice(0, test.nesting).map(({ name }) => name), own].join(' > '),
    };
  }

  /** An error between the first test's definition and its start ends the process with no `exit` event. */
  expectDeath(crash) {
    if (this.entry && !this.hasResults)
      this.write({ ...this.whole, status: 'begun', isLoading: true, message: describeError(crash) });
  }

  end(code, crash) {
    if (!this.entry) return;
    if (code === 0 || this.hasFailures) {
      this.write({ ...this.whole, status: this.hasTests ? 'dropped' : 'passed' });
      return;
    }
    const couldNotLoad =
      crash && !this.hasResults && (mentionsNodeTest(this.entry) || isImportError(crash, this.entry));
    const message = crash ? describeError(crash) : [...this.notes, `The process exited with ${code}.`].join('\n');
    this.write({ ...this.whole, status: couldNotLoad ? 'unloadable' : 'failed', message });
  }
}

function idOf({ nesting, line, column, name }) {
  return `${nesting}:${line}:${column}:${name}`;
}

/** node:test waits for `beforeExit` just before its first test. An async hook any sooner would slow every process. */
function onFirstTest(listener) {
  const hook = createHook({
    init(_id, type, _trigger, test) {
      if (type !== 'Test') return;
      hook.disable();
      listener(test);
    },
  });
  // In this mode it does so before we are loaded.
  if (/test-isolation[= ]none/.test(process.execArgv.join(' '))) return hook.enable();
  process.on('newListener', function watch(event) {
    if (event !== 'beforeExit' || !process.moduleLoadList.includes('NativeModule internal/test_runner/harness')) return;
    process.off('newListener', watch);
    hook.enable();
  });
}

/** Libraries such as tape decide the exit code in a listener of their own. */
function afterExitListeners(listener) {
  const { emit, reallyExit } = process;
  let isCalled = false;
  const call = (code) => {
    if (!isCalled) listener(Number(process.exitCode ?? code));
    isCalled = true;
  };
  process.emit = function (event, ...rest) {
    const result = emit.call(this, event, ...rest);
    if (event === 'exit') call(rest[0]);
    return result;
  };
  process.reallyExit = function (code) {
    call(code);
    return reallyExit.call(this, code);
  };
}

function mentionsNodeTest(file) {
  try {
    return !file.includes('/node_modules/') && /['"]node:test['"]/.test(readFileSync(file, 'utf8'));
  } catch {
    return false;
  }
}

/** Whether it comes from Node's loader, or from the top level of another module. */
function isImportError(error, entry) {
  const frames = String(error?.stack).match(/^ +at .*/gm) ?? [];
  const loader = frames.findIndex((frame) => /node:internal\/(?:modules|vm)/.test(frame));
  return loader >= 0 && ![entry, pathToFileURL(entry).href].some((own) => frames[loader - 1]?.includes(own));
}
