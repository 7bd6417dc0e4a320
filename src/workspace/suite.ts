// A suite is one project's setup and gates.
import { compact } from 'es-toolkit';
import { quote } from 'shell-quote';
import { type Commands, GATES, isInside } from '../toolchains/kind.ts';
import { KINDS } from '../toolchains/toolchains.ts';

export interface Suite {
  /** Such as `Node`, or `Python in api`. No two have the same. */
  name: string;
  kind: string | undefined;
  /** Where its commands run, from the root. */
  dir: string;
  commands: Commands;
  /** Globs for files outside its folder that can affect it. */
  paths: string[];
  /** What other suites would import it as. */
  packageName?: string | undefined;
  setupOnlyFetches: boolean;
  /** Nobody asked for it, so what it does on the base cannot keep a run from starting. */
  isOptional: boolean;
  /** Set for more tests of the suite before it, which sets them up and builds them. These words in a command start them. */
  startedBy?: string[];
  /** Set for an optional suite with tests that fail on the base. Those may go on failing. */
  isTolerated?: boolean;
  /** Set for an optional suite that cannot run on the base. It then has no commands. */
  isLeftOut?: boolean;
}

/** As a person would type it at the root. */
export function fromRoot({ dir }: Suite, command: string): string {
  return dir === '.' ? command : `cd ${quote([dir])} && ${/\|\||[;\n]/.test(command) ? `(${command})` : command}`;
}

export function gateCommandsOf(suites: Suite[]): string[] {
  return suites.flatMap((suite) =>
    compact(GATES.map((gate) => suite.commands[gate])).map((text) => fromRoot(suite, text)),
  );
}

/** In its folder and, for a known kind, in its language. */
export function isSourceOf({ dir, kind }: Suite, file: string): boolean {
  return isInside(dir, file) && (KINDS.find(({ name }) => name === kind)?.sources.test(file) ?? true);
}

export function fetchesAsItBuilds({ kind }: Suite): boolean {
  return KINDS.some((known) => known.name === kind && known.fetchesAsItBuilds);
}

export function hasTests(suites: Suite[]): boolean {
  return suites.some(({ commands }) => commands.test);
}
