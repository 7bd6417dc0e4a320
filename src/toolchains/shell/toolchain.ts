import type { Toolchain } from '../toolchain.ts';
import { bats } from './kind.ts';

export const shellToolchain: Toolchain = {
  kinds: [bats],
  manifests: /\.bats$/,
  languages: [{ name: 'Shell', marks: '.sh .bash .zsh .fish sh bash zsh dash' }],
  files: { tests: ['**/*.bats', '**/{test,test_*,*_test}.sh'], lintSettings: ['**/.shellcheckrc'] },
};
