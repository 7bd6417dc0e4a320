import path from 'node:path';
import { test } from 'vitest';
import { openProject } from '../../src/config/project.ts';
import { LocalForge } from '../../src/forge/local/local.ts';
import { UserGit } from '../../src/git/user-git.ts';
import { writeFiles } from '../support/world.ts';
import { forgeContract } from './contract.ts';
import { project, temporaryDirectory } from './fixtures.ts';

forgeContract(test, async (context) => {
  const work = await project(context);
  const root = path.join(temporaryDirectory(context), 'checkout');
  await work.git('clone', '--config', 'receive.denyCurrentBranch=updateInstead', work.dir, root);
  work.remote = root;
  let issues = 0;
  return {
    work,
    forge: new LocalForge(await UserGit.open(openProject(root, { PATH: process.env.PATH }))),
    async addIssue({ title, body = '' }) {
      writeFiles(root, { [`.autoresearch/issues/${++issues}.md`]: `# ${title}\n\n${body}\n` });
      return String(issues);
    },
  };
});
