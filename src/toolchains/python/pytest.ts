// pytest finds config/runners/autoresearch_pytest.py by its entry point. Named in PYTEST_PLUGINS, the plugin would
// fail the run wherever PYTHONPATH is replaced or ignored.
import path from 'node:path';
import type { Runner } from '../results/runner.ts';

export const pytest: Runner = {
  name: 'pytest',
  shims: ['python', 'python3', 'pytest', 'uv'],
  // Without its parameters, which may differ from run to run.
  selector: ({ suite, name }) => `${suite}::${name.split('[')[0]}`,
  testsIn: (file) => [{ suite: file, name: '' }],
  // An empty entry would put the current folder on Python's path.
  environment: ({ hooksDir }, base) => ({ PYTHONPATH: base.PYTHONPATH ? hooksDir + path.delimiter : hooksDir }),
  reader: () => ({
    // Its account of failures repeats what tests printed, which other readers must not take for results.
    sections: {
      opening: /=+ (?:FAILURES|ERRORS|PASSES) =/,
      open: () => (line) => !/ in [\d.]+(?:s| seconds)\b.*=$|^\d+ (?:failed|passed|errors?)\b.* in [\d.]+s/.test(line),
    },
    finish: () => [],
  }),
};
