import { expect, test } from 'vitest';
import { commandsFor, detect } from '../../src/config/detect.ts';
import { scratchDir, writeFiles } from '../support/world.ts';

function project(files) {
  const dir = scratchDir();
  writeFiles(dir, files);
  return dir;
}

const node = (more = {}) => ({ 'package.json': '\uFEFF{ "scripts": { "test": "vitest", "lint": "biome" } }', ...more });

test.each([
  ['Go', { 'go.mod': '' }, { setup: 'go mod download', lint: 'go vet ./...', test: 'go test ./...' }],
  ['Node', node({ 'package-lock.json': '' }), { setup: 'npm ci', lint: 'npm run lint', test: 'npm run test' }],
  ['Node', node(), { setup: 'npm install --no-package-lock' }],
  ['Node', node({ 'pnpm-lock.yaml': '' }), { setup: 'pnpm install --frozen-lockfile', test: 'pnpm run test' }],
  ['Node', node({ 'yarn.lock': '', '.yarnrc.yml': '' }), { setup: 'yarn install --immutable' }],
  ['Node', node({ 'bun.lock': '' }), { test: 'bun run test' }],
  ['Python', { 'pyproject.toml': '', 'uv.lock': 'name = "pytest"' }, { test: 'uv run --no-sync python -m pytest' }],
  [
    'Python',
    { 'pyproject.toml': '[project]' },
    { setup: expect.stringMatching(/venv .venv .* -e /), test: 'python3 -m pytest' },
  ],
  [
    'Python',
    { 'package.json': '{}', 'requirements.txt': '' },
    { setup: expect.stringContaining('-r requirements.txt') },
  ],
  ['Rust', { 'Cargo.toml': '' }, { test: 'cargo test --workspace' }],
  ['Maven', { 'pom.xml': '', mvnw: '' }, { test: './mvnw --batch-mode verify' }],
  ['Gradle', { 'build.gradle.kts': '' }, { test: 'gradle --no-daemon check' }],
  [
    'Make',
    { 'package.json': '{}', Makefile: 'test := x\ncheck: all\n' },
    { setup: 'npm install --no-package-lock', test: 'make check' },
  ],
])('%s from %j', (kind, files, commands) => {
  expect(detect(project(files))).toMatchObject({ kind, commands });
});

test("npm's placeholder is no test command", () => {
  const scripts = { test: 'echo "Error: no test specified" && exit 1' };
  expect(detect(project({ 'package.json': JSON.stringify({ scripts }) })).commands.test).toBeUndefined();
});

test('settings override one command at a time', () => {
  expect(commandsFor(project({ 'go.mod': '' }), { setup: '', gates: { test: 'make test', lint: '' } })).toEqual({
    setup: '',
    build: 'go build ./...',
    lint: '',
    test: 'make test',
  });
});
