// What every project may use: the system's settings, and the version managers that serve many languages.

import { TOML } from './formats.ts';
import { junitReports } from './results/junit.ts';
import { tap } from './results/tap.ts';
import { configHome, dataHome, type Toolchain } from './toolchain.ts';

/** Languages that have no folder of their own. */
const OTHER_LANGUAGES: Record<string, string> = {
  Assembly: '.s .asm',
  Astro: '.astro',
  'C#': '.cs',
  Clojure: '.clj .cljs .cljc',
  CoffeeScript: '.coffee',
  Cython: '.pyx',
  Dart: '.dart',
  Elixir: '.ex .exs',
  Elm: '.elm',
  Erlang: '.erl',
  'F#': '.fs',
  Fortran: '.f .f90',
  Haskell: '.hs',
  Julia: '.jl',
  Lisp: '.lisp .el .scm .rkt',
  Lua: '.lua lua',
  Nim: '.nim',
  'Objective-C': '.m .mm',
  OCaml: '.ml',
  Perl: '.pl .pm perl',
  PHP: '.php php',
  PowerShell: '.ps1',
  R: '.r',
  Solidity: '.sol',
  SQL: '.sql',
  Svelte: '.svelte',
  Swift: '.swift',
  Vue: '.vue',
  Zig: '.zig',
};

export const common: Toolchain = {
  kinds: [],
  manifests: /./,
  runners: [junitReports, tap],
  languages: Object.entries(OTHER_LANGUAGES).map(([name, marks]) => ({ name, marks })),
  files: {
    tests: [
      '**/{test,tests,spec,specs,e2e,testdata,test_data}/**',
      // Deeper down, a folder named `fixtures` may hold the product's own data, as in Django.
      '{fixtures,**/test-fixtures,**/test-data}/**',
      '**/*.{test,spec,test-d}.*',
      '**/*.{snap,golden}',
    ],
    lintSettings: [
      '**/{.editorconfig,.markdownlint*,dprint.json,.pre-commit-config.yaml,.yamllint*}',
      '**/{phpstan.neon*,phpcs.xml*,.swiftlint.yml}',
    ],
    setupInputs: ['**/composer.json'],
    lockfiles: ['**/*.{lock,lockfile}'],
    packageLists: [
      '**/{composer.json,mix.exs,pubspec.yaml,Package.swift,*.?sproj,packages.config,vcpkg.json,conanfile.*}',
    ],
    generated: ['**/{*.generated.*,*_generated.*}'],
  },
  variables: `PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_* TMPDIR CI NO_COLOR XDG_{CACHE,CONFIG,DATA,STATE}_HOME
    {HTTP,HTTPS,ALL,NO}_PROXY {http,https,all,no}_proxy SSL_CERT_{FILE,DIR} *_CA_BUNDLE GIT_SSL_CAINFO
    NIX_* ASDF_* MISE_* DOTNET_* HOMEBREW_PREFIX`,
  pathVariables: '{,NIX_}SSL_CERT_{FILE,DIR} *_CA_BUNDLE GIT_SSL_CAINFO ASDF_DIR DOTNET_ROOT HOMEBREW_PREFIX',
  installations: (env) => [
    env.MISE_DATA_DIR || `${dataHome(env)}/mise`,
    env.ASDF_DATA_DIR || '~/.asdf',
    env.ASDF_CONFIG_FILE || '~/.asdfrc',
    '~/.tool-versions',
  ],
  cacheVariables: { XDG_CACHE_HOME: 'cache', MISE_CACHE_DIR: 'cache/mise' },
  cachePaths: ['~/.cache/', '~/Library/Caches/'],
  configFiles: (env) =>
    [
      env.MISE_GLOBAL_CONFIG_FILE || `${env.MISE_CONFIG_DIR || `${configHome(env)}/mise`}/config.toml`,
      '~/mise.toml',
      '~/.mise.toml',
    ].map((file) => ({ file, format: TOML, isWithheld: (key) => key === 'env' || key === 'vars' })),
  // mise's shims refuse to work under a mise.toml that nobody has approved.
  inSandbox: ({ env, checkoutDir }) => ({ MISE_TRUSTED_CONFIG_PATHS: `${checkoutDir}:${env.HOME}` }),
};
