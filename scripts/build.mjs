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
  outdir: 'dist',
  logLevel: 'warning',
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
};

// esbuild's process ends with ours, and takes a third less time if it never collects its garbage.
process.env.GOGC = 'off';

// These start for every turn or visit, and do so in half the time as one file each.
await build({
  ...forNode,
  entryPoints: {
    'acpx/cli': 'acpx/dist/cli.js',
    relay: 'src/agents/relay-main.ts',
    visit: 'src/project/preview/visit-main.ts',
  },
  // We use neither acpx's flows nor its skills.
  external: ['tsx', 'skillflag'],
});
// acpx tells agents the version that it finds beside itself.
const { name, version, type } = JSON.parse(fs.readFileSync('node_modules/acpx/package.json', 'utf8'));
fs.writeFileSync('dist/acpx/package.json', JSON.stringify({ name, version, type }));

await build({
  ...forNode,
  entryPoints: {
    main: 'src/commands/main.ts',
    opencode: 'src/commands/opencode/plugin.ts',
    'opencode-step': 'src/commands/opencode/step.ts',
  },
  splitting: true,
  // Its default build loads its parts in a way that no bundler follows.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // They find their binaries beside their own files.
  external: ['fs-native-extensions', '@ast-grep/*'],
});
