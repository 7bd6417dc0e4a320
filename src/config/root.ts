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

/** logsDir, where the setting that wins is a plain path on a line of its own. Anything else takes a YAML parser. */
export function plainLogsDir(root: string, env: NodeJS.ProcessEnv): string | undefined {
  const layers = [
    readBundled('config/default.yaml'),
    ...configFiles(root).map((file) => readText(path.join(root, file))),
    env.AUTORESEARCH_LOGS_DIR ? `logsDir: ${env.AUTORESEARCH_LOGS_DIR}` : '',
  ];
  const mentions = layers.join('\n').match(/^(?![ \t]*#).*logsDir.*/gm);
  const plain = /^logsDir: (?!null$)([\w./-]+)$/i.exec(mentions?.at(-1) ?? '')?.[1];
  return plain && path.resolve(root, plain);
}
