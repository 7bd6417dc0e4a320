// What a page looks like on one side, less what varies between its visits there. A picture is a grid of small squares.
import { createHash } from 'node:crypto';
import { range } from 'es-toolkit';
import { PNG } from 'pngjs';

const SIDE = 16;
/** In squares. Beside a digit that was seen to vary stand others that could have. */
const REACH = { across: 12, down: 1 };

type Grid = Map<string, string>;

export class SteadyPicture {
  private first: Buffer | undefined;
  private grid: Grid | undefined;
  private readonly varying = new Set<string>();

  /** Says whether this visit showed something new. */
  add(png: Buffer): boolean {
    if (this.first?.equals(png)) return false;
    const [grid, known, isFirst] = [gridOf(png), this.varying.size, !this.grid];
    this.first ??= png;
    this.grid ??= grid;
    for (const place of unlikePlaces(this.grid, grid)) {
      const [x = 0, y = 0] = place.split(',').map(Number);
      for (const column of range(x - REACH.across, x + REACH.across + 1))
        for (const row of range(y - REACH.down, y + REACH.down + 1)) this.varying.add(`${column},${row}`);
    }
    return isFirst || this.varying.size > known;
  }

  get hasVaried(): boolean {
    return this.varying.size > 0;
  }

  /** Each square that differs steadily from the base's, as its place and what it now holds. */
  differencesFrom(base: SteadyPicture): string[] {
    return unlikePlaces(base.grid ?? new Map(), this.grid ?? new Map())
      .filter((place) => !this.varying.has(place) && !base.varying.has(place))
      .map((place) => `${place} ${this.grid?.get(place)}`);
  }
}

function unlikePlaces(one: Grid, other: Grid): string[] {
  return [...new Set([...one.keys(), ...other.keys()])].filter((place) => one.get(place) !== other.get(place));
}

function gridOf(png: Buffer): Grid {
  const { width, height, data } = PNG.sync.read(png);
  const grid: Grid = new Map();
  for (const top of range(0, height, SIDE)) {
    for (const left of range(0, width, SIDE)) {
      const hash = createHash('sha1');
      for (const y of range(top, Math.min(top + SIDE, height)))
        hash.update(data.subarray(4 * (y * width + left), 4 * (y * width + Math.min(left + SIDE, width))));
      grid.set(`${left / SIDE},${top / SIDE}`, hash.digest('base64').slice(0, 12));
    }
  }
  return grid;
}
