import { uniq } from 'es-toolkit';
import type { Kind } from '../kind.ts';

export const ruby: Kind = {
  name: 'Ruby',
  isAllOrNothing: true,
  sources: /\.(?:rb|rake|erb)$/,
  runner: /\b(?:rspec|rake|rails test)\b/,
  commandsIn(folder) {
    const hasGemfile = folder.has('Gemfile', 'gems.rb');
    if (!hasGemfile && !folder.holds(/^(?:Rakefile|\.rspec|[^/]+\.gemspec)$/)) return false;
    const unitTests = folder.has('bin/rails')
      ? 'rails test'
      : /TestTask|task\W+test\b/.test(folder.read('Rakefile'))
        ? 'rake test'
        : `ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].sort.each { |file| require file }'`;
    const runners = [
      ...(folder.holds(/^spec\/.*_spec\.rb$/)
        ? [
            /TestTask/.test(folder.read('Rakefile')) && !folder.has('.rspec') && !/rspec/i.test(folder.read('Rakefile'))
              ? 'rake test'
              : 'rspec',
          ]
        : []),
      ...(folder.holds(/^test\/(?:.*\/)?(?:test_[^/]*|[^/]*_test|spec_[^/]*|[^/]*_spec)\.rb$/) ? [unitTests] : []),
    ];
    return {
      // The machine's own gems are read-only in the sandbox.
      setup: hasGemfile
        ? 'bundle check || (bundle config set --local path vendor/bundle && bundle install)'
        : undefined,
      test: uniq(runners)
        .map((runner) => (hasGemfile ? `bundle exec ${runner}` : runner))
        .join(' && '),
    };
  },
  isPartOf: (folder) => !folder.has('Gemfile'),
};
