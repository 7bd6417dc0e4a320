// Bundles src/ into dist/. Commands are split into chunks, so that --help and status load only what they use.
// Old chunks are left in place: a run that is under way may still load them.
import { build } from 'esbuild';

await build({
  entryPoints: {
    main: 'src/cli/main.ts',
    opencode: 'src/opencode/plugin.ts',
    'opencode-step': 'src/opencode/step.ts',
    relay: 'src/agents/relay-main.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // They find their binaries beside their own files.
  external: ['fs-native-extensions', '@ast-grep/*'],
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
