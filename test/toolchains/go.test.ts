import { sortBy } from 'es-toolkit';
import { expect } from 'vitest';
import { testWith } from '../support/needs.ts';
import { Project, withoutTimes } from './project.ts';

const test = testWith('go', 'make');
const MODULE = { 'go.mod': 'module calc\n\ngo 1.21\n', Makefile: 'test:\n\tgo test ./...\n' };
const source = (body: string, ...imports: string[]): string =>
  `package p\nimport (${['testing', ...imports].map((name) => `"${name}"`).join(';')})\n${body}\n`;

test('reads every kind of result behind make, and reruns one test', async () => {
  const project = new Project({
    ...MODULE,
    'a/a_test.go': source(`func TestPasses(t *testing.T) { t.Log("QUIET") }
func TestSkips(t *testing.T) { t.Skip() }
func TestParent(t *testing.T) {
  t.Run("good", func(t *testing.T) { t.Parallel() })
  t.Run("bad one", func(t *testing.T) { t.Error("want 2") })
}`),
    'init/i_test.go': source('func init() { panic("ON INIT") }\nfunc TestNever(t *testing.T) {}'),
    'none/none.go': 'package none\n',
    'typo/t_test.go': source('func TestTypo(t *testing.T) { nothing() }'),
  });
  const run = await project.run('make test');
  expect(run.list).toEqual([
    'failed calc/a: TestParent',
    'failed calc/a: TestParent/bad_one',
    'passed calc/a: TestParent/good',
    'passed calc/a: TestPasses',
    'skipped calc/a: TestSkips',
  ]);
  expect(run.named('TestParent/bad_one')).toMatchObject({
    file: 'a/a_test.go',
    message: expect.stringContaining('a_test.go:7: want 2'),
  });
  expect(sortBy(run.loadFailures, ['suite'])).toMatchObject([
    { suite: 'calc/init', message: expect.stringContaining('ON INIT') },
    { suite: 'calc/typo', message: expect.stringContaining('undefined: nothing') },
  ]);
  for (const line of ['want 2', 'undefined: nothing', 'FAIL\tcalc/a']) expect(run.log).toContain(line);
  expect(run.log).not.toMatch(/QUIET|=== RUN|"Action"/);
  const alone = await project.run('go test ./a ./none', { only: [run.named('TestPasses')] });
  expect(alone).toMatchObject({ code: 0, list: ['passed calc/a: TestPasses'] });
});

test('prints what go would, is never cached, and leaves vet and nested runs alone', async () => {
  const project = new Project({
    ...MODULE,
    'inner/i_test.go': source('func TestInner(t *testing.T) {}'),
    'a/a.go': 'package p\nimport "fmt"\nfunc F(n int) int { n = n; fmt.Println(); return n }\n',
    'a/a_test.go': source(
      `func TestOuter(t *testing.T) {
  if out, _ := exec.Command("go", "test", "../inner").Output(); string(out[:2]) != "ok" { t.Fatal(string(out)) }
}`,
      'os/exec',
    ),
  });
  for (const flags of ['-cover', '-v']) {
    const bare = await project.runUnrecorded(`go test ${flags} ./a | cat`);
    const run = await project.run(`go test ${flags} ./a | cat`, { env: { GOFLAGS: '-mod=mod' } });
    expect(run.list).toEqual(['passed calc/a: TestOuter']);
    expect(withoutTimes(run.log)).toBe(withoutTimes(bare.log));
  }
  expect(await project.run('go test -C inner -json')).toMatchObject({
    list: ['passed calc/inner: TestInner'],
    log: expect.stringContaining('"Action"'),
  });
  expect((await project.run('go vet ./a')).code).toBe(1);
});

test('blames the test that timed out or was killed', async () => {
  const hangs = 'func TestHangs(t *testing.T) { os.WriteFile("hanging", nil, 0o644); time.Sleep(time.Hour) }';
  const project = new Project({ ...MODULE, 'a_test.go': source(hangs, 'os', 'time') });
  expect((await project.run('go test', { hangs: true })).list).toEqual(['unfinished calc: TestHangs']);
  expect((await project.run('go test -timeout 200ms')).tests).toMatchObject([
    { unfinished: true, message: expect.stringContaining('timed out') },
  ]);
});
