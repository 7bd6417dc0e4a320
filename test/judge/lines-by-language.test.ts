// Real compilers and test runners, on a function with three arms: one is held, one is only run, and one is not run.
import fs from 'node:fs';
import { expect } from 'vitest';
import { lines } from '../../src/judge/verifiers/lines/lines.ts';
import { testWith } from '../support/needs.ts';
import { prepare } from './prepared.ts';

const { CARGO_HOME = `${process.env.HOME}/.cargo`, RUSTUP_HOME = `${process.env.HOME}/.rustup` } = process.env;

const CURLY = `  if (n < 0) {
    return n + 1;
  }
  if (n > 99) {
    return n - 1;
  }
  return n / 2;\n`;

const LANGUAGES = {
  go: {
    gates: { test: `GOCACHE=${process.env.HOME}/.cache/go-build go test ./...` },
    base: {
      'go.mod': 'module calc\n\ngo 1.21\n',
      'a_test.go': 'package calc\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {}\n',
    },
    code: ['half.go', `package calc\n\nfunc Half(n int) int {\n${CURLY}}\n`],
    test: [
      'half_test.go',
      'package calc\n\nimport "testing"\n\nfunc TestHalf(t *testing.T) {\n\tif Half(100); Half(4) != 2 {\n\t\tt.Fail()\n\t}\n}\n',
    ],
  },
  cargo: {
    gates: { test: `CARGO_HOME=${CARGO_HOME} RUSTUP_HOME=${RUSTUP_HOME} cargo test --offline --tests --verbose` },
    base: {
      'Cargo.toml': '[package]\nname = "calc"\nversion = "1.0.0"\nedition = "2021"\n',
      'src/lib.rs': '#[test]\nfn old() {}\n',
      '.gitignore': 'target\nCargo.lock\n',
    },
    code: [
      'src/lib.rs',
      `#![deny(warnings)]\n#[test]\nfn old() {}\npub fn half(n: i32) -> i32 {\n${CURLY.replace(/[()]/g, '')}}\n`,
    ],
    test: ['tests/half.rs', '#[test]\nfn halves() {\n    calc::half(100);\n    assert_eq!(calc::half(4), 2);\n}\n'],
  },
  pytest: {
    gates: { test: 'pytest -p no:xdist' },
    base: { 'test_old.py': 'def test_old():\n    pass\n', '.gitignore': '__pycache__\n' },
    code: [
      'half.py',
      '"""Doc."""\nfrom __future__ import annotations\n\ndef half(n):\n\tif n < 0:\n\t\treturn n + 1\n\tif n > 99: return n - 1\n\treturn n / 2\n',
    ],
    test: ['test_half.py', 'from half import half\n\ndef test_half():\n    half(100)\n    assert half(4) == 2\n'],
  },
  cc: {
    gates: { build: 'cc -std=c89 -Wall -Werror -o ignored *.c', test: './ignored' },
    base: { 'test_half.c': 'int main(void) { return 0; }\n' },
    code: ['half.c', `int half(int n) {\n  int unit = 2;\n${CURLY.replace('/ 2', '/ unit')}}\n`],
    test: ['test_half.c', 'int half(int);\nint main(void) { half(100); return half(4) != 2; }\n'],
  },
  javac: {
    gates: {
      build: 'javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -d ignored $(find . -name "*.java")',
      test: 'java -cp ignored HalfTest',
    },
    base: { 'test/HalfTest.java': 'class HalfTest { public static void main(String[] a) {} }\n' },
    code: ['Half.java', `class Half {\n static int of(int n) {\n${CURLY} }\n}\n`],
    test: [
      'test/HalfTest.java',
      'class HalfTest { public static void main(String[] a) { Half.of(100); System.exit(Half.of(4) - 2); } }\n',
    ],
  },
};

for (const [program, { gates, base, code, test }] of Object.entries(LANGUAGES)) {
  testWith(program)(`${code[0]}: what is not run and what is not held`, async () => {
    const files = { 'package.json': null, 'calc.js': null, 'test/sum.test.js': null, ...base };
    const config = { setup: false, gates: { build: false, lint: false, ...gates } };
    const { judge } = await prepare({ files, config });
    const { doubts, facts, logDir } = await judge({ write: Object.fromEntries([code, test]) }, [lines]);
    const lineOf = (text) => code[1].split('\n').findIndex((line) => line.includes(text)) + 1;
    expect(
      doubts.map(
        ({ text }) =>
          text
            .match(/^No test (\w+).*:(\d+)/)
            ?.slice(1)
            .join(' ') ?? text,
      ),
    ).toEqual([`runs ${lineOf('n + 1')}`, `notices ${lineOf('n - 1')}`]);
    expect(facts.branches.at(-1)).toMatchObject({ line: lineOf('n / '), state: 'held' });
    // The traced build, and one command for all the mutants.
    if (program === 'go') expect(fs.readdirSync(`${logDir}/mutants`)).toHaveLength(2);
  });
}
