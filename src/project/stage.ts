// A commit that is set up and built, so that programs can be run on it again and again from the same state.
import path from 'node:path';
import type { Revision } from '../git/change.ts';
import type { Checkout } from '../git/checkout.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { failedGate, type GateResult } from './gate-result.ts';
import { reserveCaches, setUpCheckout } from './installation.ts';
import { build } from './run-gate.ts';

export class Stage {
  private constructor(
    readonly workspace: Workspace,
    readonly checkout: Checkout,
    readonly revision: Revision,
    /** Just after the build: what git tracks there, and what it ignores. */
    private readonly built: { commit: string; untracked: string[] },
    /** Of the setup or the build. */
    readonly failure: GateResult | undefined,
  ) {}

  static async open(workspace: Workspace, checkout: Checkout, revision: Revision, buildLog: string): Promise<Stage> {
    const result =
      failedGate(await setUpCheckout(workspace, checkout, revision, path.dirname(buildLog), { fresh: true })) ??
      (await build(workspace, checkout, buildLog));
    // A build may also rewrite tracked files.
    const { tree } = result ? await checkout.snapshot() : {};
    const commit = tree
      ? await workspace.store.git.text(['commit-tree', '-p', revision.commit, '-m', 'Built', tree])
      : revision.commit;
    const built = { commit, untracked: await checkout.untracked() };
    return new Stage(workspace, checkout, revision, built, result?.status === 'failed' ? result : undefined);
  }

  /** Undoes what has run since the build, and adds these files. */
  async restore(files: Record<string, string> = {}): Promise<void> {
    const edits = Object.entries(files).map(([file, text]) => ({ path: file, text }));
    const commit = await this.workspace.store.graft(this.built.commit, edits, (edit) => edit);
    await this.workspace.reset(this.checkout, { ...this.revision, commit }, this.built.untracked);
  }

  /** For a base: what runs from here on is not the maintainers' own, and so opens no host and fills no shared cache. */
  distrust(): Promise<void> {
    return reserveCaches(this.workspace, this.checkout, this.revision);
  }
}
