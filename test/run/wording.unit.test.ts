import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { asDescription } from '../../src/run/pull/description.ts';
import { NO_TEXT, readPullText, writePullText } from '../../src/run/pull/text.ts';
import { keptOf, partsOf } from '../../src/run/reply.ts';
import { cell, defuse, fenced, inline, quoted } from '../../src/support/markdown.ts';
import { mask } from '../../src/support/mask.ts';
import { TOKEN_SHAPED } from '../support/calc.ts';
import { outsideCode } from '../support/rendered.ts';

test.each([
  ['fix(@acme/math): see #7, mail a@b.org', 'fix(@acme/math): see #7, mail a@b.org'],
  ['cc @pat, not `x @media`', 'cc `@pat`, not `x @media`'],
  ['Fixes #1, closes: a/b#2, resolved GH-3', 'Fixes issue #1, closes: issue a/b#2, resolved issue GH-3'],
  ['**fix** https://example.com/a/b/issues/4', '**fix** issue https://example.com/a/b/issues/4'],
  ['fix\u200Bes #1 [skip\u2060 ci]', 'fixes issue #1 (skip ci)'],
  ['[CI SKIP] [no ci] [actions skip] ***NO_CI*** [skip list]', '(CI SKIP) (no ci) (actions skip) (NO_CI) [skip list]'],
  ['a\n\nskip-checks: true\nCo-authored-by: x', 'a\n\nskip-checks true\nCo-authored-by x'],
  [TOKEN_SHAPED.replace('_', '_\u200B'), '***'],
])('in a title or commit, %j is %j', (text, expected) => {
  expect(defuse(text)).toBe(expected);
  expect(defuse(expected)).toBe(expected);
});

const PIECES = ['@pat', '&#64;pat', '#1', '\u2060', '<b>', '<!--', '![a](b)', '\n\n', '- ', '    ', '```', 'word'];
const borrowed = fc.string({ unit: fc.constantFrom(...PIECES, ...'`\\\n |_*>'), maxLength: 14 });

test.each([inline, quoted, asDescription])('%o mentions nobody, hides nothing and stays in its place', (show) => {
  fc.assert(
    fc.property(borrowed, (text) => {
      expect(show(text)).not.toMatch(/\p{DI}/u);
      const page = outsideCode(`${show(text)}\n\nNext.`);
      expect(page).not.toMatch(/(?<![a-z\d])@pat|<b>|<img|<!--/);
      expect(page).toMatch(/<p>Next\.<\/p>\n$/);
    }),
    { seed: 13, numRuns: 3000 },
  );
});

test('a line and a code block show what was typed', () => {
  const text = 'a | <b> &#64;x [y](z) @acme/math#2';
  const parser = new MarkdownIt();
  expect(parser.renderInline(inline(text)).replace(/<\/?code>/g, '')).toBe(parser.utils.escapeHtml(text));
  expect(quoted(text)).toBe(fenced(text));
  expect(fenced('````\nout')).toBe('`````\n````\nout\n`````');
});

test('code in a line stays code, and in a table it stays in its cell', () => {
  const parser = new MarkdownIt();
  expect(parser.renderInline(inline('as `a_b * <T>`, not `'))).toBe('as <code>a_b * &lt;T&gt;</code>, not `');
  expect(parser.render(`| x |\n|---|\n| ${cell('`a || b`')} |`)).toContain('<td>a || b</td>');
});

test('a description keeps its Markdown', () => {
  const text = '## Why\n\n- [x] `List<T>`, see #3 and https://example.com/@pat\n\n```java\n@Override\n```';
  expect(asDescription(text)).toBe(text);
  expect(asDescription('<!-- From the template -->\nAsk @pat about List<T>.')).toBe('Ask `@pat` about List\\<T>.');
});

const variable = (name) => `\${${name}}`;

test.each([
  `${variable('user')}:${variable('word')}`,
  ...['$user:$word', 'app:$PASSWORD', '{user}:{word}', 'app:{{word}}', '%s:%s', 'app:<password>', 'app:"+word+"'],
])('masking leaves redis://%s@host alone', (login) => {
  expect(mask(`redis://${login}@host`)).toBe(`redis://${login}@host`);
});

test.each(['hunter2', '$ecret', 'a{b}', '%41%42'])('the password %s is masked', (word) => {
  expect(mask(`redis://app:${word}@host`)).toBe('redis://app:***@host');
});

test.each([
  ['TITLE: feat: `x`\n\nWhy.\n\nANSWERS:\n1. Done.', { title: 'feat: `x`', description: 'Why.', answers: '1. Done.' }],
  ['**TITLE:** Add x\nWhy.\n**ANSWERS:** Done.', { title: 'Add x', description: 'Why.', answers: 'Done.' }],
  ['Why.\r\n**TITLE: Add x**\r\n', { title: 'Add x', description: 'Why.', answers: '' }],
  ['TITLE:\nThe TITLE: is open.', { title: undefined, description: 'The TITLE: is open.', answers: '' }],
])('the parts of %j', (reply, parts) => expect(partsOf(reply)).toEqual(parts));

test('a long reply keeps its parts apart', () => {
  const kept = keptOf(`TITLE: Add x\n${'why '.repeat(9000)}\nANSWERS: ${'done '.repeat(9000)}`);
  expect(kept.length).toBeLessThan(12_001);
  expect(partsOf(kept)).toMatchObject({ title: 'Add x', description: expect.not.stringContaining('done') });
});

const wording = (n) => ({ title: `title ${n}`, description: `description ${n}`, evidence: `evidence ${n}` });
const rewrite = (pull, n) => writePullText(wording(n), readPullText(pull, ['Add half']), false);
const shown = ({ title, body }) => `${title} ${body.replace(/<!--.*-->/g, '')}`.replace(/\s+/g, ' ').trim();

test.each([
  ['nothing', (text) => text.replaceAll('\n', '\r\n'), 'title 3 description 3 evidence 3'],
  ['the title', (text) => text.replace('title 1', 'mine'), 'mine description 3 evidence 3'],
  ['the description', (text) => text.replace('description 1', 'mine'), 'title 3 mine evidence 3'],
  ['the evidence', (text) => text.replace('evidence 1', 'mine'), 'title 3 description 3 mine'],
  ['the end', (text) => text.replace('end -->', '$&\nmine'), 'title 3 description 3 evidence 3 mine'],
  ['everything', () => 'mine', 'mine mine evidence 3'],
])('after a person edits %s, that stays and the rest is renewed', (_, edit, expected) => {
  const { title, body } = writePullText(wording(1), NO_TEXT, false);
  expect(shown(rewrite(rewrite({ title: edit(title), body: edit(body) }, 2), 3))).toBe(expected);
});

test('a marker that we quote is not taken for ours', () => {
  const { body } = writePullText(wording(1), NO_TEXT, true);
  const quoting = writePullText({ title: 't', description: body, evidence: body }, NO_TEXT, false);
  expect(readPullText(quoting)).toMatchObject({ edited: NO_TEXT.edited, leftAsDraft: false, postscript: '' });
});
