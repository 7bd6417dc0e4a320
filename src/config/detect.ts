// Finds a project's setup and gates from the files at its root.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { Refusal } from '../support/errors.ts';
import { readTextIfAny } from '../support/text.ts';
import type { Settings } from './schema.ts';

export const GATES = ['build', 'lint', 'test'] as const;
export type Gate = (typeof GATES)[number];
/** An absent or empty command is not run. */
export type Commands = Partial<Record<'setup' | Gate, string | undefined>>;

interface Files {
  has(...names: string[]): boolean;
  read(name: string): string;
}

const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt', 'requirements-test.txt'];

const packageSchema = z.object({
  packageManager: z.string().optional(),
  scripts: z.record(z.string(), z.unknown()).default({}),
});

const DETECTORS: Record<string, (files: Files) => Commands | false> = {
  Go: ({ has }) =>
    has('go.mod') && { setup: 'go mod download', build: 'go build ./...', lint: 'go vet ./...', test: 'go test ./...' },
  // What setup makes survives a reset, so making `target` here keeps builds incremental.
  Rust: ({ has }) =>
    has('Cargo.toml') && {
      setup: 'cargo fetch && mkdir -p target',
      build: 'cargo build --workspace',
      test: 'cargo test --workspace',
    },
  Node: node,
  Python: python,
  Maven: ({ has }) => has('pom.xml') && { test: `${has('mvnw') ? './mvnw' : 'mvn'} --batch-mode verify` },
  Gradle: ({ has }) =>
    has('build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts') && {
      test: `${has('gradlew') ? './gradlew' : 'gradle'} --no-daemon check`,
    },
  Make: make,
};

/** The first kind of project that has tests. Where only Make has them, it is set up as the other kind would be. */
export function detect(dir: string): { kind?: string | undefined; commands: Commands } {
  const files: Files = {
    has: (...names) => names.some((name) => fs.existsSync(path.join(dir, name))),
    read: (name) => readTextIfAny(path.join(dir, name)) ?? '',
  };
  const found = Object.entries(DETECTORS).flatMap(([kind, detector]) => {
    const commands = detector(files);
    return commands ? [{ kind, commands }] : [];
  });
  const chosen = found.find(({ commands }) => commands.test) ?? found[0];
  return { kind: chosen?.kind, commands: { setup: found[0]?.commands.setup, ...chosen?.commands } };
}

/** The settings, and detection for whatever they leave out. */
export function commandsFor(dir: string, { setup, gates }: Settings): Commands {
  return { ...detect(dir).commands, ...gates, ...(setup === undefined ? {} : { setup }) };
}

export function requireTestCommand({ test }: Commands): void {
  if (test) return;
  throw new Refusal(
    'No test command was found, and nothing merges untested.',
    'Set gates.test in .autoresearch/config.yaml, for example:\n  gates:\n    test: make test',
  );
}

export function packageScripts(packageJson: string): Record<string, unknown> {
  return readPackage(packageJson).scripts;
}

function readPackage(text: string): z.infer<typeof packageSchema> {
  try {
    return packageSchema.parse(JSON.parse(text));
  } catch {
    // The package manager will say what is wrong with it far better.
    return { scripts: {} };
  }
}

function node({ has, read }: Files): Commands | false {
  if (!has('package.json')) return false;
  const { scripts, packageManager } = readPackage(read('package.json'));
  const lockfiles = {
    pnpm: ['pnpm-lock.yaml'],
    yarn: ['yarn.lock'],
    bun: ['bun.lock', 'bun.lockb'],
    npm: ['package-lock.json', 'npm-shrinkwrap.json'],
  };
  const names = Object.keys(lockfiles) as (keyof typeof lockfiles)[];
  const tool =
    names.find((name) => packageManager?.startsWith(`${name}@`)) ??
    names.find((name) => has(...lockfiles[name])) ??
    'npm';
  const locked = has(...lockfiles[tool]);
  const frozen = tool === 'yarn' && has('.yarnrc.yml') ? '--immutable' : '--frozen-lockfile';
  const npmSetup = locked ? 'npm ci' : 'npm install --no-package-lock';
  const script = (name: string): string | undefined =>
    // `npm init` writes a test script that only complains.
    scripts[name] && !/no test specified/.test(String(scripts[name])) ? `${tool} run ${name}` : undefined;
  return {
    setup: tool === 'npm' ? npmSetup : `${tool} install${locked ? ` ${frozen}` : ''}`,
    build: script('build'),
    lint: script('lint'),
    test: script('test'),
  };
}

function python({ has, read }: Files): Commands | false {
  const requirements = REQUIREMENTS.filter((name) => has(name));
  if (requirements.length === 0 && !has('pyproject.toml', 'setup.py', 'pytest.ini')) return false;
  const pyproject = read('pyproject.toml');
  if (has('uv.lock')) {
    const runner = /name = "pytest"/.test(read('uv.lock')) ? 'python -m pytest' : '--with pytest python -m pytest';
    return { setup: 'uv sync --locked --all-extras', test: `uv run --no-sync ${runner}` };
  }
  const installable = has('setup.py') || /^\[(?:project|build-system)\]/m.test(pyproject);
  // pip only warns about an extra that the package lacks.
  const packages = [
    ...(installable ? ["-e '.[test,tests,dev]'"] : []),
    ...requirements.map((name) => `-r ${name}`),
    'pytest',
  ];
  return {
    setup: `python3 -m venv .venv && .venv/bin/python -m pip install ${packages.join(' ')}`,
    test: 'python3 -m pytest',
  };
}

function make({ read }: Files): Commands | false {
  const makefile = read('GNUmakefile') || read('Makefile') || read('makefile');
  const target = (...names: string[]): string | undefined => {
    const name = names.find((candidate) => new RegExp(`^${candidate}\\s*:(?!=)`, 'm').test(makefile));
    return name && `make ${name}`;
  };
  return makefile !== '' && { build: target('build'), lint: target('lint'), test: target('test', 'check') };
}
