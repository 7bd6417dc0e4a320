import type { HostedForge } from '../../forge/forge.ts';
import type { Ending, Offer, RunEvent } from '../../run/events.ts';
import { fold } from '../../run/fold.ts';
import type { RunState } from '../../run/state.ts';
import { explain } from '../../support/errors.ts';
import { type CarryOver, readCarryOver, toCarryOver } from './carry-over.ts';
import { renderComment, stoppedShort } from './comment.ts';
import { type Approval, readStanding, type Used, withThisJob } from './standing.ts';
import { grantsBudget, type Job, stateLabels } from './trigger.ts';

const NOTHING_USED: Used = { rounds: 0, spending: [] };
const WORTH_AN_EDIT: RunEvent['type'][] = ['turn_started', 'pushed', 'decided', 'sent_back', 'waiting'];

/** The run as the issue shows it: one comment and a state label. Failing to update them only ever warns. */
export class IssueStatus {
  state: RunState = fold([]);
  /** What the last job left in the comment. */
  carriedOver: CarryOver | undefined;
  offer: Offer | undefined;
  used: Used = NOTHING_USED;
  /** Stays as the last job left it, unless this one is admitted. */
  private approval: Approval | undefined;
  private readonly labels: { running: string; needsHuman: string };
  private pushed: string | undefined;
  private saved = '';
  private edits: Promise<unknown> = Promise.resolve();
  private hasTakenLabel = false;

  constructor(
    private readonly forge: HostedForge,
    private readonly job: Job,
    private readonly issueId: string,
    private readonly warn: (text: string) => void,
  ) {
    this.labels = stateLabels(job.label);
  }

  async load(): Promise<void> {
    const read = async (): Promise<void> => {
      const comment = (await this.forge.statusComment(this.issueId)) ?? '';
      this.carriedOver = readCarryOver(comment);
      ({ approval: this.approval, offer: this.offer, used: this.used = NOTHING_USED } = readStanding(comment));
    };
    // Without the comment, what the earlier jobs have used would be forgotten.
    await (grantsBudget(this.job) ? this.attempt('read the comment', read) : read());
  }

  /** The label that started us comes off first, so that it can be added again even if this machine is lost. */
  async start(approval: Approval): Promise<void> {
    this.approval = approval;
    if (grantsBudget(this.job)) this.used = NOTHING_USED;
    this.hasTakenLabel = await this.relabel([this.labels.running], [this.job.label, this.labels.needsHuman]);
    this.edit();
  }

  follow(event: RunEvent, state: RunState): void {
    this.state = state;
    if (event.type === 'pushed') this.pushed = event.commit;
    if (WORTH_AN_EDIT.includes(event.type)) this.edit();
  }

  async end(ending: Ending): Promise<void> {
    this.edit(ending);
    // Once taken, the label may be back because somebody wants another run. Beside a remark, it always means that.
    const isForNextJob = this.hasTakenLabel || this.job.trigger.kind === 'remark';
    const remove = [this.labels.running, ...(isForNextJob ? [] : [this.job.label])];
    await Promise.all([this.edits, this.relabel(stoppedShort(ending) ? [this.labels.needsHuman] : [], remove)]);
  }

  text(ending?: Ending): string {
    const carryOver = toCarryOver(this.state, this.pushed, this.carriedOver);
    const offer = this.state.rounds.length > 0 ? this.state.offer : this.offer;
    const standing = { approval: this.approval, offer, used: withThisJob(this.used, this.state) };
    return renderComment(this.job, this.state, carryOver, ending, standing);
  }

  /** Edits go out in order, behind the run's back. Each shows the state at the time it is sent. */
  private edit(ending?: Ending): void {
    this.edits = this.edits.then(() =>
      this.attempt('update the comment', async () => {
        const text = this.text(ending);
        if (text !== this.saved) await this.forge.saveStatusComment(this.issueId, text);
        this.saved = text;
      }),
    );
  }

  private relabel(add: string[], remove: string[]): Promise<boolean> {
    return this.attempt('change the labels', () => this.forge.relabel(this.issueId, add, remove));
  }

  private async attempt(what: string, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.warn(`Could not ${what}: ${explain(error)}`);
      return false;
    }
  }
}
