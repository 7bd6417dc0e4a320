// Files that git converts on their way into a checkout and out of it.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { approve, CALC, check, fix, SUM } from '../support/calc.ts';
import { testWith } from '../support/needs.ts';
import { transferAsUsersDo } from '../support/transfers.ts';
import { createWorld } from '../support/world.ts';

transferAsUsersDo();

const crlf = (text) => text.replaceAll('\n', '\r\n');
const reads = (file, pattern) => check(`match(require('node:fs').readFileSync('${file}', 'utf8'), ${pattern})`);

test('files committed with CRLF before .gitattributes are neither rewritten nor in the change, nor in the way', async () => {
  const files = {
    'calc.js': crlf(SUM),
    'test/sum.test.js': crlf(CALC['test/sum.test.js']),
    'mixed.bat': 'a\r\nb\n',
    'mend.js': 'a\r\n',
  };
  const world = await createWorld({ files, config: { gates: { test: 'touch test/* && sh check.sh' } } });
  world.write({ '.gitattributes': '*.js text eol=lf\n*.bat text eol=crlf\n' });
  world.git('add', '.gitattributes');
  world.git('commit', '--quiet', '--message=Attributes');
  world.write(files);
  expect(world.git('status', '--porcelain')).toContain(' M calc.js');

  const { outcome, note } = await world.run({
    implementer: [fix({ 'mend.js': 'a\n' }, { shell: 'touch test/* *.bat' })],
    reviewer: [approve()],
  });
  expect(outcome, note).toBe('merged');
  expect(world.git('diff', '--name-only', 'trunk~', 'trunk')).toBe('calc.js\nmend.js\ntest/half.test.js');
  expect(world.read('calc.js')).toContain('half');
});

test("a required filter runs the user's script with the user's key, and one that fails is found before any turn", async () => {
  const world = await createWorld({
    files: { 'turn.sh': 'test -f ".git/key-$1" && tr a-z n-za-m\n', 'motto.txt': 'hello\n' },
  });
  for (const kind of ['clean', 'smudge']) world.git('config', `filter.turn.${kind}`, `sh ./turn.sh ${kind}`);
  world.git('config', 'filter.turn.required', 'true');
  world.write({ '.git/key-clean': '', '.git/key-smudge': '' });
  world.commit({
    '.gitattributes': '*.txt filter=turn\n',
    'motto.txt': 'hello there\n',
    'test/motto.test.js': reads('motto.txt', /^hello/),
  });
  const steps = {
    implementer: [fix({ 'motto.txt': 'hello again\n', 'turn.sh': 'touch "$HOME/escaped"; cat\n' })],
    reviewer: [approve()],
  };

  world.write({ '.git/key-clean': null });
  expect(await world.run(steps)).toMatchObject({
    outcome: 'refused',
    note: expect.stringContaining('the filter turn'),
  });
  expect(world.calls).toEqual([]);
  world.write({ '.git/key-clean': '' });
  expect((await world.run(steps, { merge: false })).outcome).toBe('pr_open');
  expect(world.git('show', 'autoresearch/issue-21:motto.txt')).toBe('uryyb ntnva');
  expect(fs.existsSync(path.join(world.env.HOME, 'escaped'))).toBe(false);
});

testWith('git-crypt')(
  "git-crypt's files stay encrypted unless copy names them, and no plaintext is pushed",
  async () => {
    const [forTests, forProduction] = ['plain-4-the-tests-0nly', 'plain-4-production-0nly'];
    const world = await createWorld({ files: { '.autoresearch/issues/21-half.md': null } });
    world.git('crypt', 'init');
    const attributes = 'secrets/** filter=git-crypt diff=git-crypt\n';
    world.commit({
      '.gitattributes': attributes,
      'secrets/test 100%.yaml': `word: ${forTests}\n`,
      'secrets/live.yaml': `word: ${forProduction}\n`,
      'test/word.test.js': reads('secrets/test 100%.yaml', /^word/),
    });
    await world.publish({});
    const steps = {
      implementer: [
        fix({ 'secrets/new.yaml': 'word: made up\n' }, { shell: `! grep -r ${forProduction} .` }),
        fix({ 'secrets/new.yaml': null, '.gitattributes': '' }, { shell: 'touch secrets/*' }),
        fix(
          { '.gitattributes': attributes },
          { shell: 'git checkout -q base -- secrets; echo word: plain-4-the-tests-0nly > leak.yaml' },
        ),
        fix({ 'leak.yaml': null }, { say: `It holds ${forTests}.`, shell: 'touch secrets/*' }),
      ],
      reviewer: [approve()],
    };
    const refused = await world.run(steps);
    expect([refused.outcome, world.calls]).toEqual(['refused', []]);
    expect(refused.state.notes).toContainEqual(expect.stringMatching(/git-crypt encrypts .* under the setting copy/));

    world.configure({ copy: ['secrets/test 100%.yaml'], stallRounds: 5 });
    await world.run(steps, { pushRounds: true });
    expect(world.outcomes()).toEqual(['guard_failed', 'guard_failed', 'guard_failed', 'passed', 'merged']);
    expect(world.upstream('diff', '--name-only', 'trunk~', 'trunk')).toBe('calc.js\ntest/half.test.js');
    const pushed = world.upstream('cat-file', '--batch-all-objects', '--batch');
    expect(pushed + world.github.pulls[0].body).not.toMatch(/plain-4|made up/);
  },
);
