// The turns that are under way at once.
import { GO_ON, type StepResult } from '../session/ending.ts';
import type { Campaign } from './campaign.ts';
import type { Assignment, CampaignEnding } from './events.ts';
import { assignExperiment, experiment, optimizersIn } from './steps/experiment.ts';

/** Each turn has a seat, which gives it a checkout of its own. */
export class Crew {
  /** The first turn that ended the campaign, or threw. The others are still seen through, since they are paid for. */
  halted: Promise<StepResult<CampaignEnding>> | undefined;
  private readonly seats = new Map<number, { assignment: Assignment; over: Promise<void> }>();

  constructor(private readonly campaign: Campaign) {}

  get atWork(): number {
    return this.seats.size;
  }

  /** All are assigned before any begins, so that each is told of the others. */
  async start(turns: number): Promise<void> {
    const { campaign } = this;
    const underWay = [...this.seats.values()].map(({ assignment }) => assignment);
    for (let turn = 0; turn < turns; turn += 1)
      underWay.push(await assignExperiment(campaign, optimizersIn(campaign.settings), underWay));
    for (const assignment of underWay.slice(-turns)) {
      let seat = 0;
      while (this.seats.has(seat)) seat += 1;
      const others = underWay.filter((other) => other !== assignment);
      this.seats.set(seat, { assignment, over: this.watch(seat, experiment(campaign, assignment, seat, others)) });
    }
  }

  async anyOver(): Promise<void> {
    await Promise.race([...this.seats.values()].map(({ over }) => over));
  }

  async allOver(): Promise<void> {
    await Promise.all([...this.seats.values()].map(({ over }) => over));
  }

  private async watch(seat: number, turn: Promise<StepResult<CampaignEnding>>): Promise<void> {
    if ((await turn.catch(() => undefined)) !== GO_ON) this.halted ??= turn;
    this.seats.delete(seat);
  }
}
