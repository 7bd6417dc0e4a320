// What an implementer has edited when its turn is cut off becomes part of the work.
// A file beside its checkout says that the checkout is the agent's. It is gone while we reset the checkout, so a reset
// that was itself cut off is never taken for edits.

import fs from 'node:fs';
import { attempt } from 'es-toolkit';
import * as z from 'zod';
import type { Checkout, Snapshot } from '../git/checkout.ts';
import { byProductsOf } from '../project/records.ts';
import { explain } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { commitMessage, implementedBy } from './pull/commits.ts';
import { positionOf, type Run } from './run.ts';

const loanSchema = z.object({
  agent: z.string(),
  /** Where the work stood. Once it has moved on, the edits are in it already. */
  work: z.string(),
  /** What the checkout was reset to: the work, less any planted settings. */
  given: z.string(),
});
type Loan = z.infer<typeof loanSchema>;

export function implementersCheckout({ workspace }: Run): Checkout {
  return workspace.checkout('implementer');
}

/** What the implementer has made, without what the gates leave behind when it runs them. */
export async function snapshotOfWork(run: Run, given?: string): Promise<Snapshot> {
  return implementersCheckout(run).snapshot(given, await byProductsOf(run.workspace, positionOf(run).base));
}

/** From here on, whatever differs from `given` is the agent's. */
export function lendCheckout(run: Run, loan: Loan): void {
  fs.writeFileSync(loanFile(run), JSON.stringify(loan));
}

/** Commits the edits of a turn that did not finish, if there are any. The checkout is then ours to reset. */
export async function takeCheckoutBack(run: Run): Promise<void> {
  const [, loan] = attempt(() => loanSchema.parse(JSON.parse(fs.readFileSync(loanFile(run), 'utf8'))));
  const { position } = run.state;
  if (loan && loan.work === position?.work && fs.existsSync(implementersCheckout(run).dir)) {
    const tree = await editedTree(run, loan);
    if (tree) {
      const message = commitMessage(run, implementedBy(loan.agent));
      const commit = await run.workspace.store.commit(tree, position.parents, message);
      await run.record({ type: 'cut_off', agent: loan.agent, commit });
    }
  }
  endLoan(run);
}

export function endLoan(run: Run): void {
  fs.rmSync(loanFile(run), { force: true });
}

async function editedTree(run: Run, { agent, given }: Loan): Promise<string | undefined> {
  try {
    const { tree } = await snapshotOfWork(run, given);
    return tree === (await run.workspace.store.treeOf(given)) ? undefined : tree;
  } catch (error) {
    run.workspace.signal.throwIfAborted();
    // Files that git cannot take would otherwise stop every later start too.
    await run.note(`The unfinished edits of ${agent} cannot be kept: ${oneLine(explain(error), 300)}`);
    return undefined;
  }
}

function loanFile(run: Run): string {
  return `${implementersCheckout(run).dir}.lent`;
}
