// What a Node project's files are for.
import { type FileGlobs, type ManifestSections, swapKeys } from '../toolchain.ts';

const SCRIPT = '{js,cjs,mjs,ts,cts,mts}';

export const NODE_FILES: FileGlobs = {
  tests: ['**/{__tests__,__mocks__,__snapshots__,__fixtures__}/**', `**/{test,test-*,test_*,*-test,*_test}.${SCRIPT}`],
  runnerSettings: [
    '**/{jest,vitest,playwright,karma,ava}.{config,conf,setup,workspace}.*',
    '**/{.mocharc*,.nycrc*,.c8rc*,.taprc,.npmrc,.yarnrc*,bunfig.toml}',
  ],
  lintSettings: [
    '**/{.eslintrc*,.eslintignore,eslint.config.*,biome.json,biome.jsonc,.oxlintrc*,xo.config.*,.xo-config*,.jshint*,tslint.json}',
    '**/{.prettierrc*,.prettierignore,prettier.config.*,.stylelint*,stylelint.config.*}',
    '**/{tsconfig*.json,jsconfig*.json,.flowconfig,knip.json}',
  ],
  buildFiles: ['**/vite.config.*'],
  setupInputs: ['**/{package.json,.npmrc,.yarnrc.yml,pnpm-workspace.yaml}'],
  lockfiles: ['**/{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,bun.lockb}'],
  packageLists: [
    '**/{package.json,pnpm-workspace.yaml,.npmrc,.yarnrc,.yarnrc.yml,bunfig.toml,.pnpmfile.?js,deno.json?(c)}',
  ],
  generated: ['**/*.{min.js,min.css,js.map,css.map}'],
  notCode: [
    '**/*.d.{ts,cts,mts}',
    `**/{.+([a-zA-Z_])rc,[gG]ulpfile,Gruntfile}.${SCRIPT}`,
    // Tools are named, because `app.config.ts` may well be the product's own code.
    `**/{babel,build,commitlint,eslint,jest,karma,knip,lint-staged,playwright,postcss,prettier,release,rolldown,rollup,stryker,stylelint,tailwind,tsdown,tsup,vite,vitest,webpack}.{conf,config}.${SCRIPT}`,
  ],
};

export const PACKAGE_SECTIONS: ManifestSections = {
  parse: (text) => JSON.parse(text.replace(/^\uFEFF/, '')),
  stringify: (manifest) => JSON.stringify(manifest, null, 2),
  runner: ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc'],
  lint: ['scripts', 'eslintConfig', 'eslintIgnore', 'prettier', 'stylelint', 'xo', 'standard', 'tsd'],
  swap(into, from, sections) {
    // Of the scripts, those with "test" in their name are the runner's.
    const [ours, theirs] = [Object(into.scripts), Object(from.scripts)];
    const testScripts = Object.keys({ ...ours, ...theirs }).filter((name) => name.includes('test'));
    const scripts = testScripts.length > 0 ? { scripts: swapKeys(ours, theirs, testScripts) } : {};
    return swapKeys({ ...into, ...scripts }, from, sections);
  },
};
