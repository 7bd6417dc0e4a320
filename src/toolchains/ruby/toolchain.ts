import { LEAST_AGE_DAYS } from '../ecosystem.ts';
import { YAML } from '../formats.ts';
import { dataHome, type Toolchain } from '../toolchain.ts';
import { ruby } from './kind.ts';

/** Bundler keeps a host's password under the host's name. */
const LOGIN = /^BUNDLE_(?!(?:MIRROR|BUILD|LOCAL|GEM)__).*__/;

export const rubyToolchain: Toolchain = {
  kinds: [ruby],
  manifests: /(?:^|\/)(?:Gemfile|gems\.rb|[^/]+\.gemspec)$/,
  languages: [{ name: 'Ruby', marks: '.rb ruby' }],
  files: {
    tests: ['**/{test,test_*,*_test,*_spec}.rb'],
    runnerSettings: ['**/{.rspec,Rakefile}'],
    lintSettings: ['**/.rubocop*.yml'],
    setupInputs: ['**/{Gemfile,gems.rb}'],
    lockfiles: ['**/gems.locked'],
    packageLists: ['**/{Gemfile,gems.rb,*.gemspec,*.gemfile}'],
  },
  ecosystem: () => import('./ecosystem.ts'),
  releaseAge: (folder, userSettings) =>
    /cooldown/i.test(folder.read('Gemfile') + userSettings) ? {} : { BUNDLE_COOLDOWN: String(LEAST_AGE_DAYS) },
  staleLockfiles: [[/lockfile can't be updated because frozen/, 'bundle install']],
  variables:
    'GEM_{HOME,PATH,SPEC_CACHE} RBENV_* rvm_* BUNDLE_{JOBS,RETRY,WITH,WITHOUT,SSL_CA_CERT,USER_*,MIRROR__*,BUILD__*}',
  pathVariables: 'BUNDLE_SSL_CA_CERT',
  installations: (env) => [
    env.RBENV_ROOT || '~/.rbenv',
    '~/.rvm',
    '~/.ruby-version',
    // Not the folders above these, where RubyGems keeps its credentials.
    '~/.gem/ruby',
    `${dataHome(env)}/gem/ruby`,
    ...`${env.GEM_HOME ?? ''}:${env.GEM_PATH ?? ''}`.split(':'),
  ],
  cacheVariables: { BUNDLE_USER_CACHE: 'bundler', GEM_SPEC_CACHE: 'gem-specs' },
  registries: ['rubygems.org', 'index.rubygems.org'],
  registryVariables: 'BUNDLE_MIRROR__*',
  loginVariables: LOGIN,
  configFiles: (env) => [
    {
      file: env.BUNDLE_USER_CONFIG || `${env.BUNDLE_USER_HOME || '~/.bundle'}/config`,
      format: YAML,
      isLogin: (key) => LOGIN.test(key),
    },
  ],
};
