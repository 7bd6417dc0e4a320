import fs from 'node:fs';
import path from 'node:path';
import { omitBy } from 'es-toolkit';
import { quote } from 'shell-quote';
import { openProject, type Project } from '../config/project.ts';
import { Git } from '../git/git.ts';
import { UserGit } from '../git/user-git.ts';
import { createLogsDir } from '../journal/layout.ts';
import { bundled } from '../support/package.ts';

/** The script fits the default settings, and a sample is nothing to sign. Certificates slow every start of Node. */
const LEFT_OUT = /^(?:AUTORESEARCH_|AGENT_MODEL|PASSING_SCORE|GIT_|NODE_EXTRA_CA_CERTS)/;

/** A fresh copy of one of the demo's projects under ./logs, with scripted agents in place of real ones. */
export async function createSample(name: string, more: object): Promise<Project> {
  const stamp = new Date().toISOString().replace(/\D/g, '').slice(0, 14);
  fs.mkdirSync('logs', { recursive: true });
  const logsDir = fs.mkdtempSync(path.resolve('logs', `demo-${stamp}-`));
  const root = path.join(logsDir, 'project');
  createLogsDir(logsDir);
  fs.cpSync(bundled('demo', name, 'project'), root, { recursive: true });

  const command = quote([process.execPath, bundled('demo/agent.mjs'), bundled('demo', name, 'script.mjs')]);
  const settings = {
    rotation: ['scripted-a', 'scripted-b'],
    agents: { 'scripted-a': { command }, 'scripted-b': { command } },
    logsDir: '..',
    sandbox: 'off',
    setup: false,
    ...more,
  };
  fs.mkdirSync(path.join(root, '.autoresearch'), { recursive: true });
  fs.writeFileSync(path.join(root, '.autoresearch/config.yaml'), `${JSON.stringify(settings, null, 2)}\n`);

  const env = omitBy(process.env, (_, name) => LEFT_OUT.test(String(name)));
  fs.mkdirSync(path.join(root, '.git'));
  const project = openProject(root, { ...env, GIT_CONFIG_GLOBAL: '/dev/null' });
  await new Git(root, project.env).text(['init', '--quiet', '--initial-branch=main']);
  const { git } = await UserGit.open(project);
  await git.text(['add', '--all']);
  await git.text(['commit', '--quiet', '--message', 'Add the sample project']);
  return project;
}
