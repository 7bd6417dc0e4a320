// A repository's caches. Only the base's commands write them. Any other command writes to a layer that belongs to its
// checkout, and sees the repository's caches through that.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import pRetry from 'p-retry';
import type { Project } from '../config/project.ts';
import { removeTree } from '../support/remove.ts';
import { readTextIfAny } from '../support/text.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';

/** A folder to write. With `overlay`, what is written goes to its `upper` instead. */
export interface Cache {
  dir: string;
  overlay?: { upper: string; work: string };
}

const PATHS: string[] = TOOLCHAINS.flatMap(({ cachePaths = [] }) => cachePaths);

export function sharedCache({ stateDir }: Pick<Project, 'stateDir'>): Cache {
  return cacheIn(path.join(stateDir, 'cache'));
}

function cacheIn(dir: string): Cache {
  for (const folder of PATHS.filter((file) => file.endsWith('/')))
    fs.mkdirSync(path.join(dir, nameOf(folder)), { recursive: true, mode: 0o700 });
  return { dir: fs.realpathSync(dir) };
}

/** The layer of this checkout. Without overlays it starts as a copy, which most file systems share or make quickly. */
export async function layeredCache(shared: Cache, checkoutDir: string, hasOverlays: boolean): Promise<Cache> {
  const [upper, work, copy] = ['upper', 'work', 'copy'].map((name) => path.join(layerOf(checkoutDir), name)) as [
    string,
    string,
    string,
  ];
  for (const dir of [upper, work]) fs.mkdirSync(dir, { recursive: true });
  if (hasOverlays) return { ...shared, overlay: { upper, work } };
  if (fs.existsSync(copy)) return { dir: copy };
  const flags = process.platform === 'darwin' ? ['-cRp'] : ['-a', '--reflink=auto'];
  const copyOnce = async (): Promise<void> => {
    removeTree(`${copy}.new`);
    await execa('cp', [...flags, shared.dir, `${copy}.new`], { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
  };
  // Another run's setup may remove a file under us.
  await pRetry(copyOnce, { retries: 3, minTimeout: 100 });
  fs.renameSync(`${copy}.new`, copy);
  return { dir: copy };
}

/** Spares the copy, for a command that needs nothing from the cache. */
export function giveEmptyLayer(checkoutDir: string): void {
  cacheIn(path.join(layerOf(checkoutDir), 'copy'));
}

/** Whether anything but the base's commands has run in the checkout since `dropLayer`. */
export function hasLayer(checkoutDir: string): boolean {
  return fs.existsSync(layerOf(checkoutDir));
}

export function dropLayer(checkoutDir: string): void {
  removeTree(layerOf(checkoutDir));
}

/** Empties the layer, unless it was written for this owner. */
export function reserveLayer(checkoutDir: string, owner: string): void {
  const file = path.join(layerOf(checkoutDir), 'owner');
  if (readTextIfAny(file) === owner) return;
  for (const name of ['upper', 'work', 'copy']) removeTree(path.join(layerOf(checkoutDir), name));
  fs.mkdirSync(layerOf(checkoutDir), { recursive: true });
  fs.writeFileSync(file, owner);
}

export function layerOf(checkoutDir: string): string {
  return `${checkoutDir}.cache`;
}

/** What leads each tool to the cache, which the command finds at `cacheDir`. */
export function pointersTo(cacheDir: string): { env: NodeJS.ProcessEnv; links: [file: string, target: string][] } {
  const variables = TOOLCHAINS.flatMap(({ cacheVariables = {} }) => Object.entries(cacheVariables));
  return {
    env: Object.fromEntries(variables.map(([variable, name]) => [variable, path.join(cacheDir, name)])),
    links: PATHS.map((file) => [file, path.join(cacheDir, nameOf(file))]),
  };
}

/** Such as `cargo-registry`. */
function nameOf(file: string): string {
  return file.replace(/^~\/\.?|\/$/g, '').replace(/\/\.?/g, '-');
}
