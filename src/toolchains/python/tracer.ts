import type { Tracer } from '../syntax/language.ts';
import { insertion } from '../syntax/slots.ts';

const runtime = (dir: string): string => `
import os
hits, write, environ = {}, os.write, os.environ
try:
    reached = os.open(${JSON.stringify(`${dir}/reached`)}, os.O_WRONLY | os.O_APPEND)
except OSError:
    reached = None
def note(branch):
    count = hits[branch] = hits.get(branch, 0) + 1
    if reached and (count < 1000 or count % 256 == 0):
        line = "%d %s\\n" % (branch, environ.get("PYTEST_CURRENT_TEST", "").partition("::")[0])
        if line not in hits:
            hits[line] = write(reached, line.encode())
`;

/** Python has no build to save, so its mutants need no copies. */
export const pythonTracer: Tracer = {
  runtime({ name, dir, root, onLoad }) {
    const first = root.parts.find(
      ({ kind, parts }) =>
        kind !== 'future_import_statement' && !(kind === 'expression_statement' && parts[0]?.kind === 'string'),
    );
    const define = `${name} = (lambda own: exec(${JSON.stringify(runtime(dir))}, own) or own["note"])({})`;
    return [insertion(first?.start ?? root.end, `${define}; ${onLoad}\n`)];
  },
  tracesLoading: true,
  before(call, { start }, file) {
    const ahead = file.slice(file.lastIndexOf('\n', start) + 1, start);
    return ahead.trim() ? `${call}; ` : `${call}\n${ahead}`;
  },
  around: (call) => [`(${call} or (`, '))'],
};
