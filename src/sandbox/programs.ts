// Where the system and the user's programs are installed, which is what every command may read.

import fs from 'node:fs';
import path from 'node:path';
import { compact, uniq } from 'es-toolkit';
import { homeOf, type Project, resolvePath } from '../config/project.ts';
import { nameMatcher } from '../support/globs.ts';
import { bundled } from '../support/package.ts';
import { entriesIn, followLinks, isWithin } from '../support/paths.ts';
import { readText } from '../support/text.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';
import { allowedEnvironment } from './environment.ts';

const SYSTEM: string[] = `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /etc/resolv.conf /opt /sys /snap
  /nix/store /nix/var/nix/profiles /gnu/store /run/current-system /run/opengl-driver /home/linuxbrew/.linuxbrew
  /var/lib/alternatives /var/lib/ca-certificates /var/lib/dpkg /var/lib/gems /var/lib/ghc /var/lib/snapd/snap
  /var/lib/texmf /var/cache/fontconfig /System /Library /Applications /var/db /var/select`.split(/\s+/);

/** Beside a program, these are its author's or its user's, and no part of it. */
const PRIVATE = /^\.(?:env(?:\..*)?|envrc|npmrc|netrc|pypirc|git-credentials)$|^credentials(?:\.\w+)?$/;

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|jar)$/;
const LARGEST_WRAPPER = 20_000;

export interface Programs {
  readable: string[];
  hidden: string[];
}

export function programsOf(project: Project): Programs {
  const { root, env } = project;
  const allowed = allowedEnvironment(project);
  const namesPaths = nameMatcher(...TOOLCHAINS.map(({ pathVariables }) => pathVariables));
  const named = Object.entries(allowed).flatMap(([name, value = '']) =>
    namesPaths(name) ? value.split(path.delimiter) : [],
  );
  const installed = compact(TOOLCHAINS.flatMap((toolchain) => toolchain.installations?.(env) ?? []))
    .filter((file) => /^[~/]/.test(file))
    .map((file) => resolvePath(root, env, file))
    .filter((file) => !isEmptyFolder(file));
  const ours = ['dist', 'config', 'demo', 'node_modules', 'package.json'].map((part) => bundled(part));
  const onPath = (allowed.PATH ?? '').split(path.delimiter);
  const found = withInstallations(project, [process.execPath, ...onPath, ...named, ...installed]);
  // As a dependency of something else, we find our own dependencies above us.
  return { ...found, readable: [...SYSTEM, ...ours, ...compact([packagesAround(bundled())]), ...found.readable] };
}

/** For the files that an agent's command names. A script needs the package that it is part of, or else its folder. */
export function programsAround(project: Project, named: string[]): Programs {
  const files = named.flatMap((file) => [file, ...startedBy(project, file)]);
  const folders = files.map((file) => {
    const dirs = foldersAbove(followLinks(file)).filter((dir) => !isShared(project, dir));
    const isPackage = (dir: string): boolean => has(dir, 'package.json', 'pyproject.toml');
    return packagesAround(followLinks(file)) ?? dirs.find(isPackage) ?? dirs[0];
  });
  return withInstallations(project, [...files, ...compact(folders)]);
}

/** The programs that a shell script names by their whole paths. Not its other files, which may hold its key. */
function startedBy({ root, env }: Project, wrapper: string): string[] {
  const isSmall = fs.existsSync(wrapper) && fs.statSync(wrapper).size < LARGEST_WRAPPER;
  const text = isSmall ? readText(wrapper) : '';
  const words = /^#!.*sh\b/.test(text) ? (text.match(/(?<![\w/])(?:~|\$HOME|\$\{HOME\})?\/[\w@+./-]+/g) ?? []) : [];
  const files = words.map((word) => resolvePath(root, env, word.replace(/^\$\{?HOME\}?/, '~')));
  return files.filter((file) => isProgramElsewhere(file, SYSTEM) || (SCRIPT.test(file) && fs.existsSync(file)));
}

/** These paths, the installation that each belongs to, and whatever their programs are links to. */
function withInstallations(project: Project, files: string[]): Programs {
  const open = new Set(files.filter((file) => path.isAbsolute(file)));
  const hidden: string[] = [];
  for (const file of open) {
    const real = followLinks(file);
    if (isShared(project, real)) {
      open.delete(file);
      continue;
    }
    const installation = packagesAround(real) ?? installationOf(project, real);
    if (installation) open.add(installation);
    if (has(real, 'pyvenv.cfg')) open.add(path.join(real, 'bin'));
    for (const entry of entriesIn(real)) {
      const inner = path.join(real, entry.name);
      if (PRIVATE.test(entry.name)) hidden.push(inner);
      else if (entry.isSymbolicLink() && isProgramElsewhere(inner, [real, ...SYSTEM])) open.add(inner);
    }
    // A git clone may have a token in its remote's address.
    if (has(real, '.git')) hidden.push(path.join(real, '.git/config'));
  }
  return { readable: [...open], hidden: uniq(hidden) };
}

function isProgramElsewhere(link: string, open: string[]): boolean {
  const target = followLinks(link);
  if (open.some((folder) => isWithin(folder, target))) return false;
  return fs.existsSync(target) && fs.statSync(target).isFile() && (fs.statSync(target).mode & 0o111) !== 0;
}

/** The folder above a `bin`, if that is where a program was installed, and not somebody's project. */
function installationOf(project: Project, file: string): string | undefined {
  const bin = [file, path.dirname(file)].find((dir) => /^s?bin$/.test(path.basename(dir)));
  const prefix = bin && path.dirname(bin);
  if (!prefix || isShared(project, prefix) || has(prefix, '.git')) return undefined;
  return has(prefix, 'lib', 'libexec', 'pyvenv.cfg', 'conda-meta', 'pkg/tool') ? prefix : undefined;
}

function packagesAround(file: string): string | undefined {
  return /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
}

/** Whether a folder holds much besides any one program. */
function isShared({ root, env }: Project, dir: string): boolean {
  const home = followLinks(homeOf(env));
  const inHome = ['.local/share', '.config', '.cache', 'Desktop', 'Documents', 'Downloads'].map((name) =>
    path.join(home, name),
  );
  return [root, '/tmp', '/var/tmp', ...inHome].some((held) => isWithin(dir, held));
}

function foldersAbove(file: string): string[] {
  const dir = path.dirname(file);
  return dir === file ? [] : [dir, ...foldersAbove(dir)];
}

function has(dir: string, ...names: string[]): boolean {
  return names.some((name) => fs.existsSync(path.join(dir, name)));
}

function isEmptyFolder(file: string): boolean {
  return fs.existsSync(`${file}/`) && entriesIn(file).length === 0;
}
