// A maintainer accepts the open doubts of the commit that was handed off, by `--accept` or by approving it.
import type { Pull } from '../../forge/forge.ts';
import { short } from '../../support/text.ts';
import type { Ending, Offer } from '../events.ts';
import { sayAsRemark } from '../listen.ts';
import { isAcceptable } from '../offer.ts';
import type { Run } from '../run.ts';
import { commandFor } from '../views/command.ts';

interface Word {
  name: string;
  reason: string;
  /** What they wrote along with it, which asks for no further work. */
  settled: string[];
}

/** Gives an ending if `--accept` cannot be obeyed. */
export async function overrule(run: Run, pull: Pull | undefined): Promise<Ending | undefined> {
  const { state, options, workspace } = run;
  const offer = state.rounds.length > 0 ? state.offer : options.offer;
  const word = options.accept ? wordOnCommandLine(run) : isAcceptable(offer) && (await approvalOf(run, offer, pull));
  if (!word) return undefined;
  const last = state.rounds.at(-1);
  // The same command again, after a fault or a hold, carries on.
  if (
    state.approved ||
    (last?.acceptances.some(({ by, round }) => by === 'maintainer' && round === last.number) && !last.decision)
  )
    return undefined;
  const obstacle = offer ? (offer.obstacle ?? (await laterCommit(run, offer))) : 'No commit waits with open doubts.';
  if (!offer || obstacle) return options.accept ? refusal(run, obstacle as string) : undefined;
  if (!(await workspace.store.has(offer.commit))) await workspace.origin.fetch(run.branch, { wholeHistory: true });
  const tree = await workspace.store.treeOf(offer.commit);
  const settled = [...word.settled, ...(options.carriedOver?.commentIds ?? [])];
  const round = state.rounds.filter(({ decision }) => decision).length + 1;
  await run.record({ type: 'accepted', round, offer, tree, ...word, settled });
  return undefined;
}

function wordOnCommandLine(run: Run): Word {
  const said = sayAsRemark(run);
  return { name: 'the maintainer', reason: said?.body ?? 'They ran --accept.', settled: said ? [said.id] : [] };
}

async function approvalOf({ forge }: Run, offer: Offer, pull: Pull | undefined): Promise<Word | undefined> {
  if (pull?.state !== 'open') return undefined;
  const { pull: heard, approvals, remarks } = await forge.hearPull(pull.number);
  const approval = approvals.find(({ id }) => !offer.earlierApprovals.includes(id));
  if (!approval || heard.head !== (offer.head ?? offer.commit)) return undefined;
  const reason = remarks.find(({ id }) => id === approval.id)?.body ?? 'They approved the pull request.';
  return { name: approval.author, reason, settled: approval.remarksBefore };
}

async function laterCommit(
  { workspace, branch, state }: Run,
  { commit, head = commit }: Offer,
): Promise<string | undefined> {
  const [pushed, local] = await Promise.all([workspace.origin.head(branch), workspace.home.head(branch)]);
  const isMoved = pushed !== head || (local !== undefined && local !== commit && !state.replaceable.includes(local));
  return isMoved ? `${branch} is no longer at ${short(head)}, the commit that was handed off.` : undefined;
}

function refusal({ options }: Run, obstacle: string): Ending {
  return {
    outcome: 'needs_human',
    note: `Nothing was accepted: --accept passes only the open doubts of the commit that was handed off. ${obstacle}`,
    nextStep: `Run \`${commandFor(options.target)}\` to go on.`,
  };
}
