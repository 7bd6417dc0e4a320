// Go links a test program anew for each `go test`, which takes far longer than most tests. So `go test -exec` hands the
// program to this, which runs it once for each of several mutants. src/project/trace.ts describes the two files.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const [dir, program, ...args] = process.argv.slice(2);
const { branches, timeout, slice } = JSON.parse(fs.readFileSync(path.join(dir, 'series'), 'utf8'));
const tell = (...words) => fs.appendFileSync(path.join(dir, 'reactions'), `${words.join(' ')}\n`);

/** Whether a test failed. */
function tryMutant(mutant, tests) {
  const { status, stdout } = spawnSync(program, [...args, `-test.run=^(${tests.join('|')})$`], {
    env: { ...process.env, AUTORESEARCH_MUTANT: mutant },
    encoding: 'utf8',
    timeout,
    killSignal: 'SIGKILL',
  });
  // A test that ends the process, or hangs, is the last to have begun.
  const [, failed] = /--- FAIL: (\S+)/.exec(stdout ?? '') ?? /.*=== RUN +(\S+)/s.exec(stdout ?? '') ?? [];
  if (status === 0) tell(mutant, 'passed');
  else if (failed && !/address already in use/.test(stdout)) tell(mutant, 'failed', failed);
  return status !== 0;
}

tell(0, 'begun');
const end = Date.now() + slice;
for (const { mutants, tests } of branches) mutants.some((mutant) => Date.now() > end || tryMutant(mutant, tests));
