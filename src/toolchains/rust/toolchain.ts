import { TOML } from '../formats.ts';
import type { Toolchain } from '../toolchain.ts';
import { cargo } from './cargo.ts';
import { rustSlots } from './inline-tests.ts';
import { rust } from './kind.ts';
import { rustc } from './rustc.ts';
import { rustSyntax } from './syntax.ts';

export const rustToolchain: Toolchain = {
  kinds: [rust],
  manifests: /(?:^|\/)Cargo\.toml$/,
  runners: [cargo, rustc],
  languages: [{ name: 'Rust', marks: '.rs', syntax: { ...rustSyntax, inlineTests: rustSlots } }],
  files: {
    runnerSettings: ['**/{.cargo/config,.cargo/config.toml,.config/nextest.toml}'],
    lintSettings: ['**/{clippy.toml,.clippy.toml,rustfmt.toml,.rustfmt.toml}'],
    buildFiles: ['**/Cargo.toml'],
    setupInputs: ['**/Cargo.toml'],
    packageLists: ['**/{Cargo.toml,.cargo/config?(.toml)}'],
  },
  ecosystem: () => import('./ecosystem.ts'),
  staleLockfiles: [[/Cargo\.lock needs to be updated/, 'cargo update --workspace']],
  variables: 'CARGO_!(TARGET_DIR) RUSTUP_* RUST{FLAGS,_BACKTRACE}',
  pathVariables: 'CARGO_HTTP_CAINFO',
  installations: (env) => [env.RUSTUP_HOME || '~/.rustup'],
  cachePaths: ['registry/', 'git/', '.package-cache', '.package-cache-mutate'].map((name) => `~/.cargo/${name}`),
  registries: ['crates.io', 'index.crates.io', 'static.crates.io'],
  registryVariables: 'CARGO_REGISTRIES_*_INDEX',
  loginVariables: /^CARGO_REGISTRIES_\w+_TOKEN$/,
  configFiles: (env) => [
    ...['config', 'config.toml', 'credentials', 'credentials.toml'].map((name) => ({
      file: `${env.CARGO_HOME || '~/.cargo'}/${name}`,
      seenAt: `~/.cargo/${name}`,
      format: TOML,
      // The token of crates.io is only for publishing.
      isWithheld: (key: string) => key === 'registry' && name.startsWith('credentials'),
    })),
    { file: '.cargo/config.toml', format: TOML },
  ],
  // Cargo must be able to write its home.
  inSandbox: () => ({ CARGO_HOME: undefined }),
};
