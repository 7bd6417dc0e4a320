// What agents, setup and gates may see of our environment.
import fs from 'node:fs';
import path from 'node:path';
import { attempt, memoize, pickBy, uniq } from 'es-toolkit';
import type { Project } from '../config/project.ts';
import { matcher } from '../support/globs.ts';

const ORDINARY: string[] = [
  'PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_* TMPDIR CI NO_COLOR XDG_{CACHE,CONFIG,DATA,STATE}_HOME',
  '{HTTP,HTTPS,ALL,NO}_PROXY {http,https,all,no}_proxy SSL_CERT_{FILE,DIR} *_CA_BUNDLE NIX_* GIT_SSL_CAINFO',
  'NODE_{OPTIONS,EXTRA_CA_CERTS} NVM_* FNM_* VOLTA_HOME PNPM_HOME BUN_INSTALL COREPACK_* YARN_* PLAYWRIGHT_BROWSERS_PATH',
  '{npm_config,NPM_CONFIG}_{registry,REGISTRY,cache,CACHE,offline,OFFLINE,userconfig,USERCONFIG}',
  'GO{ROOT,PATH,BIN,FLAGS,PROXY,PRIVATE,NOPROXY,NOSUMDB,SUMDB,CACHE,MODCACHE,TOOLCHAIN,EXPERIMENT} CGO_*',
  'PYENV_* PIP_* UV_* PYTHON{UNBUFFERED,DONTWRITEBYTECODE,UTF8} CONDA_{PREFIX,EXE,DEFAULT_ENV} POETRY_* PYTHON_KEYRING_BACKEND',
  'CARGO_* RUSTUP_* RUST{FLAGS,_BACKTRACE}',
  'JAVA_* JDK_* MAVEN_* M2_HOME GRADLE_* ANDROID_{HOME,SDK_ROOT} SDKMAN_* DOTNET_* ASDF_* MISE_*',
  // Not all of BUNDLE_*: Bundler keeps a host's password under the host's name.
  'GEM_{HOME,PATH,SPEC_CACHE} RBENV_* rvm_* BUNDLE_{JOBS,RETRY,WITH,WITHOUT,SSL_CA_CERT,USER_*,MIRROR__*,BUILD__*}',
  'CMAKE_* CTEST_* CCACHE_* CPM_SOURCE_CACHE VCPKG_ROOT',
  'CC CXX AR {C,CXX,CPP,LD}FLAGS CPATH {LD_,DYLD_,}LIBRARY_PATH PKG_CONFIG_PATH SDKROOT DEVELOPER_DIR HOMEBREW_PREFIX',
].flatMap((line) => line.split(' '));

/** Within the families above: credentials, and what would point a build at the user's checkout or share its output. */
const EXCEPT = /TOKEN|PASSW|SECRET|AUTH|^UV_PROJECT|^UV_WORKING|^CARGO_TARGET_DIR$|^POETRY_HTTP_BASIC/;
const FORGE_CREDENTIAL = /^(?:(?:GITHUB|GH|GITEA|FORGE)_(?:ENTERPRISE_)?TOKEN|GITHUB_APP_\w+|ACTIONS_\w+|INPUT_\w+)$/;

/**
 * A folder of PATH without its links, as it was when first asked for. fnm reaches its Node by a link under /run/user,
 * which the sandbox hides and a logout removes, and commands would then take another Node without a word.
 */
const lastingPathOf = memoize((dir: string): string => attempt(() => fs.realpathSync(dir))[1] ?? dir);

/** The allow-listed variables, with `env.pass` and these `extra` names or globs. Never a forge's token, under any name. */
export function allowedEnvironment({ env, root, settings }: Project, extra: string[] = []): NodeJS.ProcessEnv {
  const isOrdinary = matcher(ORDINARY);
  const isAskedFor = matcher([...settings.env.pass, ...extra]);
  const tokens = Object.entries(env).flatMap(([name, value]) =>
    value && FORGE_CREDENTIAL.test(name) && /TOKEN|KEY/.test(name) ? value : [],
  );
  const allowed = pickBy(env, (value, key) => {
    const name = String(key);
    if (FORGE_CREDENTIAL.test(name) || tokens.includes(value ?? '')) return false;
    return isAskedFor(name) || (isOrdinary(name) && !EXCEPT.test(name));
  });
  // An activated virtual environment has the user's own checkout installed, so tests run with it would test that.
  const isUsers = (dir: string): boolean =>
    [root, env.VIRTUAL_ENV].some((folder) => folder && `${dir}/`.startsWith(`${folder}/`));
  const PATH = (env.PATH ?? '').split(path.delimiter).filter((dir) => path.isAbsolute(dir) && !isUsers(dir));
  return {
    ...allowed,
    PATH: uniq(PATH.map(lastingPathOf))
      .filter((dir) => !isUsers(dir))
      .join(path.delimiter),
  };
}

/** The names that `env.pass` could add. */
export function withheldNames(project: Project): string[] {
  const allowed = allowedEnvironment(project);
  const isNoise = (name: string): boolean => /^(?:_|PWD|OLDPWD|SHLVL|AUTORESEARCH_\w+)$/.test(name);
  return Object.keys(project.env).filter(
    (name) => !(name in allowed) && !FORGE_CREDENTIAL.test(name) && !isNoise(name),
  );
}
