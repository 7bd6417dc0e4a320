import type { Tracer } from '../syntax/language.ts';
import { insertion } from '../syntax/slots.ts';

/** In syntax that every bundler and transpiler takes, and with nothing imported, so that no mock of `fs` sees it. */
const runtime = (name: string, dir: string): string => `
function ${name}(branch) {
  var own = ${name}, all = globalThis, node = all.process;
  try {
    if (!own.hits) {
      own.hits = {};
      var fs = node.getBuiltinModule ? node.getBuiltinModule('fs') : node.mainModule.require('fs');
      own.mutant = Number(fs.readFileSync(${JSON.stringify(`${dir}/mutant`)}, 'utf8'));
      own.write = fs.writeSync.bind(fs, fs.openSync(${JSON.stringify(`${dir}/reached`)}, 'a'));
    }
    var hits = branch && !own.mutant && (own.hits[branch] = (own.hits[branch] || 0) + 1);
    if (hits && (hits < 1000 || hits % 256 === 0)) {
      var test = all.__vitest_worker__ ? all.__vitest_worker__.filepath : all.expect && all.expect.getState && all.expect.getState().testPath;
      var line = branch + ' ' + (test || node.env.AUTORESEARCH_TEST_FILE || '') + '\\n';
      if (!own.hits[line]) own.hits[line] = own.write(line);
    }
  } catch (_) {}
  return own.mutant;
}
`;

export const scriptTracer: Tracer = {
  runtime({ name, dir, root, onLoad }) {
    const shebang = root.parts.find(({ kind }) => kind === 'hash_bang_line');
    const first = root.parts.find((part) => part !== shebang && !/^['"]/.test(part.text));
    return [
      // A type checker that is part of the build must not refuse a mutant.
      shebang ? insertion(shebang.end, '\n// @ts-nocheck') : insertion(0, '// @ts-nocheck\n'),
      insertion(first?.start ?? root.end, `${onLoad};`),
      insertion(root.end, runtime(name, dir)),
    ];
  },
  tracesLoading: true,
  around: (call) => [`(${call}, `, ')'],
  // TypeScript sets a class's fields right after a `super` that is not in a block.
  mayCopy: ({ text }) => !/\bsuper\s*\(/.test(text),
};
