import { expect } from 'vitest';
import { testWith } from '../support/needs.ts';
import { Project } from './project.ts';

const test = testWith('cargo', 'make');
const manifest = (name: string): string => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;

test("reads a workspace's tests and doctests behind make, and reruns some", async () => {
  const project = new Project({
    Makefile: 'test:\n\tcargo test -q --workspace\n',
    'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n',
    'a/Cargo.toml': manifest('a'),
    'a/src/lib.rs': `/// \`\`\`
/// assert_eq!(a::one(), 1);
/// \`\`\`
pub fn one() -> u8 { 1 }
#[cfg(test)]
mod tests {
    #[test] fn fails() { println!("1..1\\nok 1 nested\\ntest nested ... ok"); assert_eq!(super::one(), 2); }
    #[test] #[ignore = "slow"] fn ignored() {}
    #[test] #[should_panic] fn panics() { panic!() }
}`,
    'a/tests/it.rs': '#[test] fn passes() {}',
    'b/Cargo.toml': manifest('b'),
    'b/src/lib.rs': '',
    'b/tests/it.rs': '#[test] fn aborts() { std::process::abort() }',
  });
  const run = await project.run('make test', { env: { CARGO_TERM_COLOR: 'always', RUST_TEST_THREADS: '1' } });
  expect(run.list).toEqual([
    'failed a/src/lib.rs: tests::fails',
    'passed a/src/lib.rs: a/src/lib.rs - one',
    'passed a/src/lib.rs: tests::panics',
    'passed a/tests/it.rs: passes',
    'skipped a/src/lib.rs: tests::ignored',
    'unfinished b/tests/it.rs: aborts',
  ]);
  expect(run.named('tests::fails').message).toMatch(/left: 1\n right: 2$/);
  expect(run.named('passes')).toMatchObject({ runner: 'cargo test', file: 'a/tests/it.rs' });
  const alone = await project.run('make test', { only: [run.named('passes'), run.named('a/src/lib.rs - one')] });
  expect(alone).toMatchObject({
    code: 0,
    list: ['passed a/src/lib.rs: a/src/lib.rs - one', 'passed a/tests/it.rs: passes'],
  });

  project.write({ 'a/tests/it.rs': '#[test] fn passes() { a::nothing(); }' });
  expect(await project.run('make test')).toMatchObject({
    tests: [],
    loadFailures: [
      {
        runner: 'cargo test',
        file: 'a/tests/it.rs',
        message: expect.stringContaining('cannot find function `nothing`'),
      },
    ],
  });
});
