import type { Kind } from '../kind.ts';

export const go: Kind = {
  name: 'Go',
  sources: /\.go$/,
  runner: /\bgo test\b/,
  commandsIn: (folder) =>
    folder.has('go.mod') && {
      setup: 'go mod download',
      build: 'go build ./...',
      lint: 'go vet ./...',
      test: 'go test ./...',
    },
  hasTests: (folder) => folder.holds(/\.go$/),
  isPartOf: () => false,
  setupOnlyFetches: () => true,
};
