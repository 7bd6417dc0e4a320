// Setup, and when it must run again. What it makes survives a reset, so it could outlast the files that it was made from.

import fs from 'node:fs';
import path from 'node:path';
import { compact, difference, isEqual, pickBy } from 'es-toolkit';
import type { Revision } from '../git/change.ts';
import type { Checkout, Installation } from '../git/checkout.ts';
import { copySubmodules } from '../git/submodules.ts';
import { dropLayer, reserveLayer } from '../sandbox/caches.ts';
import { digest } from '../support/text.ts';
import { isLockfile } from '../toolchains/file-kinds.ts';
import type { Suite } from '../workspace/suite.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { GateResult } from './gate-result.ts';
import { runGate } from './run-gate.ts';
import { setupInputsOf } from './setup-inputs.ts';

/** Without `fresh`, setup runs again only when a manifest or a lockfile differs. */
export interface Freshness {
  /** It also runs again when any other file differs, since it may generate code from that file. */
  fresh?: boolean;
  /** The suites that the change cannot affect. For them, what was made from the base will do. */
  spared?: Suite[];
}

/** In place of the tree, for a setup that has not succeeded. */
const FAILED = '';

type Shares = NonNullable<Installation['suites']>;

interface SetupWork {
  /** Of the setup commands, the copied files and the manifests. When it differs, everything is made anew. */
  fingerprint: string;
  submodules: string[];
  isFromScratch: boolean;
  /** The setups to run, each with the tree that its work will stand for. */
  due: { suite: Suite; tree: string }[];
}

/** Resets the checkout, and runs each setup that is out of date. Gives the results of those that ran. */
export async function setUpCheckout(
  workspace: Workspace,
  checkout: Checkout,
  revision: Revision,
  logDir: string,
  freshness: Freshness = {},
): Promise<GateResult[]> {
  const { fingerprint, submodules, isFromScratch, due } = await workFor(workspace, checkout, revision, freshness);
  // The reset then takes away what setup made.
  if (isFromScratch) checkout.installation = undefined;
  await workspace.reset(checkout, revision);
  if (isFromScratch) dropLayer(checkout.dir);
  if (freshness.fresh && !workspace.holdsOnlyBase(checkout)) await reserveCaches(workspace, checkout, revision);
  if (!isFromScratch && due.length === 0) return [];
  const earlier = isFromScratch ? {} : (checkout.installation?.suites ?? {});
  const isDue = (name: string): boolean => due.some(({ suite }) => suite.name === name);
  // If we are killed from here on, the next start makes everything anew.
  checkout.installation = undefined;
  if (isFromScratch) await furnish(workspace, checkout, revision, submodules);
  else checkout.remove(Object.entries(earlier).flatMap(([name, { made }]) => (isDue(name) ? made : [])));

  const shares: Shares = pickBy(earlier, (_, name) => !isDue(String(name))) as Shares;
  const results: GateResult[] = [];
  const isBare = isFromScratch && submodules.length + workspace.project.settings.copy.length === 0;
  let made = isBare ? [] : await checkout.untracked();
  for (const { suite, tree } of due) {
    const result = await runGate(
      workspace,
      checkout,
      suite,
      'setup',
      path.join(logDir, `setup-${path.basename(checkout.dir)}.log`),
    );
    const [now, modified] = await Promise.all([checkout.untracked(), checkout.modified([])]);
    const rewrote = modified.filter((file) => !isLockfile(file));
    shares[suite.name] = { tree: result.status === 'passed' ? tree : FAILED, made: difference(now, made), rewrote };
    results.push(result);
    made = now;
  }
  checkout.installation = { fingerprint, made, submodules, suites: shares };
  if (results.length > 0) await workspace.reset(checkout, revision);
  return results;
}

/** What one change left in the caches must not decide about the next. */
export async function reserveCaches(workspace: Workspace, checkout: Checkout, { commit }: Revision): Promise<void> {
  if (workspace.isSandboxed) reserveLayer(checkout.dir, await workspace.store.treeOf(commit));
}

/** Whether a fresh setup of this revision would have nothing to do. */
export async function isSetUpFor(
  workspace: Workspace,
  checkout: Checkout,
  revision: Revision,
  spared: Suite[],
): Promise<boolean> {
  const { isFromScratch, due } = await workFor(workspace, checkout, revision, { fresh: true, spared });
  return !isFromScratch && due.length === 0;
}

/** The files and folders that commands have made there since setup. */
export async function madeSinceSetup(checkout: Checkout): Promise<string[]> {
  return difference(await checkout.untracked(), checkout.installation?.made ?? []);
}

/** The tracked files, lockfiles aside, that setup did not leave as they were committed. */
export function rewrittenBySetup({ installation }: Checkout): string[] {
  return Object.values(installation?.suites ?? {}).flatMap(({ rewrote }) => rewrote);
}

async function workFor(
  { store, suites, project, sandbox }: Workspace,
  { installation }: Checkout,
  { base, commit }: Revision,
  { fresh = false, spared = [] }: Freshness,
): Promise<SetupWork> {
  const { entries, submodules } = await setupInputsOf(store, commit);
  const withSetup = suites.filter(({ commands }) => commands.setup);
  const copies = project.settings.copy.map((file) => [file, fs.statSync(path.join(project.root, file)).mtimeMs]);
  const fingerprint = digest(
    JSON.stringify([
      withSetup.map(({ name, commands }) => [name, commands.setup]),
      copies,
      entries,
      ...compact([sandbox.name]),
    ]),
  );
  const isFromScratch = installation?.fingerprint !== fingerprint;
  // Detection saw only the base's manifests, and a change may add an install script.
  const keepsManifests = async (): Promise<boolean> => isEqual(entries, (await setupInputsOf(store, base)).entries);

  const due: SetupWork['due'] = [];
  for (const suite of withSetup) {
    const madeFrom = isFromScratch ? FAILED : (installation?.suites?.[suite.name]?.tree ?? FAILED);
    const tree = await store.treeOf(spared.includes(suite) ? base : commit);
    const isStale = fresh && madeFrom !== tree && !(suite.setupOnlyFetches && (await keepsManifests()));
    if (madeFrom === FAILED || isStale) due.push({ suite, tree });
  }
  return { fingerprint, submodules, isFromScratch, due };
}

async function furnish(
  workspace: Workspace,
  checkout: Checkout,
  { base }: Revision,
  submodules: string[],
): Promise<void> {
  const { root, settings } = workspace.project;
  await copySubmodules(checkout, submodules, base, workspace.store, await workspace.origin.git());
  for (const file of settings.copy) checkout.copyIn(file, root);
}
