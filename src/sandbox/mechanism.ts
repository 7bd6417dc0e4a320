// What an operating system's sandbox is asked to do for one command.
import type { Invocation } from '../exec/process.ts';
import type { Cache } from './caches.ts';
import type { Network } from './network.ts';
import type { View } from './view.ts';

export interface Cell {
  view: View;
  /** Empty, and removed when the command has ended. */
  scratchDir: string;
  /** The folders that are removed then. */
  cleanUp: string[];
  cache: Cache;
  /** Absent where the settings open the network. */
  network: Network | undefined;
}

/** Where the command finds things. */
export interface Places {
  home: string;
  cacheDir: string;
  tmpDir: string;
  proxyPort: number | undefined;
}

export interface Mechanism {
  name: string;
  /** Whether it may be able to lay a command's writes over the cache. Where it cannot, the cache is copied. */
  hasOverlays: boolean;
  placesIn(cell: Cell): Promise<Places>;
  wrap(invocation: Invocation, cell: Cell, places: Places): Promise<Invocation>;
}
