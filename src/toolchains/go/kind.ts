import path from 'node:path';
import { groupBy, uniq } from 'es-toolkit';
import { quote } from 'shell-quote';
import { isInside, type Kind, NOT_OURS, SET_APART } from '../kind.ts';

export const go: Kind = {
  name: 'Go',
  sources: /\.go$/,
  runner: /\bgo test\b/,
  commandsIn: (folder) =>
    folder.has('go.mod') && {
      setup: 'go mod download',
      // A module with one main package would otherwise get its program written beside the source.
      build: 'go build -o /dev/null ./...',
      lint: 'go vet ./...',
      test: 'go test ./...',
    },
  hasTests: (folder) => folder.holds(/\.go$/),
  otherTests(folder) {
    const nested = folder.files.flatMap((file) => (file.endsWith('/go.mod') ? path.posix.dirname(file) : []));
    const tagged = folder.files.flatMap((file) => {
      const isOurs = file.endsWith('_test.go') && !NOT_OURS.test(file) && !nested.some((dir) => isInside(dir, file));
      const tag = isOurs && /^\/\/go:build (\w+)(?:$| &&)/m.exec(folder.read(file))?.[1];
      return tag && SET_APART.test(tag) ? { tag, dir: `./${path.posix.dirname(file)}`.replace(/\/\.$/, '') } : [];
    });
    return Object.entries(groupBy(tagged, ({ tag }) => tag)).map(([tag, files]) => ({
      name: tag,
      command: `go test -tags ${tag} ${quote(uniq(files.map(({ dir }) => dir)))}`,
      startedBy: [tag],
    }));
  },
  isPartOf: () => false,
  setupOnlyFetches: () => true,
};
