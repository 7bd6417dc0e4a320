// What agents, setup and gates may see of our environment.
import fs from 'node:fs';
import path from 'node:path';
import { attempt, memoize, pickBy, uniq } from 'es-toolkit';
import type { Project } from '../config/project.ts';
import { matcher, nameMatcher } from '../support/globs.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';

/** Within the toolchains' families of variables. */
const CREDENTIAL = /TOKEN|PASSW|SECRET|AUTH/;
const FORGE_CREDENTIAL =
  /^(?:(?:GITHUB|GH|GITEA|FORGE)_(?:ENTERPRISE_)?TOKEN|GITHUB_APP_\w+|ACTIONS_\w+|INPUT_\w*(?:TOKEN|KEY))$/;

/**
 * A folder of PATH without its links, as it was when first asked for. fnm reaches its Node by a link under /run/user,
 * which the sandbox hides and a logout removes, and commands would then take another Node without a word.
 */
const lastingPathOf = memoize((dir: string): string => attempt(() => fs.realpathSync(dir))[1] ?? dir);

/** The allow-listed variables, with `env.pass` and these `extra` names or globs. Never a forge's token, under any name. */
export function allowedEnvironment({ env, root, settings }: Project, extra: string[] = []): NodeJS.ProcessEnv {
  const isOrdinary = nameMatcher(...TOOLCHAINS.map(({ variables }) => variables));
  const isAskedFor = matcher([...settings.env.pass, ...extra]);
  const tokens = Object.entries(env).flatMap(([name, value]) =>
    value && FORGE_CREDENTIAL.test(name) && /TOKEN|KEY/.test(name) ? value : [],
  );
  const allowed = pickBy(env, (value, key) => {
    const name = String(key);
    if (FORGE_CREDENTIAL.test(name) || tokens.includes(value ?? '')) return false;
    return isAskedFor(name) || (isOrdinary(name) && !CREDENTIAL.test(name));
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
