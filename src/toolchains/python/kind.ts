import { attempt } from 'es-toolkit';
import { quote } from 'shell-quote';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import { matcher } from '../../support/globs.ts';
import { type Commands, type Folder, type Kind, NOT_OURS } from '../kind.ts';
import { otherPytests } from './other-tests.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'pytest.ini'];
const REQUIREMENTS = /^(?:requirements(?:[-_/](?:dev|tests?|testing))?|(?:dev|tests?)[-_/]requirements)\.txt$/;
const TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests)\.py$/;
const FOR_TESTS = /^(?:unit[-_]?)?test(?:s|ing)?$/i;

const table = <Value>(value: z.ZodType<Value>): z.ZodType<Record<string, Value>> =>
  z.record(z.string(), value).catch({});
const strings = z.array(z.string()).catch([]);
const pyprojectSchema = z.object({
  project: z
    .object({ name: z.string(), 'optional-dependencies': table(z.unknown()) })
    .optional()
    .catch(undefined),
  'dependency-groups': table(z.array(z.unknown())),
  tool: z
    .object({
      uv: z.object({ conflicts: z.unknown(), workspace: z.object({ members: strings }) }).partial(),
      poetry: z.object({ group: table(z.object({ dependencies: table(z.unknown()) })) }),
    })
    .partial()
    .catch({}),
});
type Pyproject = z.infer<typeof pyprojectSchema>;

export const python: Kind = {
  name: 'Python',
  sources: /\.py[ix]?$/,
  runner: /\b(?:pytest|unittest|tox|nox)\b/,
  commandsIn(folder, above) {
    const hasLooseTests = folder.dir === '.' && folder.holds(/^(?:tests?\/)?test_[^/]*\.py$/);
    // Below a Python project, a requirements file is for one of its scripts.
    const isProject = folder.has(...MANIFESTS) || (!above && folder.holds(REQUIREMENTS)) || hasLooseTests;
    if (!isProject) return false;
    const pyproject = pyprojectIn(folder);
    if (folder.has('uv.lock')) return withUv(folder, pyproject);
    const isPoetry = folder.has('poetry.lock') || pyproject.tool.poetry !== undefined;
    const isDjango = folder.has('manage.py') && !mentionsPytest(folder);
    return {
      setup: isPoetry ? poetryInstall(folder, pyproject) : pipInstall(folder, pyproject),
      test: isDjango ? 'python3 manage.py test' : 'python3 -m pytest',
    };
  },
  hasTests: (folder) =>
    folder.files.some((file) => TEST_FILE.test(file) && !NOT_OURS.test(file)) || mentionsPytest(folder),
  otherTests: otherPytests,
  isPartOf: (folder, above) => matcher(pyprojectIn(above).tool.uv?.workspace?.members ?? [])(folder.pathFrom(above)),
  packageName: (folder) => pyprojectIn(folder).project?.name,
};

function pyprojectIn(folder: Folder): Pyproject {
  return attempt(() => pyprojectSchema.parse(parseToml(folder.read('pyproject.toml'))))[1] ?? pyprojectSchema.parse({});
}

function mentionsPytest(folder: Folder): boolean {
  const files = ['pyproject.toml', 'setup.cfg', 'tox.ini', ...requirementsIn(folder)];
  return folder.has('pytest.ini', 'conftest.py') || files.some((name) => folder.read(name).includes('pytest'));
}

function requirementsIn(folder: Folder): string[] {
  return folder.files.filter((file) => REQUIREMENTS.test(file));
}

/** Those named for the tests, or else those that bring pytest, or else `dev`. Others may be large, or conflict. */
function testGroups(groups: Record<string, unknown>): string[] {
  const names = Object.keys(groups);
  const choices = [
    names.filter((name) => FOR_TESTS.test(name)),
    names.filter((name) => /"pytest\b/.test(JSON.stringify(groups[name]))).slice(0, 1),
    names.filter((name) => name === 'dev'),
  ];
  return choices.find((chosen) => chosen.length > 0) ?? [];
}

function flags(flag: string, values: string[]): string[] {
  return values.map((value) => `${flag} ${quote([value])}`);
}

function withUv(folder: Folder, { project, tool, 'dependency-groups': groups }: Pyproject): Commands {
  const extras = testGroups(project?.['optional-dependencies'] ?? {});
  const setup = [
    'uv sync --locked',
    ...(tool.uv?.conflicts ? flags('--extra', extras) : ['--all-extras']),
    ...(tool.uv?.workspace ? ['--all-packages'] : []),
    ...flags('--group', testGroups(groups)),
  ];
  const isLocked = folder.read('uv.lock').includes('name = "pytest"');
  return { setup: setup.join(' '), test: `uv run --no-sync ${isLocked ? '' : '--with pytest '}python -m pytest` };
}

/** pip can install a Poetry project too, though not to its lockfile. */
function poetryInstall(folder: Folder, pyproject: Pyproject): string {
  const ownGroups = pyproject.tool.poetry?.group ?? {};
  const groups = testGroups({ ...pyproject['dependency-groups'], ...ownGroups });
  const install = ['POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --all-extras', ...flags('--with', groups)];
  if (!mentionsPytest(folder)) install.push('&& .venv/bin/python -m pip install pytest');
  const packages = groups.flatMap((name) => Object.keys(ownGroups[name]?.dependencies ?? {}));
  return `if command -v poetry; then ${install.join(' ')}; else ${pipInstall(folder, pyproject, packages)}; fi`;
}

function pipInstall(folder: Folder, pyproject: Pyproject, more: string[] = []): string {
  const isPackage = folder.has('setup.py') || /^\[(?:project|build-system)\]/m.test(folder.read('pyproject.toml'));
  const groups = testGroups(pyproject['dependency-groups']);
  const pip = '.venv/bin/python -m pip install';
  const packages = [
    // pip only warns about an extra that the package lacks.
    ...(isPackage ? ["-e '.[test,tests,testing,dev]'"] : []),
    ...flags('-r', requirementsIn(folder)),
    ...flags('--group', groups),
    quote([...more.filter((name) => name !== 'pytest'), 'pytest']),
  ];
  // A Mac comes with pip 21.2, whose -e needs a setup.py.
  const leastPip = groups.length > 0 ? '25.1' : isPackage && !folder.has('setup.py') && '21.3';
  const newerPip = leastPip ? [`${pip} 'pip>=${leastPip}'`] : [];
  return ['python3 -m venv .venv', ...newerPip, `${pip} ${packages.join(' ')}`].join(' && ');
}
