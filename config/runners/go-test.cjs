// Runs `go test` with -json, and prints what it would have printed without. GOFLAGS=-json would be simpler, but it
// makes `go vet` pass, reaches a `go test` that a test starts, and breaks whatever the output is piped to.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { createInterface } = require('node:readline');
const { leaveEnvironment, locate, only, openRecords, recordsDir } = require('./records.cjs');

const STATUSES = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const MOST_OUTPUT_HELD = 1_000_000;
const FRAMING = /^=== (?:RUN|PAUSE|CONT|NAME) /;

const args = process.argv.slice(2);
const hasFlag = (name) =>
  new RegExp(`(?:^| )--?(?:test\\.)?${name}(?:[= ]|$)`).test(`${args.join(' ')} ${process.env.GOFLAGS}`);
const wantsJson = hasFlag('json');
const isVerbose = hasFlag('v') || hasFlag('bench') || hasFlag('fuzz');
const write = openRecords('go test');
/** By package: its own output, its compiler errors, and the output of each test that is under way. */
const packages = new Map();
/** Records wait for the end of each chunk of events. By then most tests that began have ended, and need only one. */
const begun = new Map();
const ended = [];

function flush() {
  write(...ended.splice(0), ...begun.values());
  begun.clear();
}

function record(suite, name, status, message) {
  const test = { id: `${suite} ${name}`, suite, file: fileOf(suite, name), name, status, message };
  if (status === 'begun') return begun.set(test.id, test);
  begun.delete(test.id);
  ended.push(test);
}

function packageNamed(name) {
  if (!packages.has(name)) packages.set(name, { output: '', errors: '', running: new Map(), statuses: new Set() });
  return packages.get(name);
}

function print(text) {
  if (text && !wantsJson && !process.stdout.write(text)) go.stdout.pause();
}

function hold(held, text) {
  return held.length < MOST_OUTPUT_HELD ? held + text : held.slice(0, MOST_OUTPUT_HELD / 2) + text;
}

function onTestEvent({ Action, Package, Test, Output }) {
  const { running, statuses } = packageNamed(Package);
  const output = running.get(Test) ?? '';
  // A benchmark that passes has no event for its end.
  if (Action === 'run' && !Test.startsWith('Benchmark')) {
    running.set(Test, '');
    record(Package, Test, 'begun');
  } else if (Action === 'output' && running.has(Test) && !FRAMING.test(Output)) {
    running.set(Test, Output.startsWith(`--- FAIL: ${Test} `) ? Output + output : hold(output, Output));
  } else if (Action in STATUSES) {
    running.delete(Test);
    statuses.add(Action);
    if (Action === 'fail' && !isVerbose) print(output);
    record(Package, Test, STATUSES[Action], Action === 'fail' ? output : undefined);
  }
}

function onPackageEvent({ Action, Package, Output, FailedBuild }) {
  const own = packageNamed(Package);
  if (Action === 'output') own.output = hold(own.output, Output);
  if (!(Action in STATUSES)) return;
  const hasFailed = Action === 'fail';
  if (!isVerbose) print(hasFailed ? [...own.running.values(), own.output].join('') : own.output.match(/.*\n$/)?.[0]);
  for (const [name, output] of own.running) record(Package, name, hasFailed ? 'begun' : 'dropped', output + own.output);
  if (hasFailed && own.running.size === 0 && !own.statuses.has('fail')) {
    const message = packageNamed(FailedBuild?.split(' ')[0] ?? Package).errors + own.output;
    record(Package, '(TestMain)', own.statuses.size > 0 ? 'failed' : 'unloadable', message);
  }
  own.output = '';
}

function onLine(line) {
  if (wantsJson) process.stdout.write(`${line}\n`);
  const event = parse(line);
  if (event?.Action === 'build-output') {
    packageNamed(event.ImportPath.split(' ')[0]).errors += event.Output;
    if (!wantsJson) process.stderr.write(event.Output);
  } else if (event) {
    if (isVerbose) print(event.Output);
    if (event.Test) onTestEvent(event);
    else if (event.Package) onPackageEvent(event);
  } else {
    print(`${line}\n`);
    // Before Go 1.24, this is not an event.
    const suite = /^FAIL\s+(\S+) \[\w+ failed\]/.exec(line)?.[1];
    if (suite) record(suite, '', 'unloadable', line);
  }
}

function parse(line) {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** Go does not say where a test is defined. */
function fileOf(packageName, test) {
  const own = packageNamed(packageName);
  own.files ??= new Map(definitionsIn(packageName));
  return own.files.get(test.split('/')[0]);
}

function definitionsIn(packageName) {
  try {
    let root = process.cwd();
    while (root !== '/' && !fs.existsSync(path.join(root, 'go.mod'))) root = path.dirname(root);
    const [, moduleName] = /^module\s+"?([^\s"]+)/m.exec(fs.readFileSync(path.join(root, 'go.mod'), 'utf8'));
    const dir = path.join(root, path.relative(moduleName, packageName));
    const files = fs.readdirSync(dir).flatMap((name) => (name.endsWith('_test.go') ? path.join(dir, name) : []));
    return files.flatMap((file) =>
      [...fs.readFileSync(file, 'utf8').matchAll(/^func (\w+)\(/gm)].map(([, name]) => [name, locate(file).file]),
    );
  } catch {
    // The package belongs to another module.
    return [];
  }
}

/** `go vet` is a linter, and must not refuse a mutant or a probe. */
function flagsForVariation() {
  const dir = path.join(recordsDir, '../trace');
  const series = [process.execPath, path.join(__dirname, 'go-series.cjs'), dir].map((word) => `"${word}"`).join(' ');
  return [...(only ? ['-vet=off'] : []), ...(fs.existsSync(path.join(dir, 'series')) ? [`-exec=${series}`] : [])];
}

/** Ours come first, so that the project's own win. Only -C must stay ahead of them. */
function withOurFlags() {
  const names = only && (only['go test'] ?? []);
  const selection = names ? [`-run=^(${names.join('|')})$`] : [];
  // A cached result would make a second run say nothing new.
  const flags = ['-json', ...(hasFlag('count') ? [] : ['-count=1']), ...selection, ...flagsForVariation()];
  const next = args.indexOf('test') + 1;
  return args.toSpliced(next + (args[next] === '-C' ? 2 : args[next]?.startsWith('-C=') ? 1 : 0), 0, ...flags);
}

leaveEnvironment();
const go = spawn('go', withOurFlags(), { stdio: ['inherit', 'pipe', 'inherit'] });
createInterface({ input: go.stdout }).on('line', onLine);
go.stdout.on('data', flush);
process.stdout.on('drain', () => go.stdout.resume());
go.on('close', (code) => {
  flush();
  process.exitCode = code ?? 1;
});
