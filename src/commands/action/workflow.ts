// The workflow that `init --action` writes, and what only the user can do to make it run.
import fs from 'node:fs';
import { Git } from '../../git/git.ts';
import { bundled, readBundled } from '../../support/package.ts';

export const WORKFLOW_FILE = '.github/workflows/autoresearch.yml';
const PLACEHOLDER = 'OWNER/REPOSITORY@COMMIT';
const ON_GITHUB = /^(?:\w+:\/\/)?(?:[^/]*@)?github\.com[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/;

/** autoresearch has no published home. A clone from GitHub knows where it came from; any other copy does not. */
export async function findOwnAddress(env: NodeJS.ProcessEnv, dir: string = bundled()): Promise<string | undefined> {
  // Installed inside a project, git would answer for that project.
  if (!fs.existsSync(`${dir}/.git`)) return undefined;
  const git = new Git(dir, env);
  const repository = ON_GITHUB.exec((await git.textIfAny(['config', 'remote.origin.url'])) ?? '')?.[1];
  const isPushed = repository && (await git.textIfAny(['for-each-ref', '--contains=HEAD', 'refs/remotes/origin']));
  return isPushed ? `${repository}@${await git.text(['rev-parse', 'HEAD'])}` : undefined;
}

export function workflowText(address: string | undefined): string {
  return readBundled('config/templates/workflow.yml').replace(PLACEHOLDER, address ?? PLACEHOLDER);
}

export function stepsLeft(workflow: string): string[] {
  const fillIn =
    `Replace ${PLACEHOLDER} in ${WORKFLOW_FILE}.\nautoresearch has no published home: push a copy of it to GitHub, ` +
    'and name that repository and commit.';
  return [
    ...(workflow.includes(PLACEHOLDER) ? [fillIn] : []),
    'If that copy of autoresearch is private, let this repository use it: in the copy, under Settings > Actions > General > Access.\nOnly a private repository of the same owner can.',
    'Add the secrets OPENAI_API_KEY and ANTHROPIC_API_KEY, under Settings > Secrets and variables > Actions.',
    [
      'Choose whom it acts as:',
      '- a person: the secret AUTORESEARCH_TOKEN, a classic token with the repo scope;',
      '- a GitHub App: the variable AUTORESEARCH_APP_ID and the secret AUTORESEARCH_APP_PRIVATE_KEY;',
      '- the workflow: turn on Settings > Actions > General > "Allow GitHub Actions to create and approve pull requests".',
      "  GitHub then holds each pull request's CI for a person to approve, so a project with CI will not merge unattended.",
    ].join('\n'),
    "Add the steps that set up your project's tools to the workflow, and commit it to the default branch.",
    'Create the label autoresearch, and add it to an issue.',
  ];
}
