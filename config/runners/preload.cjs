// NODE_OPTIONS loads this into every Node process of a test command. It waits for a test runner to show itself.
// It only listens: a runner's own reporters, flags and output stay as they are.
const Module = require('node:module');

function start() {
  const { added, insideATest, leaveEnvironment } = require('./records.cjs');
  if (insideATest.some((name) => process.env[name])) return leaveEnvironment();
  // The shim that started us took itself off the PATH.
  if (added.PATH && process.env.PATH && !process.env.PATH.includes(added.PATH))
    process.env.PATH = added.PATH + process.env.PATH;
  const entry = entryFile();
  if (/\/vitest\/vitest\.mjs$/.test(entry)) return require('./vitest.cjs')(entry);
  require('./node-test.cjs')(entry);
  if (process.env.NODE_TEST_CONTEXT) return;
  onRequire([
    [/(?:^|\/)mocha(?:\.c?js)?$/, require('./mocha.cjs')],
    [/^jest-config$/, require('./jest.cjs')],
    [/(?:^|\/)tape(?:\/index\.js)?$/, () => !leaveEnvironment()],
  ]);
}

function entryFile() {
  try {
    return require.resolve(process.argv[1]);
  } catch {
    return '';
  }
}

/** Offers each module to the hook for its name, until one takes it. */
function onRequire(hooks) {
  const load = Module._load;
  let isTaken = false;
  Module._load = function watch(request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    isTaken ||= hooks.some(([name, hook]) => name.test(request) && hook(loaded));
    if (isTaken && Module._load === watch) Module._load = load;
    return loaded;
  };
}

if (process.env.AUTORESEARCH_RECORDING === __dirname && require('node:worker_threads').isMainThread) start();
