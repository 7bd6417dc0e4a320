import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { LocalForge } from '../../src/forge/local/local.ts';
import { mentionsIn } from '../../src/run/issue/links.ts';
import { gatherMaterials } from '../../src/run/issue/materials.ts';
import { png } from '../support/images.ts';
import { scratchDir, writeFiles } from '../support/world.ts';

const ISSUES = '.autoresearch/issues';

/** For local issue 22 with this body. */
async function gather(body, files = {}, prepare = () => {}) {
  const scratch = scratchDir();
  const root = path.join(scratch, 'project');
  writeFiles(root, { [`${ISSUES}/22.md`]: `# A part\n\n${body}`, ...files });
  prepare(root);
  const forge = new LocalForge({ git: { cwd: root } }, path.join(root, ISSUES, '22.md'));
  const { signal } = new AbortController();
  return gatherMaterials({
    forge,
    issue: await forge.issue('22'),
    texts: [],
    root,
    dir: path.join(scratch, 'kept'),
    signal,
  });
}

test.each([
  ['#1, (#2) and GH-3; part of #4', ['4', '1', '2', '3', '4']],
  ['acme/demo#1 other/demo#2 a#3 #4a', ['1']],
  ['https://example.com/acme/demo/pull/1/files [#2](https://example.com/other/demo/issues/2)', ['1']],
  ['`#1`\n\n    #2\n\n<!-- #3 --> ![#4](a.png)', []],
])('%j refers to %j', (text, references) => {
  expect(mentionsIn(text, 'https://example.com/acme/demo/issues/9').references).toEqual(references);
});

test("a local part gets its own images and logs, and its parent with the parent's image", async () => {
  const [own, parents] = [png(), png()];
  const { images, text, caveats } = await gather(
    'Part of #21, not #22.\n\n![alt](<a shot.png>) [log](/logs/a.log) [code](calc.js)',
    {
      [`${ISSUES}/a shot.png`]: own,
      [`${ISSUES}/21.md`]: '# The whole\n\nAll of it, <!-- hidden --> unlike #20. <img src="docs/b.png">',
      'docs/b.png': parents,
      'logs/a.log': Buffer.from('\uFEFF\x1B[31mfailed\x1B[0m\r\nhere', 'utf16le'),
    },
  );
  expect(caveats).toEqual([]);
  expect(images).toEqual([
    { name: 'a%20shot.png', mimeType: 'image/png', data: own },
    { name: 'docs/b.png', mimeType: 'image/png', data: parents },
  ]);
  expect(text).toBe(
    [
      'Attached file /logs/a.log:\n  failed\n  here\n',
      'Issue #21 (open), for context: The whole\n  Text:\n    All of it,  unlike #20. <img src="docs/b.png">',
    ].join('\n'),
  );
});

test('what is missing, outside the repository or no image is named and not read', async () => {
  const addresses = [
    'gone.png',
    '../../../outside.png',
    'link.png',
    '/.env',
    'env.log',
    'words.png',
    'http://127.0.0.1/a.png',
  ];
  const materials = await gather(
    `#7 ${addresses.map((address) => `![](${address})`).join(' ')} [binary](core.log)`,
    { '../outside.png': png(), '.env': 'A=1', 'words.png': 'words', 'core.log': '\0\0' },
    (root) => {
      fs.symlinkSync('../outside.png', path.join(root, 'link.png'));
      fs.symlinkSync('.env', path.join(root, 'env.log'));
    },
  );
  expect(materials).toEqual({
    images: [],
    text: '',
    caveats: [
      '#7: There is no issue 7',
      'gone.png: there is no such file',
      '../../../outside.png: it is outside the repository',
      'link.png: it is outside the repository',
      '/.env: it is not named like an image or a log',
      'env.log: it is not named like an image or a log',
      'words.png: it is not a PNG, JPEG, GIF or WebP image',
      'http://127.0.0.1/a.png: it is not a file in the repository',
      'binary (core.log): it is neither text nor a PNG, JPEG, GIF or WebP image',
    ].map((caveat) => `The agents did not get ${caveat}.`),
  });
});

test.each([
  [[1800, 8], 1, /0.png: the image is larger than 3 MB/],
  [Array(5).fill(1700), 4, /4.png: the images together/],
  [Array(22).fill(8), 10, /10.png: only 10 images.*20.png, 21.png: only 20 files/],
])('images are limited in size and number (%#)', async (sides, shown, caveat) => {
  const files = Object.fromEntries(sides.map((side, index) => [`${index}.png`, png(side)]));
  const { images, caveats } = await gather(
    Object.keys(files)
      .map((name) => `![](${name})`)
      .join(' '),
    files,
  );
  expect(images.length).toBe(shown);
  expect(caveats.join(' ')).toMatch(caveat);
});

test('a long log is cut, and kept whole in a file', async () => {
  const log = `first\n${'more\n'.repeat(10_000)}last`;
  const { text } = await gather('[log](a.log)', { 'a.log': log });
  expect(text).toMatch(/first.*characters cut.*last$/s);
  expect(fs.readFileSync(/whole in (.*):$/m.exec(text)[1], 'utf8')).toBe(log);
});
