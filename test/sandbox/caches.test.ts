import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect } from 'vitest';
import which from 'which';
import { approve, fixNumber, object } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { sandboxed, writePrograms } from './sandboxed.ts';

const test = testWith('bwrap');

/** As on Ubuntu 24.04, whose bubblewrap has no overlays. */
function withoutOverlays({ env, dir }) {
  const refusal = 'case " $* " in *" --overlay "*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1;; esac';
  writePrograms(dir, { 'bin/bwrap': `#!/bin/sh\n${refusal}\nexec ${which.sync('bwrap')} "$@"\n` });
  env.PATH = `${dir}/bin:${env.PATH}`;
}

describe.each([
  ['with overlays', () => {}],
  ['with copies', withoutOverlays],
])('%s', (_, prepare) => {
  test("the base fills the repository's cache, and what one checkout writes or deletes is its own", async () => {
    const world = await sandboxed();
    prepare(world);
    await world.shell('echo base > ~/.cache/a; echo base > ~/.cache/b', { onBase: true });
    await world.shell('echo agent >> ~/.cache/a; rm ~/.cache/b; echo agent > ~/.cache/c', { name: 'implementer' });
    const look = 'cd ~/.cache; grep -s "" a b c';
    expect(await world.shell(look, { name: 'implementer' })).toBe('a:base\na:agent\nc:agent\n');
    expect(await world.shell(look)).toBe('a:base\nb:base\n');
    expect(await world.shell(look, { onBase: true })).toBe('a:base\nb:base\n');
    expect(fs.existsSync(`${world.home}/.cache`)).toBe(false);
  });

  test("what a change's setup and tests leave in the cache reaches its own gates, and no other change's", async () => {
    const stamp = 'git rev-parse HEAD^{tree}';
    const world = await sandboxed({
      config: {
        setup: `${stamp} > ~/.cache/setup`,
        gates: { test: `cat ~/.cache/setup; cat ~/.cache/tests; ${stamp} >> ~/.cache/tests; sh check.sh` },
        tests: { mutants: 'off' },
      },
    });
    prepare(world);
    const { outcome, state } = await world.run({
      implementer: [fixNumber(1), fixNumber(2)],
      reviewer: [object('major'), approve()],
    });
    const ofBase = world.git('rev-parse', `${world.base}^{tree}`);
    expect(outcome).toBe('merged');
    for (const { number, tree } of state.rounds)
      expect(world.log(`issue-21/round-${number}/test.log`)).toBe(`${tree}\n${ofBase}\n`);
    expect(fs.readFileSync(`${world.project().stateDir}/cache/cache/tests`, 'utf8')).toBe(`${ofBase}\n`);
  });
});

test('the base is not trusted in a checkout where a change has run', async () => {
  const world = await sandboxed();
  await world.shell('true');
  await world.shell('touch ~/.cache/planted', { onBase: true, name: 'gates' });
  expect(await world.shell('ls ~/.cache/', { onBase: true })).toBe('');
});

const TOOLCHAINS = {
  npm: {
    files: { 'dep/package.json': '{ "name": "dep", "version": "1.0.0" }' },
    command: 'npm pack ./dep && npm install --offline --no-audit dep-1.0.0.tgz && npm test',
    cache: 'npm/_cacache',
  },
  go: {
    files: { 'go.mod': 'module example.com/a\n\ngo 1.20\n', 'a.go': 'package a\n' },
    command: 'go mod download && go build ./...',
    cache: 'go-build',
  },
  cargo: {
    files: { 'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n', 'src/lib.rs': '' },
    command: 'cargo fetch --offline && cargo build --offline',
  },
  bundle: {
    files: { Gemfile: '' },
    command: 'bundle config set --local path vendor/bundle && bundle install --local && bundle exec ruby -e 0',
  },
  uv: {
    files: { 'pyproject.toml': '[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.8"\n' },
    command: 'uv sync --offline && uv run --offline python -c pass',
    cache: 'cache/uv',
  },
};

for (const [tool, { files, command, cache }] of Object.entries(TOOLCHAINS))
  testWith('bwrap', tool)(`${tool} works on the base and on a change, and writes nothing in the home`, async () => {
    const world = await sandboxed({ files });
    world.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup');
    for (const onBase of [true, false])
      expect(await world.shell(`${command} && echo succeeded`, { onBase })).toMatch(/succeeded\n$/);
    expect(fs.readdirSync(world.home)).toEqual(['.local']);
    if (cache) expect(fs.readdirSync(`${world.project().stateDir}/cache/${cache}`)).not.toEqual([]);
  });
