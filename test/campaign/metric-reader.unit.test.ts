import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MetricReader } from '../../src/campaign/metric/reader.ts';
import { mediansOf, metricOf, metricUnitsOf } from '../../src/campaign/metric/readings.ts';

function read(stdout, wanted = { name: 'cost' }, stderr = '') {
  const reader = new MetricReader(wanted);
  reader.write(stdout, 'stdout');
  reader.write(stderr, 'stderr');
  return reader.read();
}
const value = (...args) => {
  const reading = read(...args);
  return reading.problem ?? reading.quantities.get(reading.name).value;
};

const FORMS = {
  'a METRIC line': (text) => `building\nMETRIC size=3\nMETRIC cost=${text}\ndone\n`,
  'a summary': (text) => `step 1\rstep 2\r---\ncost:      ${text}\npeak_mb:   45060.2\n`,
  'a bare number': (text) => `warming up\n${text}\n`,
  'a JSON string': (text) => `{"cost": 999}\n${JSON.stringify({ ok: true, cost: text })}\n`,
};
const READABLE = { '1.5e-3': 0.0015, '-2': -2, '+2': 2, '.500': 0.5, '1.23457e+06': 1234570, 0: 0 };
const WITH_UNITS = { '12ms': 12, '12 ms': 12, '12µs': 12, '97.5%': 97.5, '40 ops/s': 40 };
const AMBIGUOUS = [
  '1,234',
  '0,5',
  '1_000',
  '1 234',
  '1m30s',
  '1:30',
  '1.2.3',
  '0x10',
  '0xff',
  '1e999',
  'NaN',
  '-inf',
  '',
];

for (const [form, print] of Object.entries(FORMS)) {
  test.each(Object.entries({ ...READABLE, ...WITH_UNITS }))(`${form} reads %s`, (text, expected) => {
    expect(value(print(text))).toBe(expected);
    expect(value(print(text).replaceAll('\n', '\r\n'))).toBe(expected);
  });
  test.each(AMBIGUOUS)(`${form} refuses "%s"`, (text) => {
    expect(value(print(text))).toMatch(/not a plain, finite number|printed no cost/);
  });
}

test.each([
  ['colours', '\x1b[32mMETRIC cost=\x1b[33m7\x1b[39m\n'],
  ['spaces', '   METRIC  cost = 7  \n'],
  ['two pairs', 'METRIC size=3 kb cost=7\n'],
  ['progress before it', '50%\r100%\rMETRIC cost=7'],
  ['a summary of the same name', 'METRIC cost=7\ncost: 9\n'],
  ['nested JSON', '{"metrics": {"cost": 7}}\nbye\n'],
  ['a log after a bare number', '7\n3 passed\n'],
  ['a hint after a bare number', '1\n7\nASI next=unroll\n'],
  ['a flood of other names', `cost: 7\n${Array.from({ length: 5000 }, (_, n) => `file${n}: 1\n`).join('')}`],
])('finds the metric despite %s', (_, output) => expect(value(output)).toBe(7));

test('the last repeat wins, even an unreadable one, and standard output outranks standard error', () => {
  expect(read('METRIC cost=1\nMETRIC cost=2\n').isRepeated).toBe(true);
  expect(value('METRIC cost=1\nMETRIC cost=2\n')).toBe(2);
  expect(value('METRIC cost=1\nMETRIC cost=NaN\n')).toMatch(/"NaN"/);
  expect(value('{"cost": 1}\n{"cost": NaN}\n')).toMatch(/printed no cost/);
  expect(value('METRIC cost=1\n', { name: 'cost' }, 'METRIC cost=2\n')).toBe(1);
  expect(value('', { name: 'cost' }, 'METRIC cost=2\n')).toBe(2);
});

test('without a name, one metric is taken and several are listed', () => {
  expect(read('METRIC p99-μs=4\n', {}).name).toBe('p99-μs');
  expect(value('warnings: 3\n42\n', {})).toBe(42);
  expect(value('{"score": 5, "seconds": 2}\n', {})).toBe(5);
  expect(value('METRIC a=1\nMETRIC b=2\n', {})).toMatch(/several metrics \(a, b\).*--metric/);
  expect(value('METRIC size=1\n5\n')).toBe('printed no cost, only size');
});

test('nothing stands in for a metric that the baseline printed another way', () => {
  expect(value('3\n', { name: 'cost', form: 'metric_line' })).toMatch(/did not print cost/);
  expect(value('3\nFAIL\n', { name: 'cost', form: 'last_line' })).toMatch(/did not print cost/);
  expect(value('METRIC cost=1\n90\n', { name: 'cost', form: 'last_line' })).toBe(90);
});

test('a change of unit is converted for time, and is a crash otherwise', () => {
  const units = metricUnitsOf(read('METRIC cost=1.2s'));
  expect(metricOf(read('METRIC cost=900ms'), units)).toBe(0.9);
  expect(() => metricOf(read('METRIC cost=900KB'), { cost: 'MB' })).toThrow(/in "KB", but the baseline in "MB"/);
});

test('runs are summarized by their medians, with the last hints', () => {
  const runs = [3, 1, 20].map((n) =>
    read(`METRIC cost=${n}\nMETRIC memory=${n * 2}\nMETRIC only${n}=1\nASI hot spot = a=${n}`),
  );
  expect(mediansOf(runs, {})).toEqual({ metric: 3, secondary: { memory: 6 }, hints: ['hot spot=a=20'] });
});

test('any finite number is read back exactly, whatever is logged around it', () => {
  const number = fc.double({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(number, fc.string(), fc.string(), (own, before, after) => {
      expect(value(`${before}\nMETRIC cost=${own}\n${after}\n`)).toBe(Number(String(own)));
    }),
    { seed: 1 },
  );
});
