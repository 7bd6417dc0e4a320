import path from 'node:path';
import { attempt } from 'es-toolkit';
import { parse } from 'smol-toml';
import * as z from 'zod';
import type { Folder, Kind } from '../kind.ts';

const workspaceSchema = z.object({ exclude: z.array(z.string()).default([]) });

function workspaceIn(folder: Folder): z.infer<typeof workspaceSchema> | undefined {
  return attempt(() => workspaceSchema.parse(parse(folder.read('Cargo.toml')).workspace))[1] ?? undefined;
}

export const rust: Kind = {
  name: 'Rust',
  sources: /\.rs$/,
  runner: /\bcargo (?:test|nextest)\b/,
  // What setup makes survives a reset, so making `target` here keeps builds incremental.
  commandsIn: (folder) =>
    folder.has('Cargo.toml') && {
      setup: 'cargo fetch && mkdir -p target',
      build: 'cargo build --workspace',
      test: 'cargo test --workspace',
    },
  isPartOf(folder, above) {
    const workspace = workspaceIn(above);
    const isLeftOut = (dir: string): boolean => `${folder.pathFrom(above)}/`.startsWith(path.posix.join(dir, '/'));
    return workspace !== undefined && !workspaceIn(folder) && !workspace.exclude.some(isLeftOut);
  },
  setupOnlyFetches: () => true,
};
