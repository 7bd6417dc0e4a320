// Bundles src/ and acpx into dist/. Commands are split into chunks, so that --help and status load only what they use.
// What is bundled is among the devDependencies, so an install does not fetch it a second time.
// Old chunks are left in place: a run that is under way may still load them.
import fs from 'node:fs';
import { build } from 'esbuild';

const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  logLevel: 'warning',
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
};

// It starts for every turn, and as one file in half the time. We use neither its flows nor its skills.
await build({ ...forNode, entryPoints: ['acpx/dist/cli.js'], outdir: 'dist/acpx', external: ['tsx', 'skillflag'] });
// It tells agents the version that it finds beside itself.
const { name, version, type } = JSON.parse(fs.readFileSync('node_modules/acpx/package.json', 'utf8'));
fs.writeFileSync('dist/acpx/package.json', JSON.stringify({ name, version, type }));

await build({
  ...forNode,
  entryPoints: {
    main: 'src/commands/main.ts',
    opencode: 'src/commands/opencode/plugin.ts',
    'opencode-step': 'src/commands/opencode/step.ts',
    relay: 'src/agents/relay-main.ts',
    visit: 'src/project/preview/visit-main.ts',
  },
  outdir: 'dist',
  splitting: true,
  // Its default build loads its parts in a way that no bundler follows.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // They find their binaries beside their own files.
  external: ['fs-native-extensions', '@ast-grep/*', 'playwright-core'],
});
