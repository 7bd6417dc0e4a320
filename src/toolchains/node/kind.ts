import path from 'node:path';
import { attempt, isEqual, mapValues, partition } from 'es-toolkit';
import picomatch from 'picomatch';
import { quote } from 'shell-quote';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import type { Folder, Kind } from '../kind.ts';
import { trimSteps } from '../steps.ts';
import { portServedBy } from './frameworks.ts';
import { otherTestScripts } from './other-tests.ts';
import { alwaysCalls, callsTests, trimScripts } from './scripts.ts';

const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
type Tool = keyof typeof LOCKFILES;

const INSTALL_SCRIPT = /^(?:(?:pre|post)?(?:install|prepare)|prepublish|dependencies)$/;
/** A root script that hands on to the workspace's members, or whose runner searches the whole tree. */
const TESTS_MEMBERS =
  /\b(?:turbo|lerna|nx|rush|wsrun|lage|moon|jest|vitest)\b|\bworkspaces\b|\s(?:-r|--recursive|-ws|--ws)\b/;

const TEXT_FIELD = /("(?:[^"\\]|\\.)*")(\s*:\s*)("(?:[^"\\]|\\.)*")/g;

const names = z.record(z.string(), z.unknown()).catch({});
const globs = z.array(z.string());
const packageSchema = z.object({
  name: z.string().optional().catch(undefined),
  packageManager: z.string().catch(''),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  optionalDependencies: names,
  peerDependencies: names,
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
});
type Package = z.infer<typeof packageSchema>;
const pnpmWorkspaceSchema = z.object({ packages: globs }).catch({ packages: [] });

export const node: Kind = {
  name: 'Node',
  sources: /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
  runner: /\b(?:npm|pnpm|yarn|bun)\s+(?:run\s+)?test\b/,
  commandsIn(folder, above) {
    if (!folder.has('package.json')) return false;
    // A workspace installs and builds its members itself, in the order that they depend on each other.
    if (above && isMember(folder, above)) return { test: script(folder, toolOf(above), 'test') };
    const tool = toolOf(folder);
    return {
      setup: install(folder, tool),
      build: script(folder, tool, 'build') ?? buildMembers(folder, tool),
      lint: script(folder, tool, 'lint'),
      test: script(folder, tool, 'test'),
    };
  },
  isPartOf: (folder, above) => isMember(folder, above) && TESTS_MEMBERS.test(testScript(above)),
  testScript,
  otherTests(folder, _, above) {
    const tool = toolOf(above && isMember(folder, above) ? above : folder);
    const scripts = [...otherTestScripts(scriptsIn(folder.read('package.json')))];
    return scripts.map(([name, startedBy]) => ({
      name,
      command: `${tool} run ${quote([name]).replaceAll('\\:', ':')}`,
      startedBy,
    }));
  },
  setupOnlyFetches,
  lintsAsItTests: (folder, command) => alwaysCalls(command, 'lint', scriptsIn(folder.read('package.json'))),
  async trim(command, steps, read) {
    const text = await read('package.json');
    const scripts = scriptsIn(text);
    const trimmed = trimScripts(scripts, steps);
    const trimmedCommand = trimSteps(command, steps, (step) => callsTests(step, scripts));
    if (isEqual(scripts, trimmed)) return { command: trimmedCommand };
    // In place, since a formatter that the tests call out of our sight may check the file's layout.
    const manifest = text.replace(TEXT_FIELD, (field, key, colon, value) => {
      const name = JSON.parse(key);
      return scripts[name] === JSON.parse(value) ? key + colon + JSON.stringify(trimmed[name]) : field;
    });
    return { command: trimmedCommand, files: { 'package.json': manifest } };
  },
  preview(folder) {
    const { scripts } = packageIn(folder);
    const [server] = ['dev', 'start', 'serve', 'develop'].flatMap((name) => {
      const port = portServedBy(String(scripts[name] ?? ''));
      return port ? { start: `${toolOf(folder)} run ${name}`, port } : [];
    });
    return server;
  },
  packageName: (folder) => packageIn(folder).name,
};

export function scriptsIn(packageJson: string): Record<string, string> {
  return mapValues(readPackage(packageJson).scripts, String);
}

/** Of one that does not parse, the package manager will say what is wrong far better. */
function readPackage(text: string): Package {
  return attempt(() => packageSchema.parse(JSON.parse(text)))[1] ?? packageSchema.parse({});
}

function packageIn(folder: Folder): Package {
  return readPackage(folder.read('package.json'));
}

function toolOf(folder: Folder): Tool {
  const tools = Object.keys(LOCKFILES) as Tool[];
  const { packageManager } = packageIn(folder);
  return (
    tools.find((name) => packageManager.startsWith(`${name}@`)) ??
    tools.find((name) => folder.has(...LOCKFILES[name])) ??
    (folder.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm')
  );
}

function isModernYarn(folder: Folder): boolean {
  return folder.has('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageIn(folder).packageManager);
}

function install(folder: Folder, tool: Tool): string {
  const isLocked = folder.has(...LOCKFILES[tool]);
  if (tool === 'npm') return isLocked ? 'npm ci' : 'npm install --no-package-lock';
  const isModern = tool === 'yarn' && isModernYarn(folder);
  if (isLocked) return `${tool} install ${isModern ? '--immutable' : '--frozen-lockfile'}`;
  // Where CI is set, modern Yarn refuses to write a lockfile.
  return `${tool} install${isModern ? ' --no-immutable' : ''}`;
}

function hasScript(folder: Folder, name: string): boolean {
  const text = packageIn(folder).scripts[name];
  // `npm init` writes a test script that only complains.
  return Boolean(text) && !/no test specified/.test(String(text));
}

function script(folder: Folder, tool: Tool, name: string): string | undefined {
  return hasScript(folder, name) ? `${tool} run ${name}` : undefined;
}

/** The test script, and the scripts that it names. */
function testScript(folder: Folder): string {
  const { scripts } = packageIn(folder);
  const reached = new Set(['pretest', 'test', 'posttest']);
  for (const name of reached) {
    const words = String(scripts[name] ?? '').split(/[\s"';&|]+/);
    for (const word of words) if (Object.hasOwn(scripts, word)) reached.add(word);
  }
  return [...reached].map((name) => scripts[name] ?? '').join('\n');
}

function memberMatcher(workspace: Folder): (dir: string) => boolean {
  const [, pnpm] = attempt(() => pnpmWorkspaceSchema.parse(parseYaml(workspace.read('pnpm-workspace.yaml'))));
  const patterns = [...packageIn(workspace).workspaces, ...(pnpm?.packages ?? [])];
  const [except, only] = partition(patterns, (glob) => glob.startsWith('!')).map((list) =>
    picomatch(list.flatMap((glob) => glob.replace(/^!?(?:\.\/)?|\/$/g, '') || [])),
  );
  return (dir) => Boolean(only?.(dir) && !except?.(dir));
}

function isMember(folder: Folder, workspace: Folder): boolean {
  return memberMatcher(workspace)(folder.pathFrom(workspace));
}

function membersOf(workspace: Folder): Folder[] {
  const dirs = workspace.files.flatMap((file) => (file.endsWith('/package.json') ? path.dirname(file) : []));
  const isListed = memberMatcher(workspace);
  return dirs.filter(isListed).map((dir) => workspace.at(dir));
}

/** A root with tests of its own and no build script has shown that it needs none. */
function buildMembers(workspace: Folder, tool: Tool): string | undefined {
  const built = hasScript(workspace, 'test') ? [] : membersOf(workspace).filter((member) => hasScript(member, 'build'));
  if (built.length === 0) return undefined;
  if (tool === 'pnpm') return 'pnpm --recursive run build';
  if (tool === 'bun') return "bun run --filter '*' build";
  if (tool === 'yarn' && isModernYarn(workspace)) return 'yarn workspaces foreach --all --topological-dev run build';
  // These two build in the order that they are given.
  const commands = inDependencyOrder(built).map((member) => {
    const dir = quote([member.pathFrom(workspace)]);
    return tool === 'yarn' ? `yarn --cwd ${dir} run build` : `npm run build --workspace ${dir}`;
  });
  return commands.join(' && ');
}

function inDependencyOrder(members: Folder[]): Folder[] {
  const [seen, ordered] = [new Set<Folder>(), [] as Folder[]];
  const visit = (member: Folder): void => {
    if (seen.has(member)) return;
    seen.add(member);
    const needed = dependenciesOf(packageIn(member));
    members.filter((other) => Object.hasOwn(needed, packageIn(other).name ?? '')).forEach(visit);
    ordered.push(member);
  };
  members.forEach(visit);
  return ordered;
}

function dependenciesOf(manifest: Package): Record<string, unknown> {
  const { dependencies, devDependencies, optionalDependencies, peerDependencies } = manifest;
  return { ...dependencies, ...devDependencies, ...optionalDependencies, ...peerDependencies };
}

/** A dependency's install script could read the project's files. npm's lockfile says if there is one, and pnpm 10 runs none unasked. */
function setupOnlyFetches(folder: Folder): boolean {
  const manifest = packageIn(folder);
  const hasHooks = Object.keys(manifest.scripts).some((name) => INSTALL_SCRIPT.test(name)) || folder.has('binding.gyp');
  if (hasHooks || manifest.workspaces.length > 0) return false;
  if (/^pnpm@\d\d/.test(manifest.packageManager)) {
    const settings = ['package.json', 'pnpm-workspace.yaml', '.npmrc'].map((file) => folder.read(file)).join();
    return !/Built-?Dependencies|allow-?(?:All-?)?Builds|^packages:|"(?:file|link):/im.test(settings);
  }
  if (toolOf(folder) !== 'npm') return false;
  const lockfile = folder.read('package-lock.json');
  const isInert = /"lockfileVersion": [2-9]/.test(lockfile) && !/"hasInstallScript"|"link": true|"file:/.test(lockfile);
  return isInert || Object.keys(dependenciesOf(manifest)).length === 0;
}
