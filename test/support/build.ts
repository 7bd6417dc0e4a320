import { execFileSync } from 'node:child_process';

/** Builds once up front, so that tests which start run.sh side by side do not each build. */
export default function build() {
  execFileSync('./run.sh', ['--version'], { stdio: ['ignore', 'ignore', 'inherit'] });
}
