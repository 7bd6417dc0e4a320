import type { Toolchain } from '../toolchain.ts';
import { bats } from './kind.ts';

export const shellToolchain: Toolchain = { kinds: [bats], manifests: /\.bats$/ };
