// What all code that runs inside a test runner shares. src/project/recording/records.ts reads what it writes.
// Taken now, because tests replace these with mocks.
const { openSync, readFileSync, writeSync } = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { inspect } = require('node:util');

const { stringify } = JSON;
const run = JSON.parse(readFileSync(path.join(__dirname, 'run.json'), 'utf8'));
const { checkoutDir, recordsDir, added, only } = run;

/** Opens a file of records for this process, and gives the function that adds to it. */
function openRecords(runner) {
  const descriptor = openSync(path.join(recordsDir, `${Date.now()}-${process.pid}`), 'a');
  let unwritten = '';
  return (...records) => {
    for (const record of records) unwritten += `${stringify({ runner, ...record })}\n`;
    try {
      // At once, so that it survives a crash.
      writeSync(descriptor, unwritten);
      unwritten = '';
    } catch {
      // A test has mocked the file system, so this goes out with the next record.
    }
  };
}

/** Takes our additions out of the environment, so that whatever a test starts is neither changed nor counted. */
function leaveEnvironment() {
  for (const [name, addition] of Object.entries(added)) {
    const rest = process.env[name]?.replaceAll(addition, '');
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
  // Node 24 also passes NODE_OPTIONS to a test file as arguments, which fork() would hand on.
  process.execArgv = process.execArgv.filter((argument) => !argument.startsWith(`--require=${__dirname}`));
}

function locate(fileOrUrl) {
  const file = path.relative(checkoutDir, fileOrUrl.startsWith('file:') ? fileURLToPath(fileOrUrl) : fileOrUrl);
  return { suite: file, file };
}

/** The absolute paths of the files to run, or undefined for all. */
function selectedFiles(runner) {
  return only && (only[runner] ?? []).map((file) => path.resolve(checkoutDir, file));
}

function describeError(error) {
  if (typeof error?.message !== 'string') return typeof error === 'string' ? error : inspect(error);
  const stack = String(error.stack ?? '');
  return stack.includes(error.message) ? stack : `${error.message}\n${stack}`;
}

module.exports = { ...run, describeError, leaveEnvironment, locate, openRecords, selectedFiles };
