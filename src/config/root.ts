// What can be known of a project without loading its settings, which takes longer than all the rest of `status`.
import fs from 'node:fs';
import path from 'node:path';
import { up } from 'empathic/find';
import { Refusal } from '../support/errors.ts';
import { readBundled } from '../support/package.ts';
import { readText } from '../support/text.ts';

export function findRoot(directory: string): string {
  const gitDir = fs.existsSync(directory) && up('.git', { cwd: fs.realpathSync(directory) });
  if (gitDir) return path.dirname(gitDir);
  throw new Refusal(
    `${path.resolve(directory)} is not in a git repository.`,
    'Run autoresearch inside your project, or name it with --project DIR.',
  );
}

export function configFiles(root: string): string[] {
  return ['.autoresearch/config.yaml', '.autoresearch/config.yml'].filter((file) =>
    fs.existsSync(path.join(root, file)),
  );
}

/** The default logsDir, or nothing if a variable or the config file may have moved it. */
export function unmovedLogsDir(root: string, env: NodeJS.ProcessEnv): string | undefined {
  const mentionsIt = (file: string): boolean => /^(?![ \t]*#).*logsDir/m.test(readText(path.join(root, file)));
  if (env.AUTORESEARCH_LOGS_DIR || configFiles(root).some(mentionsIt)) return undefined;
  const standard = /^logsDir: (\S+)/m.exec(readBundled('config/default.yaml'))?.[1];
  return standard && path.join(root, standard);
}
