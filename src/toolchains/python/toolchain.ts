import { compact } from 'es-toolkit';
import { parse, stringify } from 'smol-toml';
import { LEAST_AGE_DAYS } from '../ecosystem.ts';
import { LINES, TOML } from '../formats.ts';
import { configHome, dataHome, swapKeys, type Toolchain } from '../toolchain.ts';
import { pythonSlots } from './inline-tests.ts';
import { python } from './kind.ts';
import { pytest } from './pytest.ts';
import { pythonSyntax } from './syntax.ts';

export const REQUIREMENTS_FILES = '**/{*requirements*,*constraints*,*requirements*/**/*}.{txt,in}';

export const pythonToolchain: Toolchain = {
  kinds: [python],
  manifests:
    /(?:^|\/)(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|(?:pytest|tox)\.ini|[^/]*requirements[^/]*\.txt|test_[^/]*\.py)$/,
  runners: [pytest],
  languages: [{ name: 'Python', marks: '.py python', syntax: { ...pythonSyntax, inlineTests: pythonSlots } }],
  files: {
    tests: ['**/{test_*,*_test,tests}.py'],
    runnerSettings: [
      '**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,.coveragerc,sitecustomize.py}',
      '{pytest,unittest}{,.py}',
    ],
    lintSettings: [
      '**/{ruff.toml,.ruff.toml,.flake8,mypy.ini,.mypy.ini,pyrightconfig.json,ty.toml,pylintrc,.pylintrc,.isort.cfg}',
    ],
    buildFiles: ['**/setup.cfg'],
    setupInputs: ['**/{pyproject.toml,setup.py,setup.cfg,Pipfile,*requirements*.txt}', '**/*requirements*/**/*.txt'],
    packageLists: [
      '**/{pyproject.toml,setup.py,setup.cfg,Pipfile,uv.toml,pylock*.toml,environment.y?(a)ml}',
      REQUIREMENTS_FILES,
    ],
    generated: ['**/*_pb2.py'],
    notCode: ['{setup,noxfile}.py', '{doc,docs}/{,source/}conf.py'],
  },
  ecosystem: () => import('./packages/ecosystem.ts'),
  releaseAge(folder, userSettings) {
    const settings = [
      userSettings,
      ...['pyproject.toml', 'poetry.toml', 'uv.toml', 'requirements.txt'].map((file) => folder.read(file)),
    ].join();
    if (/release[-_]age|exclude[-_]newer|uploaded[-_]prior/i.test(settings)) return {};
    const latest = new Date(Date.now() - LEAST_AGE_DAYS * 86_400_000).toISOString();
    // pip refuses an index that gives no dates. uv gets none: it would write it into uv.lock, which `--locked` then refuses.
    const isOnPyPI = !/index|find[-_]links/i.test(settings);
    return {
      POETRY_SOLVER_MIN_RELEASE_AGE: String(LEAST_AGE_DAYS),
      ...(isOnPyPI && { PIP_UPLOADED_PRIOR_TO: latest }),
    };
  },
  staleLockfiles: [
    [/`uv\.lock` needs to be updated/, 'uv lock'],
    [/changed significantly since poetry\.lock/, 'poetry lock'],
  ],
  manifestSections: {
    'pyproject.toml': {
      parse,
      stringify,
      runner: ['pytest', 'coverage'],
      lint: ['ruff', 'mypy', 'pyright', 'basedpyright', 'ty', 'black', 'isort', 'pylint', 'flake8'],
      swap: (into, from, sections) => ({ ...into, tool: swapKeys(Object(into.tool), Object(from.tool), sections) }),
    },
  },
  // Not those that would point uv at the user's checkout.
  variables: `PYENV_* PIP_* UV_!(PROJECT*|WORKING*) POETRY_!(HTTP_BASIC*) CONDA_{PREFIX,EXE,DEFAULT_ENV}
    PYTHON{UNBUFFERED,DONTWRITEBYTECODE,UTF8,_KEYRING_BACKEND}`,
  pathVariables: 'PIP_{CERT,FIND_LINKS,CONSTRAINT} UV_{FIND_LINKS,CONSTRAINT} CONDA_PREFIX',
  installations: (env) => [
    env.PYENV_ROOT || '~/.pyenv',
    '~/.python-version',
    env.UV_PYTHON_INSTALL_DIR || `${dataHome(env)}/uv/python`,
    env.UV_TOOL_DIR || `${dataHome(env)}/uv/tools`,
    ...[env.PIPX_HOME || `${dataHome(env)}/pipx`, '~/.local/pipx'].flatMap((dir) => [`${dir}/venvs`, `${dir}/shared`]),
    `${env.POETRY_HOME || `${dataHome(env)}/pypoetry`}/venv`,
    // What `pip install --user` put there.
    '~/.local/lib',
  ],
  cacheVariables: {
    PIP_CACHE_DIR: 'cache/pip',
    UV_CACHE_DIR: 'cache/uv',
    POETRY_CACHE_DIR: 'cache/pypoetry',
  },
  cachePaths: ['~/.local/share/uv/python/'],
  registries: ['pypi.org', 'files.pythonhosted.org'],
  registryVariables:
    'PIP_{INDEX_URL,EXTRA_INDEX_URL,FIND_LINKS} UV_{INDEX,DEFAULT_INDEX,INDEX_URL,EXTRA_INDEX_URL,FIND_LINKS}',
  loginVariables: /^(?:UV_INDEX|POETRY_HTTP_BASIC)_\w+_(?:USERNAME|PASSWORD)$/,
  configFiles: (env) => [
    ...pipConfigFiles(env).map((file) => ({ file, format: LINES })),
    ...[env.UV_CONFIG_FILE || `${configHome(env)}/uv/uv.toml`, '/etc/uv/uv.toml'].map((file) => ({
      file,
      format: TOML,
    })),
    ...['config.toml', 'auth.toml'].map((name) => ({
      file: `${env.POETRY_CONFIG_DIR || `${configHome(env)}/pypoetry`}/${name}`,
      format: TOML,
      isWithheld: (key: string) => /^(?:pypi-token|pypi|testpypi)$/.test(key),
    })),
  ],
};

/** The one that counts most comes first. */
export function pipConfigFiles(env: NodeJS.ProcessEnv): string[] {
  return compact([env.PIP_CONFIG_FILE, `${configHome(env)}/pip/pip.conf`, '~/.pip/pip.conf', '/etc/pip.conf']);
}
