import { LINES } from '../formats.ts';
import { configHome, type Toolchain } from '../toolchain.ts';
import { go } from './kind.ts';
import { goTest } from './runner.ts';
import { goSyntax } from './syntax.ts';

export const goToolchain: Toolchain = {
  kinds: [go],
  manifests: /(?:^|\/)go\.mod$/,
  runners: [goTest],
  languages: [{ name: 'Go', marks: '.go', syntax: goSyntax }],
  files: {
    tests: ['**/*_test.go'],
    lintSettings: ['**/{.golangci.*,staticcheck.conf,revive.toml}'],
    setupInputs: ['**/go.{mod,work}'],
    lockfiles: ['**/{go.sum,go.work.sum}'],
    packageLists: ['**/go.{mod,work}'],
    generated: ['**/{*.pb.go,zz_generated*}'],
  },
  ecosystem: () => import('./ecosystem.ts'),
  staleLockfiles: [[/missing go\.sum entry|updates to go\.mod needed/, 'go mod tidy']],
  variables:
    'GO{ROOT,PATH,BIN,FLAGS,PROXY,PRIVATE,NOPROXY,NOSUMDB,SUMDB,INSECURE,CACHE,MODCACHE,TOOLCHAIN,EXPERIMENT} CGO_*',
  pathVariables: 'GOROOT',
  cacheVariables: { GOPATH: 'go', GOMODCACHE: 'go/pkg/mod', GOCACHE: 'go-build' },
  registries: ['proxy.golang.org', 'sum.golang.org'],
  registryVariables: 'GOPROXY GOSUMDB',
  configFiles: (env) => goEnvFiles(env).map((file) => ({ file, format: LINES })),
};

export function goEnvFiles(env: NodeJS.ProcessEnv): string[] {
  return [configHome(env), '~/Library/Application Support'].map((dir) => `${dir}/go/env`);
}
