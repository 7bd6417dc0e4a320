import path from 'node:path';
import { uniq } from 'es-toolkit';
import { quote } from 'shell-quote';
import { type Kind, NOT_OURS } from '../kind.ts';

export const bats: Kind = {
  name: 'bats',
  isAllOrNothing: true,
  sources: /\.(?:sh|bash|bats)$|(?:^|\/)[^./]+$/,
  runner: /\bbats\b/i,
  commandsIn(folder) {
    const isTest = (file: string): boolean =>
      /^(?:(?:tests?|specs?)\/.*|[^/]*)\.bats$/.test(file) &&
      !NOT_OURS.test(file) &&
      !/\/(?:libs?|test_helper|bats[^/]*)\//.test(file);
    const dirs = uniq(folder.files.filter(isTest).map((file) => path.dirname(file)));
    // A submodule is listed as a file.
    const submodule = folder.files.find(
      (file) => /^(?:tests?|vendor)\/(?:.*\/)?bats(?:-core)?$/.test(file) && !file.endsWith('bin/bats'),
    );
    const program = submodule
      ? `${submodule}/bin/bats`
      : (folder.files.find((file) => /(?:^|\/)bin\/bats$/.test(file)) ?? 'bats');
    return dirs.length > 0 && { test: quote([program, '--tap', ...dirs]) };
  },
};
