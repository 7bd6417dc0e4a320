// Takes the results from vitest's state as it exits. The --reporter flag would replace the project's own reporters.
const { pathToFileURL } = require('node:url');
const { describeError, leaveEnvironment, locate, openRecords, selectedFiles } = require('./records.cjs');

const RUNNER = 'vitest';
const STATUSES = { pass: 'passed', fail: 'failed', run: 'begun' };

module.exports = function watchVitest(entry) {
  leaveEnvironment();
  const write = openRecords(RUNNER);
  let vitest;
  onInstance(pathToFileURL(entry), (instance) => {
    vitest = instance;
  }).catch(() => {
    // A vitest that is laid out otherwise runs unrecorded.
  });
  process.on('exit', () => vitest && report(vitest.state, write));
  // Old versions die of this signal without an `exit` event.
  process.once('SIGTERM', () => process.exit(143));
};

/** The instance is not exported, but the sequencer and the reporters hold it. A project may have replaced either. */
async function onInstance(entry, listener) {
  const { BaseSequencer, DefaultReporter } = await import(new URL('dist/node.js', entry));
  const { sort } = BaseSequencer.prototype;
  BaseSequencer.prototype.sort = function (specifications) {
    listener(this.ctx);
    const files = selectedFiles(RUNNER);
    if (!files) return sort.call(this, specifications);
    this.ctx.config.passWithNoTests = true;
    // Each was once a path, and then a pair with its project.
    const selected = specifications.filter((own) => files.includes(own.moduleId ?? [own].flat().at(-1)));
    return sort.call(this, selected);
  };
  const Reporter = DefaultReporter ?? (await import(new URL('dist/reporters.js', entry))).DefaultReporter;
  const base = Object.getPrototypeOf(Reporter.prototype);
  const { onInit } = base;
  base.onInit = function (instance) {
    listener(instance);
    return onInit.call(this, instance);
  };
}

function report(state, write) {
  for (const file of state.getFiles()) {
    const place = locate(file.filepath);
    const whole = { id: file.id, ...place, name: place.file, message: messageOf(file) };
    if (whole.message) write({ ...whole, status: file.tasks.length > 0 ? 'failed' : 'unloadable' });
    else if (['run', 'queued'].includes(file.result?.state)) write({ ...whole, status: 'begun' });
    for (const task of file.tasks) reportTask(task, [], (record) => write({ ...place, within: file.id, ...record }));
  }
  const errors = state.getUnhandledErrors().map(describeError);
  if (errors.length > 0) write({ suite: '', name: '(unhandled errors)', status: 'failed', message: errors.join('\n') });
}

function reportTask(task, parents, write) {
  const names = [...parents, task.name];
  const record = { id: task.id, name: names.join(' > '), message: messageOf(task) };
  if (task.type !== 'suite') {
    const status = STATUSES[task.result?.state] ?? 'skipped';
    write({ ...record, status: task.fails && status === 'passed' ? 'skipped' : status });
    return;
  }
  // A group's own errors are those of its hooks.
  if (record.message) write({ ...record, status: 'failed' });
  for (const inner of task.tasks) reportTask(inner, names, write);
}

function messageOf({ result }) {
  const describe = (error) => describeError(error).replace(/\n +at |$/, (rest) => `\n${error.diff ?? ''}${rest}`);
  return result?.errors?.map(describe).join('\n');
}
