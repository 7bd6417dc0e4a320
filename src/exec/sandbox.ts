import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { homeOf, type Project, resolvePath } from '../config/project.ts';
import { deadlineIn } from '../support/clock.ts';
import { type OkOrReason, Refusal } from '../support/errors.ts';
import { bundled } from '../support/package.ts';
import { oneLine } from '../support/text.ts';
import { openCaches, openThrowaways, secretPaths } from './sandbox-paths.ts';
import { standInForRoot } from './sandbox-user.ts';

/** Not /tmp itself: Codex drops its helper programs when its home lies in TMPDIR. */
const PRIVATE_TMPDIR = ['--dir', '/tmp/sandbox', '--setenv', 'TMPDIR', '/tmp/sandbox'];
const ISOLATION = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--cap-drop', 'ALL'];
const READ_ONLY_MACHINE = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

export const SANDBOX_REMEDY: string =
  'Install bubblewrap (Linux only) and allow unprivileged user namespaces; docs/agents.md shows how.';

/** What one command may do beyond reading the machine. Either list can open a path that is hidden from others. */
export interface Access {
  writable: string[];
  readable?: string[];
}

/** A hidden folder is empty, and what a command writes there is gone when it ends. */
type Rule = 'hidden' | 'readable' | 'writable';

export class Sandbox {
  private readonly caches: string[];
  private readonly throwaways: string[];
  private readonly user: string[];

  private constructor(
    private readonly bwrap: string,
    private readonly project: Project,
  ) {
    this.caches = openCaches(project);
    this.throwaways = openThrowaways(project);
    this.user = process.getuid?.() === 0 ? standInForRoot(project) : [];
  }

  /** The sandbox, or for `auto` the reason that there is none. */
  static async open(project: Project): Promise<{ sandbox?: Sandbox; unavailable?: string }> {
    if (project.settings.sandbox === 'off') return {};
    const bwrap = which.sync('bwrap', { nothrow: true, path: project.env.PATH });
    const sandbox = bwrap ? new Sandbox(bwrap, project) : undefined;
    const start = (await sandbox?.tryToStart()) ?? { ok: false, reason: 'bubblewrap is not installed' };
    if (start.ok) return { sandbox };
    if (project.settings.sandbox === 'auto')
      return { unavailable: `No sandbox (${start.reason}): agents and gates run with your user's rights.` };
    throw new Refusal(`The sandbox is required, but ${start.reason}.`, `${SANDBOX_REMEDY} Or set sandbox: auto.`);
  }

  /** `readable` stays read-only and in sight wherever it lies; `secret` is hidden. */
  wrap(command: string[], access: Access, paths: { readable: string[]; secret: string[] }): string[] {
    const { env, root, settings } = this.project;
    const programs = [bundled(), path.dirname(process.execPath), ...(env.PATH ?? '').split(path.delimiter)];
    // Inside a cache, an earlier command could have put a link to any place where such a path was.
    const isOutsideCaches = (file: string): boolean => !this.caches.some((cache) => file.startsWith(`${cache}/`));
    return [
      this.bwrap,
      ...ISOLATION,
      ...READ_ONLY_MACHINE,
      ...mounts([
        ['readable', [homeOf(env), ...programs.filter(isOutsideCaches), ...paths.readable]],
        ['writable', this.caches.filter(isOutsideCaches)],
        ['hidden', ['/tmp', ...this.throwaways, ...secretPaths(this.project), ...paths.secret]],
        ['readable', access.readable ?? []],
        ['writable', [...access.writable, ...settings.sandboxWritable.map((file) => resolvePath(root, env, file))]],
      ]),
      ...this.user,
      ...PRIVATE_TMPDIR,
      '--',
      ...command,
    ];
  }

  private async tryToStart(): Promise<OkOrReason> {
    const [file = '', ...args] = this.wrap(['/bin/sh', '-c', ':'], { writable: [] }, { readable: [], secret: [] });
    const { failed, stderr } = await execa(file, args, { cwd: '/', reject: false, cancelSignal: deadlineIn(30_000) });
    return failed ? { ok: false, reason: `bubblewrap cannot start: ${oneLine(stderr)}` } : { ok: true };
  }
}

/** The rule for the longer path wins, and for the same path the later rule. */
function mounts(rules: [Rule, string[]][]): string[] {
  const byTarget = new Map<string, { rule: Rule; source: string }>();
  for (const [rule, files] of rules) {
    for (const file of files.filter((name) => path.isAbsolute(name) && fs.existsSync(name))) {
      // Bubblewrap mounts only onto real paths. A link in a hidden folder is gone, so its file takes its place.
      const source = fs.realpathSync(file);
      const folder = fs.realpathSync(path.dirname(file));
      const target = byTarget.get(folder)?.rule === 'hidden' ? path.join(folder, path.basename(file)) : source;
      if (source !== '/') for (const place of [source, target]) byTarget.set(place, { rule, source });
    }
  }
  return [...byTarget]
    .sort(([a], [b]) => a.length - b.length)
    .flatMap(([target, { rule, source }]) => {
      if (rule === 'hidden')
        return fs.statSync(source).isDirectory() ? ['--tmpfs', target] : ['--ro-bind', '/dev/null', target];
      return [rule === 'writable' ? '--bind' : '--ro-bind', source, target];
    });
}
