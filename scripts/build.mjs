// Bundles src/ into dist/. Commands are split into chunks, so that --help and status load only what they use.
// Old chunks are left in place: a run that is under way may still load them.
import { build } from 'esbuild';

// The lock's package takes half as long as Node's whole start to search for its binary, so we name the file.
const ADDON =
  "'fs-native-extensions/prebuilds/' + process.platform + '-' + process.arch + '/fs-native-extensions.node'";
const directAddon = {
  name: 'direct-addon',
  setup: ({ onLoad }) =>
    onLoad({ filter: /fs-native-extensions.binding\.js$/ }, () => ({
      contents: `module.exports = require(${ADDON});`,
    })),
};

await build({
  entryPoints: { main: 'src/cli/main.ts', opencode: 'src/opencode/plugin.ts', 'opencode-step': 'src/opencode/step.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  plugins: [directAddon],
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
