import type { Kind } from '../kind.ts';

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
    const manifest = above.read('Cargo.toml');
    const excluded = /^\[workspace\][^[]*(?:\[[^\]]*\][^[]*?)??^exclude\s*=\s*\[([^\]]*)/m.exec(manifest)?.[1] ?? '';
    const isWorkspace = (text: string): boolean => /^\[workspace[.\]]/m.test(text);
    return (
      isWorkspace(manifest) &&
      !isWorkspace(folder.read('Cargo.toml')) &&
      !excluded.includes(`"${folder.pathFrom(above)}`)
    );
  },
  setupOnlyFetches: () => true,
};
