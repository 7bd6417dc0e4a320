import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { homeOf, type Project, resolvePath } from '../config/project.ts';
import { Refusal } from '../support/errors.ts';
import { bundled } from '../support/package.ts';

/** By the tool that uses them, under the home folder. */
const CACHES: Record<string, string[]> = {
  sh: ['.cache'],
  npm: ['.npm'],
  pnpm: ['.local/share/pnpm/store'],
  yarn: ['.yarn/berry'],
  bun: ['.bun/install/cache'],
  go: ['go/pkg'],
  uv: ['.local/share/uv/python'],
  cargo: ['.cargo/registry', '.cargo/git'],
  java: ['.m2', '.gradle'],
};
const CACHE_VARIABLES = [
  'XDG_CACHE_HOME',
  'GOCACHE',
  'GOMODCACHE',
  'GRADLE_USER_HOME',
  'UV_CACHE_DIR',
  'npm_config_cache',
];
const CREDENTIALS = [
  '.ssh',
  '.gnupg',
  '.netrc',
  '.git-credentials',
  '.git-credential-cache',
  '.cache/git/credential',
  '.local/share/keyrings',
];
const CREDENTIALS_IN_CONFIG = ['gh', 'hub', 'tea', 'git/credentials'];
/** The desktop's keyring answers under /run/user, and Docker can mount any folder. */
const SOCKETS = ['/run/user', '/run/docker.sock'];
const AGENT_LOGINS = ['.codex', '.claude', '.claude.json'];
/** Codex's own sandbox starts inside ours only for a user other than root. */
const STAND_IN_FOR_ROOT = '1000';

/** What one command may do beyond reading the machine. */
export interface Access {
  writable: string[];
  /** Stays read-only, although it lies inside something writable. */
  readOnly?: string[];
}

export class Sandbox {
  private readonly bwrap: string;
  private readonly project: Project;

  private constructor(bwrap: string, project: Project) {
    this.bwrap = bwrap;
    this.project = project;
  }

  /** The sandbox, or for `auto` the reason that there is none. */
  static async open(project: Project): Promise<{ sandbox?: Sandbox; unavailable?: string }> {
    if (project.settings.sandbox === 'off') return {};
    const bwrap = which.sync('bwrap', { nothrow: true, path: project.env.PATH });
    const sandbox = bwrap ? new Sandbox(bwrap, project) : undefined;
    const problem = sandbox ? await sandbox.probe() : 'bubblewrap is not installed';
    if (!problem) return { sandbox };
    if (project.settings.sandbox === 'auto')
      return { unavailable: `No sandbox (${problem}): agents and gates run with your user's rights.` };
    throw new Refusal(
      `The sandbox is required, but ${problem}.`,
      'Install bubblewrap (Linux only) and allow unprivileged user namespaces, or set sandbox: auto.',
    );
  }

  /** `readable` is bound again where the private /tmp would hide it; `secret` is hidden. */
  wrap(command: string[], access: Access, paths: { readable: string[]; secret: string[] }): string[] {
    const { env, root, settings } = this.project;
    const home = homeOf(env);
    const chosen = settings.sandboxWritable.map((file) => resolvePath(root, env, file));
    const needed = [
      home,
      bundled(),
      path.dirname(process.execPath),
      ...(env.PATH ?? '').split(path.delimiter),
      ...paths.readable,
    ];
    const opened = existing([...access.writable, ...chosen]);
    const hidden = existing([...this.credentials(), ...paths.secret]).filter((file) => !opened.includes(file));
    const bind = (flag: string, files: string[]): string[] => files.flatMap((file) => [flag, file, file]);
    return [
      this.bwrap,
      ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp'],
      ...[
        '--unshare-pid',
        '--unshare-ipc',
        '--unshare-user',
        '--die-with-parent',
        '--cap-drop',
        'ALL',
        '--setenv',
        'TMPDIR',
        '/tmp',
      ],
      ...(process.getuid?.() === 0 ? ['--uid', STAND_IN_FOR_ROOT, '--gid', STAND_IN_FOR_ROOT] : []),
      ...bind(
        '--ro-bind',
        existing(needed).filter((file) => file.startsWith('/tmp/')),
      ),
      ...bind('--bind', [...existing(this.caches()), ...opened]),
      ...bind('--ro-bind', existing(access.readOnly ?? [])),
      ...hidden.flatMap((file) =>
        fs.statSync(file).isDirectory() ? ['--tmpfs', file] : ['--ro-bind', '/dev/null', file],
      ),
      '--',
      ...command,
    ];
  }

  private async probe(): Promise<string | undefined> {
    this.createCaches();
    const [file = '', ...args] = this.wrap(['/bin/sh', '-c', ':'], { writable: [] }, { readable: [], secret: [] });
    const { failed, stderr } = await execa(file, args, { cwd: '/', reject: false, timeout: 30_000 });
    return failed ? `bubblewrap cannot start: ${stderr.trim()}` : undefined;
  }

  /** A tool cannot create its cache once the home folder is read-only. */
  private createCaches(): void {
    const { env } = this.project;
    for (const [tool, folders] of Object.entries(CACHES)) {
      if (!which.sync(tool, { nothrow: true, path: env.PATH })) continue;
      for (const folder of folders) fs.mkdirSync(path.join(homeOf(env), folder), { recursive: true });
    }
  }

  private caches(): string[] {
    const { env } = this.project;
    const inHome = Object.values(CACHES).flatMap((folders) => folders.map((folder) => path.join(homeOf(env), folder)));
    return [
      ...inHome,
      ...CACHE_VARIABLES.flatMap((name) => env[name] ?? []),
      ...(env.GOPATH ? [`${env.GOPATH}/pkg`] : []),
    ];
  }

  private credentials(): string[] {
    const { env } = this.project;
    const configHome = env.XDG_CONFIG_HOME || path.join(homeOf(env), '.config');
    return [
      ...[...CREDENTIALS, ...AGENT_LOGINS].map((file) => path.join(homeOf(env), file)),
      ...CREDENTIALS_IN_CONFIG.map((file) => path.join(configHome, file)),
      // An Actions runner keeps each step's script and git's credentials in RUNNER_TEMP.
      ...['GH_CONFIG_DIR', 'SSH_AUTH_SOCK', 'RUNNER_TEMP', 'CODEX_HOME', 'CLAUDE_CONFIG_DIR'].flatMap(
        (name) => env[name] ?? [],
      ),
      ...SOCKETS,
    ].filter((file) => !file.startsWith('/tmp/') || file.startsWith(`${homeOf(env)}/`));
  }
}

/** Bubblewrap mounts only onto real paths. */
function existing(files: string[]): string[] {
  return [...new Set(files.filter((file) => file && fs.existsSync(file)).map((file) => fs.realpathSync(file)))];
}
