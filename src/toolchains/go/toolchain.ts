import { LINES } from '../formats.ts';
import { configHome, type Toolchain } from '../toolchain.ts';
import { go } from './kind.ts';

export const goToolchain: Toolchain = {
  kinds: [go],
  manifests: /(?:^|\/)go\.mod$/,
  variables:
    'GO{ROOT,PATH,BIN,FLAGS,PROXY,PRIVATE,NOPROXY,NOSUMDB,SUMDB,INSECURE,CACHE,MODCACHE,TOOLCHAIN,EXPERIMENT} CGO_*',
  pathVariables: 'GOROOT',
  cacheVariables: { GOPATH: 'go', GOMODCACHE: 'go/pkg/mod', GOCACHE: 'go-build' },
  registries: ['proxy.golang.org', 'sum.golang.org'],
  registryVariables: 'GOPROXY GOSUMDB',
  configFiles: (env) =>
    [configHome(env), '~/Library/Application Support'].map((dir) => ({ file: `${dir}/go/env`, format: LINES })),
};
