// The shim hands `go test` to config/runners/go-test.cjs.
import type { Runner } from '../results/runner.ts';

export const goTest: Runner = {
  name: 'go test',
  shims: ['go'],
  runsSeries: true,
  // A subtest runs with its parent. A name in brackets stands for a failure outside any test.
  selector: ({ name }) => (name.startsWith('(') ? undefined : name.split('/')[0]),
  testsIn: (_, text) =>
    [...text.matchAll(/^func ((?:Test|Example|Fuzz)\w*)\(/gm)].map(([, name = '']) => ({ suite: '', name })),
};
