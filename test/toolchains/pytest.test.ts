import { expect } from 'vitest';
import { testWith } from '../support/needs.ts';
import { Project } from './project.ts';

const test = testWith('pytest', 'make');

test('reads every kind of result behind make, and reruns one test', async () => {
  const project = new Project({
    Makefile: 'test:\n\tPYTHONPATH=src pytest --junitxml=report.xml\n',
    'src/calc.py': 'ONE = 1\n',
    'tests/test_a.py': `import os, pytest, calc
def test_passes():
    assert os.environ["PYTHONPATH"] == "src"
class TestGroup:
    @pytest.mark.parametrize("n", [1, 2])
    def test_one(self, n):
        print("1..1\\nok 1 nested")
        assert calc.ONE == n
@pytest.mark.skip
def test_skips(): pass
@pytest.mark.xfail
def test_xfail(): assert False
@pytest.fixture
def broken():
    yield
    raise Exception("HOOK")
def test_hooked(broken): pass
`,
    'tests/test_missing.py': 'from calc import nothing\n',
  });
  const run = await project.run('make test', { reportGlobs: ['*.xml'] });
  expect(run.list).toEqual([
    'failed tests/test_a.py: TestGroup::test_one[2]',
    'failed tests/test_a.py: test_hooked',
    'passed tests/test_a.py: TestGroup::test_one[1]',
    'passed tests/test_a.py: test_passes',
    'skipped tests/test_a.py: test_skips',
    'skipped tests/test_a.py: test_xfail',
  ]);
  expect(run.named('TestGroup::test_one[2]').message).toContain('assert 1 == 2');
  expect(run.loadFailures).toMatchObject([
    { runner: 'pytest', file: 'tests/test_missing.py', message: expect.stringContaining('nothing') },
  ]);
  const alone = await project.run('pytest tests/test_missing.py && make test', { only: [run.named('test_passes')] });
  expect(alone).toMatchObject({ code: 0, list: ['passed tests/test_a.py: test_passes'], loadFailures: [] });
});

test('counts each test once under xdist, and no nested run', async () => {
  const project = new Project({
    'inner.py': 'def test_inner(): pass\n',
    'test_a.py': `import subprocess, sys, pytest
def test_a():
    assert "autoresearch" not in subprocess.check_output([sys.executable, "-m", "pytest", "inner.py"], text=True)
def test_b():
    assert pytest.main(["inner.py"]) == 0
`,
  });
  for (const command of ['pytest', 'pytest -n 1']) {
    const { list, log } = await project.run(command);
    expect(list, log).toEqual(['passed test_a.py: test_a', 'passed test_a.py: test_b']);
  }
});

test('blames the test that ends the process, and a conftest that cannot load', async () => {
  const project = new Project({ 'test_a.py': 'import os\ndef test_exits(): os._exit(0)\n' });
  expect((await project.run('pytest')).list).toEqual(['unfinished test_a.py: test_exits']);
  project.write({ 'conftest.py': 'import nothing\n' });
  expect((await project.run('pytest')).loadFailures).toMatchObject([
    { file: 'conftest.py', message: expect.stringContaining('nothing') },
  ]);
});
