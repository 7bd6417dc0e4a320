// The preview's pages on the base and on the change, and how they differ.
import path from 'node:path';
import { intersection, union, uniq, uniqBy } from 'es-toolkit';
import { SteadyPicture } from '../../comparison/pixels.ts';
import { type Difference, differencesBetween, SteadyOutput } from '../../comparison/steady-output.ts';
import { mask } from '../../support/mask.ts';
import type { Side, Watch } from '../both-sides.ts';
import type { Stage } from '../stage.ts';
import { baseDoesNotStart, visitPages } from './preview.ts';
import { SIZES, type Size, type Visit } from './tour.ts';

export interface ComparedPage {
  page: string;
  /** What went wrong on every visit to the change, and on none to the base. */
  faults: string[];
  text: Difference[];
  /** The sizes at which it looks different, with each square that does. */
  looks: { size: Size; squares: string[]; pictures: Record<Side, Buffer | undefined> }[];
  hasVaried: boolean;
  /** Why it loads on neither side. */
  failure?: string | undefined;
}

/** One page at one size, on one side. */
class Seen {
  readonly text = new SteadyOutput();
  readonly pixels = new SteadyPicture();
  picture: Buffer | undefined;
  failure: string | undefined;
  always: string[] | undefined;
  ever: string[] = [];

  async add({ failure, faults, text, picture }: Visit): Promise<boolean> {
    const found = (failure ? [`it does not load: ${failure}`] : faults.map((fault) => `it has ${fault}`)).map(mask);
    [this.always, this.ever] = [intersection(this.always ?? found, found), union(this.ever, found)];
    this.failure = failure;
    const png = picture === undefined ? undefined : Buffer.from(picture, 'base64');
    this.picture ??= png;
    const lines = mask(text).split('\n');
    const isNewText = await this.text.add(lines.map((line) => line.trim()).filter(Boolean));
    return (png !== undefined && this.pixels.add(png)) || isNewText;
  }
}

export class Pages implements Watch {
  /** Why the preview did not start on the change, on any try. */
  private failures: (string | undefined)[] = [];
  private readonly seen = new Map<string, Seen>();

  constructor(
    private readonly pages: string[],
    private readonly logDir: string,
  ) {}

  get failure(): string | undefined {
    return this.failures.every(Boolean) ? this.failures[0] : undefined;
  }

  async look(stage: Stage, side: Side): Promise<boolean> {
    return this.take(await visitPages(stage, path.join(this.logDir, `preview-${side}.log`)), side);
  }

  /** Says whether it holds anything new. A text is why the preview did not start. */
  async take(visits: Visit[] | string, side: Side): Promise<boolean> {
    if (side === 'change') this.failures.push(typeof visits === 'string' ? visits : undefined);
    else if (typeof visits === 'string') throw baseDoesNotStart(visits);
    const news = [];
    if (typeof visits !== 'string')
      for (const visit of visits) news.push(await this.seenOf(side, visit.page, visit.size).add(visit));
    return news.includes(true);
  }

  async differs(): Promise<boolean> {
    const isUnlike = ({ faults, text, looks }: ComparedPage): boolean => faults.length + text.length + looks.length > 0;
    return this.failure !== undefined || (await this.result()).some(isUnlike);
  }

  result(): Promise<ComparedPage[]> {
    return Promise.all(this.pages.map((page) => this.compare(page)));
  }

  private async compare(page: string): Promise<ComparedPage> {
    const sizes = SIZES.map((size) => ({
      size,
      base: this.seenOf('base', page, size),
      change: this.seenOf('change', page, size),
    }));
    const isDead = ({ base, change }: (typeof sizes)[number]): boolean => Boolean(base.failure && change.failure);
    const alive = sizes.filter((one) => !isDead(one));
    const text = await Promise.all(alive.map(({ base, change }) => differencesBetween(base.text, change.text)));
    return {
      page,
      faults: uniq(alive.flatMap(({ base, change }) => change.always?.filter((one) => !base.ever.includes(one)) ?? [])),
      text: uniqBy(text.flat(), (difference) => JSON.stringify(difference)),
      looks: alive
        .map(({ size, base, change }) => ({
          size,
          squares: change.pixels.differencesFrom(base.pixels),
          pictures: { base: base.picture, change: change.picture },
        }))
        .filter(({ squares }) => squares.length > 0),
      hasVaried: alive
        .flatMap(({ base, change }) => [base, change])
        .some(({ text, pixels }) => text.varying > 0 || pixels.hasVaried),
      failure: sizes.find(isDead)?.change.failure,
    };
  }

  private seenOf(...key: [Side, string, Size]): Seen {
    const seen = this.seen.get(key.join()) ?? new Seen();
    this.seen.set(key.join(), seen);
    return seen;
  }
}
