// Where a command runs. Everything is closed to it unless it is opened here, by a toolchain, or by the settings.
import { type Exit, type Invocation, runProcess } from '../exec/process.ts';
import type { Toolchain } from '../toolchains/toolchain.ts';

export interface Sandbox {
  /** Absent where commands have all of the user's rights. */
  readonly name: string | undefined;
  /** The command may write its working directory, and what `access` adds. */
  run(invocation: Invocation, access: Access): Promise<Ran>;
}

export interface Ran extends Exit {
  /** The hosts that it asked for, and was refused. */
  refused: string[];
  /** Those that were allowed, and that this machine could not look up. */
  unresolved: string[];
  /** Of the paths that this output of its says are missing, those that are there but hidden. */
  hiddenIn(output: string): string[];
}

/** What is opened for one command. */
export interface Access {
  readable?: string[];
  writable?: string[];
  /** Within those. */
  hidden?: string[];
  /** Files of ours that it finds at these paths, in place of the user's. */
  standIns?: Record<string, StandIn>;
  /** Patterns for hosts. */
  hosts?: string[];
  /** The project's. Their public registries are open. */
  toolchains?: Toolchain[];
  /** It installs the dependencies, so it has the logins to the user's registries. */
  isSetup?: boolean;
  /**
   * Only the base's code runs in it. It fills the repository's caches and may reach any host but this machine, and
   * other commands may then reach those hosts too.
   */
  isTrusted?: boolean;
}

export type StandIn = string | { linkTo: string };

export const NO_SANDBOX: Sandbox = {
  name: undefined,
  run: async (invocation) => ({ ...(await runProcess(invocation)), refused: [], unresolved: [], hiddenIn: () => [] }),
};

export function mergeAccess(...parts: Access[]): Access {
  return {
    ...Object.assign({}, ...parts),
    readable: parts.flatMap(({ readable = [] }) => readable),
    writable: parts.flatMap(({ writable = [] }) => writable),
    hidden: parts.flatMap(({ hidden = [] }) => hidden),
    hosts: parts.flatMap(({ hosts = [] }) => hosts),
    standIns: Object.assign({}, ...parts.map(({ standIns }) => standIns)),
  };
}
