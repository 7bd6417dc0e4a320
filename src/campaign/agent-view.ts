// The project as agents see it: with the harness laid over it, and without the hidden files.

import fs from 'node:fs';
import path from 'node:path';
import { pick } from 'es-toolkit';
import { glob } from 'tinyglobby';
import type { ChangedFile } from '../git/change.ts';
import type { Checkout } from '../git/checkout.ts';
import { readChange } from '../git/diff.ts';
import type { Store } from '../git/store.ts';
import { setUpCheckout } from '../project/installation.ts';
import { byProductsOf } from '../project/records.ts';
import { matcher } from '../support/globs.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { Objective } from './events.ts';
import { type HarnessFile, withHarness } from './harness.ts';

/** A tree whose objects the blind store has, so that only what is new need be copied. */
const LAST_SHOWN = 'refs/shown';

const NOT_THE_PROJECTS = ['.git', '**/node_modules', '**/.venv'];

/** A commit of the source, and the harness that goes over it. */
export interface Shown {
  commit: string;
  base?: string;
  harness: HarnessFile[];
}

export class AgentView {
  private readonly trees = new Map<string, Promise<string>>();
  private readonly copies = new Map<string, Promise<string>>();

  private constructor(
    private readonly source: Workspace,
    /** Where agents work. Where something is kept from them, it shares no git object with the source. */
    readonly workspace: Workspace,
    private readonly hide: string[],
  ) {}

  /** With `isFresh`, nothing is left of an earlier view, which may have hidden less. */
  static async open(source: Workspace, { hide = [], holdout }: Objective, isFresh: boolean): Promise<AgentView> {
    // The holdout's numbers are in the archive, which only a blind workspace hides.
    if (hide.length === 0 && !holdout) return new AgentView(source, source, hide);
    const { project, store, sandbox, signal, onRefused } = source;
    const name = `${path.basename(source.dir)}/blind`;
    if (isFresh) await Workspace.remove(project, name);
    const isHidden = matcher(hide);
    const copy = project.settings.copy.filter((file) => !isHidden(path.normalize(file)));
    const blind = await Workspace.open({
      name,
      project: { ...project, settings: { ...project.settings, copy } },
      user: store.user,
      sandbox,
      onRefused,
      signal,
      remote: async () => ({ url: project.root }),
      blindCopyOf: store,
    });
    return new AgentView(source, blind, hide).of(source);
  }

  /** The same view, with what `source` knows of the project. */
  of(source: Workspace): AgentView {
    const known = pick(source, ['suites', 'toolchains', 'agentVariables']);
    return new AgentView(source, this.isBlind ? this.workspace.with(known) : source, this.hide);
  }

  get isBlind(): boolean {
    return this.workspace !== this.source;
  }

  /** Resets a checkout of `workspace` to what agents may see of these commits. With `logDir`, it is set up as well. */
  async show(checkout: Checkout, { commit, base = commit, harness }: Shown, logDir: string | undefined): Promise<void> {
    const revision = { base: await this.commitOf(base, harness), commit: await this.commitOf(commit, harness) };
    if (!logDir) return this.workspace.reset(checkout, revision);
    await setUpCheckout(this.workspace, checkout, revision, logDir);
    checkout.remove(await this.hiddenIn(checkout));
  }

  /** What was edited since `show`. The source has every object that it names. */
  async editsIn(checkout: Checkout, { commit, harness }: Shown): Promise<ChangedFile[]> {
    const given = await this.treeOf(commit, harness);
    const byProducts = await byProductsOf(this.source, commit);
    const { tree: edited } = await checkout.snapshot(await this.commitOf(commit, harness), byProducts);
    if (this.isBlind) await copyObjects(this.workspace.store, this.source.store, edited, given);
    return readChange(this.source.store.git, given, edited);
  }

  /** In the source's store. */
  private treeOf(commit: string, harness: HarnessFile[]): Promise<string> {
    return once(this.trees, JSON.stringify([commit, harness]), async () => {
      const { store } = this.source;
      const { commit: laid } = await withHarness(store, commit, harness);
      if (this.hide.length === 0) return store.treeOf(laid);
      const hidden = (await store.files(laid)).filter(matcher(this.hide)).map((file) => ({ path: file }));
      return store.treeOf(await store.graft(laid, hidden, () => undefined));
    });
  }

  /** In the store of `workspace`. A blind one gets no history, which would hold the hidden files. */
  private commitOf(commit: string, harness: HarnessFile[]): Promise<string> {
    return once(this.copies, JSON.stringify([commit, harness]), async () => {
      const { store } = this.workspace;
      const tree = await this.treeOf(commit, harness);
      if (this.isBlind) {
        await copyObjects(
          this.source.store,
          store,
          tree,
          await store.git.textIfAny(['rev-parse', '--verify', LAST_SHOWN]),
        );
        await store.git.text(['update-ref', LAST_SHOWN, tree]);
      }
      return store.git.text(['commit-tree', ...(this.isBlind ? [] : ['-p', commit]), '-m', 'Work in progress', tree]);
    });
  }

  /** Git knows nothing of those that setup made, or that came in a folder listed under `copy`. */
  private async hiddenIn({ dir }: Checkout): Promise<string[]> {
    const patterns = this.hide.map((pattern) => pattern.replace(/^\.?\/|\/$/g, ''));
    return glob(patterns, {
      cwd: dir,
      dot: true,
      onlyFiles: false,
      followSymbolicLinks: false,
      ignore: NOT_THE_PROJECTS,
    });
  }
}

/** All that `tree` holds, less what the tree `known` does. */
async function copyObjects(from: Store, to: Store, tree: string, known: string | undefined): Promise<void> {
  const packs = path.join(to.dir, 'objects/pack');
  fs.mkdirSync(packs, { recursive: true });
  const wanted = [tree, ...(known ? [`^${known}`] : [])];
  await from.git.text(
    ['pack-objects', '--revs', '--quiet', '--non-empty', '--window=0', `${packs}/pack`],
    `${wanted.join('\n')}\n`,
  );
}

/** Agents that start together are shown the same commit. */
function once(results: Map<string, Promise<string>>, key: string, work: () => Promise<string>): Promise<string> {
  const result = results.get(key) ?? work();
  results.set(key, result);
  return result;
}
