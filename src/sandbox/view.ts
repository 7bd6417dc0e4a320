// Which of the machine's files one command sees. A path is hidden unless a rule opens it.
import fs from 'node:fs';
import path from 'node:path';
import { followLinks, isWithin } from '../support/paths.ts';
import type { StandIn } from './sandbox.ts';

export type Rule = 'hidden' | 'readable' | 'writable';

export class View {
  /** By paths without links. The rule for the longer path wins, and for the same path the later one. */
  readonly rules: Map<string, Rule>;
  /** The links that lead to those paths. */
  readonly links: Map<string, string>;
  readonly standIns = new Map<string, StandIn>();
  /** Without its links. Commands get an empty folder in its place. */
  readonly home: string;

  constructor(home: string, from?: View) {
    this.rules = new Map(from?.rules);
    this.links = new Map(from?.links);
    this.home = followLinks(home, this.links);
  }

  add(rule: Rule, files: string[]): this {
    for (const file of files.filter((name) => path.isAbsolute(name) && fs.existsSync(name)))
      this.rules.set(followLinks(file, rule === 'hidden' ? undefined : this.links), rule);
    return this;
  }

  /** A link is made only where it would cover nothing that is open, and only in the command's own home. */
  addStandIn(file: string, standIn: StandIn): void {
    const place = path.join(followLinks(path.dirname(file), this.links), path.basename(file));
    const isOpen = this.ruleAt(place) !== 'hidden';
    if (typeof standIn === 'string') {
      // Over an open file it is mounted, which needs that file.
      if (!isOpen || fs.existsSync(place)) this.standIns.set(isOpen ? followLinks(place, this.links) : place, standIn);
      return;
    }
    const covers = [...this.openPaths(), ...this.links.keys(), ...this.standIns.keys()].some((other) =>
      isWithin(place, other),
    );
    if (!isOpen && !covers && isWithin(this.home, place)) this.standIns.set(place, standIn);
  }

  /** For a path without links. */
  ruleAt(file: string): Rule {
    return this.rules.get(file) ?? (file === '/' ? 'hidden' : this.ruleAt(path.dirname(file)));
  }

  /** The rules that differ from the one around them, outermost first. */
  changes(): [string, Rule][] {
    return [...this.rules]
      .filter(([file, rule]) => file === '/' || rule !== this.ruleAt(path.dirname(file)))
      .sort(([a], [b]) => a.length - b.length);
  }

  /** Whether the place lies in the folder that stands for the home. */
  isInOwnHome(file: string): boolean {
    return (
      isWithin(this.home, file) && !this.openPaths().some((open) => isWithin(this.home, open) && isWithin(open, file))
    );
  }

  /** Makes the folder that stands for the home. */
  furnish(dir: string): void {
    fs.mkdirSync(dir, { recursive: true });
    for (const [file, standIn] of this.standIns) {
      if (!this.isInOwnHome(file)) continue;
      const place = path.join(dir, path.relative(this.home, file));
      fs.mkdirSync(path.dirname(place), { recursive: true });
      if (typeof standIn === 'string') fs.writeFileSync(place, standIn, { mode: 0o600 });
      else fs.symlinkSync(standIn.linkTo, place);
    }
  }

  private openPaths(): string[] {
    return [...this.rules].flatMap(([file, rule]) => (rule === 'hidden' ? [] : file));
  }
}
