import { execFileSync } from 'node:child_process';
import { download } from '../../src/agents/download.ts';

/** Builds once up front, so that tests which start run.sh side by side do not each build. They share the agents too. */
export default async function build() {
  execFileSync('./run.sh', ['--version'], { stdio: ['ignore', 'ignore', 'inherit'] });
  const onWait = (what) => console.error(`Waiting for ${what}`);
  const watcher = { signal: new AbortController().signal, onWait, onActivity() {} };
  await Promise.all(['codex', 'claude'].map((agent) => download(process.env, agent, watcher)));
}
