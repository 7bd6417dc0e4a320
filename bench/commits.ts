// Commits that the benchmarks add to a project's clone. They are on no branch.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';

export async function git(
  cwd: string,
  args: string[],
  options: { input?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<string> {
  const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@localhost'];
  return (await execa('git', [...identity, ...args], { cwd, ...options })).stdout;
}

/** The commit with other texts in some of its files. */
export async function commitWith(
  clone: string,
  { base, commit }: { base: string; commit: string },
  texts: Record<string, string>,
): Promise<string> {
  const env = { GIT_INDEX_FILE: path.join(os.tmpdir(), `autoresearch-bench-${process.pid}`) };
  await git(clone, ['read-tree', commit], { env });
  for (const [file, input] of Object.entries(texts)) {
    const blob = await git(clone, ['hash-object', '-w', '--stdin'], { input });
    await git(clone, ['update-index', '--cacheinfo', `100644,${blob},${file}`], { env });
  }
  const tree = await git(clone, ['write-tree'], { env });
  fs.rmSync(env.GIT_INDEX_FILE);
  return git(clone, ['commit-tree', '-p', base, '-m', `An edit of ${commit}`, tree]);
}
