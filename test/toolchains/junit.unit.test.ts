import { expect, test } from 'vitest';
import { outcomeOf, Project } from './project.ts';

const suite = (cases: string): string =>
  `<?xml version="1.0"?><testsuites><testsuite name="s">${cases}</testsuite></testsuites>`;

async function read(written: Record<string, string>, output = '') {
  const project = new Project();
  const recording = project.record('', { reportGlobs: ['out/**/*.xml'] });
  project.write(written);
  recording.read(output, 'stdout');
  return outcomeOf(await recording.finish());
}

test('reads every kind of result', async () => {
  const { list, named } = await read({
    'out/a.xml':
      suite(`<testcase classname="c" name="a &amp; b" file="./t/a.rb"><system-out>noise</system-out></testcase>
      <testcase name="fails"><failure message="why"><![CDATA[\x1b[31m<where>\x1b[0m]]></failure></testcase>
      <testcase name="errs"><error/></testcase><testcase name="skips"><skipped/></testcase>
      <testcase name="disabled" status="notrun"/><testcase name="retried"><flakyFailure message="once"/></testcase>`),
  });
  expect(list).toEqual([
    'failed s: errs',
    'failed s: fails',
    'passed c: a & b',
    'passed s: retried',
    'skipped s: disabled',
    'skipped s: skips',
  ]);
  expect(named('fails').message).toBe('why\n<where>');
  expect(named('a & b')).toEqual({ runner: 'JUnit XML', suite: 'c', name: 'a & b', file: 't/a.rb', status: 'passed' });
});

test('counts a report only if the run wrote it, even with the same text', async () => {
  const stale = { 'out/a.xml': suite('<testcase name="a"/>'), 'out/b.xml': suite('<testcase name="b"/>') };
  const project = new Project(stale);
  const run = await project.run('cat out/b.xml > copy && cat copy > out/b.xml', { reportGlobs: ['out/*.xml'] });
  expect(run.list).toEqual(['passed s: b']);
});

test('does not pass a test that was cut off, nor read what is not a report', async () => {
  const written = { 'out/a.xml': '<testsuite><testcase name="a"/><testcase name="b"><fail', 'out/b.xml': '\0{"a": 1}' };
  expect((await read(written)).list).toEqual(['passed : a']);
});

test('keeps a message short', async () => {
  const { named } = await read({
    'out/a.xml': suite(`<testcase name="a"><failure>${'long '.repeat(1e5)}</failure></testcase>`),
  });
  expect(named('a').message?.length).toBeLessThanOrEqual(2000);
});

test("lists once what was both printed and written, and keeps another runner's tests", async () => {
  const written = { 'out/a.xml': suite('<testcase name="group a"/><testcase name="b"/>') };
  const output = '1..2\nok 1 group > a\nok 2 b\n1..3\nok 1 b\nok 2 c\nok 3 d\n';
  const { list } = await read(written, output);
  expect(list).toEqual(['passed : b', 'passed : c', 'passed : d', 'passed s: b', 'passed s: group a']);
});

test("reads Maven's modules, but no build that a test started", async () => {
  const report = (name: string): string => suite(`<testcase classname="C" name="${name}"/>`);
  const { tests } = await read({
    'core/target/surefire-reports/TEST-C.xml': report('unit'),
    'core/target/failsafe-reports/TEST-C.xml': report('integration'),
    'core/target/it/demo/target/surefire-reports/TEST-C.xml': report('nested'),
    'core/target/surefire-reports/junitreports/TEST-C.xml': report('copy'),
    'tools/build/maven/build/target/surefire-reports/TEST-C.xml': report('of a tool'),
    'tools/build/tmp/demo/build/test-results/test/TEST-C.xml': report('nested'),
  });
  expect(tests).toMatchObject([
    { runner: 'Surefire', name: 'unit' },
    { runner: 'Surefire', name: 'of a tool' },
    { runner: 'Failsafe', name: 'integration' },
  ]);
});
