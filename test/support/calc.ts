// The small project that whole runs work on, and the steps that scripted agents take in it.

export const SUM = 'exports.sum = (a, b) => a + b;\n';
export const HALF = 'exports.half = (n) => n / 2;\n';
export const BROKEN_SUM = 'exports.sum = () => 0;\n';

/** A test file. Running these directly, not under `node --test`, keeps whole runs quick. */
export const check = (assertion) =>
  `const assert = require('node:assert');\nconst calc = require('../calc.js');\nassert.${assertion};\n`;

const SUM_TEST = check('strictEqual(calc.sum(1, 2), 3)');
const HALF_TEST = check('strictEqual(calc.half(4), 2)');
const stock = (...texts) => `'${texts.join('').trim().replaceAll("'", `'\\''`)}'`;

export const CALC = {
  // Starting Node takes a third of a short run, so it is spared the three states that nearly every run goes through.
  'check.sh': `case "$(grep -hv '^// ' calc.js test/*)" in
${stock(SUM, SUM_TEST)} | ${stock(SUM, HALF, HALF_TEST, SUM_TEST)}) ;;
${stock(SUM, HALF_TEST, SUM_TEST)}) exit 1 ;;
*) node check.js ;;
esac\n`,
  'calc.js': SUM,
  'test/sum.test.js': SUM_TEST,
  'check.js':
    "for (const file of require('node:fs').readdirSync('test')) if (file.endsWith('.test.js')) require('./test/' + file);\n",
  'package.json': '{ "name": "calc", "version": "1.0.0", "scripts": { "test": "node check.js" } }\n',
  'README.md': '# calc\n',
  '.gitignore': 'ignored*\n',
};

/** A test file for Node's own runner, whose results we can read: `{ name: assertion }`. */
export const spec = (tests) =>
  `const assert = require('node:assert');\nconst { test } = require('node:test');\nconst calc = require('../calc.js');\n${Object.entries(
    tests,
  )
    .map(([name, assertion]) => `test('${name}', () => {\n  assert.${assertion};\n});\n`)
    .join('')}`;

export const ADDS = { adds: 'strictEqual(calc.sum(1, 2), 3)' };
export const HALVES = { halves: 'strictEqual(calc.half(4), 2)' };

/** As `node --test`, less the process that starts the others. */
export const EACH_TEST_FILE = 'code=0; for file in test/*.test.js; do node "$file" || code=1; done; exit $code';

/** The same project with named tests. Each run of them adds a byte to ~/runs. */
export const NAMED = {
  files: { 'check.js': null, 'check.sh': null, 'test/sum.test.js': spec(ADDS) },
  config: { gates: { test: `printf x >> "$HOME/runs"; ${EACH_TEST_FILE}` } },
};

export const ISSUE = { title: 'Add half', body: 'calc.half(n) should give n / 2.' };

/** An implementer's step that resolves the issue, with more files on top. A null file is deleted. */
export const fix = (files = {}, more = {}) => ({
  write: { 'calc.js': SUM + HALF, 'test/half.test.js': HALF_TEST, ...files },
  say: 'Added half.',
  ...more,
});

export const fixNumber = (n, more = {}) => fix({ 'calc.js': `${SUM}${HALF}// attempt ${n}\n` }, more);
export const breakSum = (files = {}) => fix({ 'calc.js': BROKEN_SUM + HALF, ...files });

/** A reviewer's step with no findings. */
export const approve = (fields = {}, more = {}) => ({
  verdict: {
    summary: 'Fine.',
    changesBehavior: true,
    requirements: [{ text: 'half', met: true }],
    findings: [],
    ...fields,
  },
  ...more,
});

/** An approval that accepts the doubts of these kinds. `about` narrows them to those that say it. */
export const accept = (kinds, grounds = {}, fields = {}) =>
  approve({
    accepts: { kinds: kinds.split(' '), reason: 'It is meant so.', asked: 'should give n / 2', ...grounds },
    ...fields,
  });

export const object = (severity = 'minor', dimension = 'correctness', problem = `a ${severity} ${dimension} problem`) =>
  approve({ findings: [{ dimension, severity, problem, file: 'calc.js', line: 2 }] });

/** Shaped like a GitHub token, and put together here so that no scanner finds it in this file. */
export const TOKEN_SHAPED = ['ghp', '_', 'a1B2c3D4e5F6'.repeat(3)].join('');
