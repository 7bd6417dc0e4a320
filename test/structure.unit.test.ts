import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { settingsSchema } from '../src/config/schema.ts';

const LAYERS = [
  ['commands'],
  ['report'],
  ['campaign'],
  ['run'],
  ['judge'],
  ['project'],
  ['session'],
  ['agents', 'forge'],
  ['workspace'],
  ['git', 'sandbox', 'journal', 'mutation', 'comparison'],
  ['exec', 'toolchains'],
  ['config'],
  ['support'],
];
const depthOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

test('imports point down the layers', () => {
  const files = fs.readdirSync('src', { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const imports = files.flatMap((file) =>
    [...fs.readFileSync(path.join('src', file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(
      ([, target]) => [file, path.join(file, '..', target)],
    ),
  );
  const folderOf = (file) => file.split('/')[0];
  const upward = imports.filter(
    ([from, to]) => folderOf(from) !== folderOf(to) && depthOf(folderOf(to)) <= depthOf(folderOf(from)),
  );
  expect(imports.length).toBeGreaterThan(100);
  expect(files.filter((file) => depthOf(folderOf(file)) < 0)).toEqual([]);
  expect(upward).toEqual([]);
});

test('the manual explains every setting', () => {
  const [configuration, optimize] = ['configuration', 'optimize'].map((page) =>
    fs.readFileSync(`docs/${page}.md`, 'utf8'),
  );
  const isExplained = (key) =>
    key.startsWith('optimize.') ? optimize.includes(`\`${key.split('.')[1]}\``) : configuration.includes(`\`${key}\``);
  const keys = Object.entries(settingsSchema.shape).flatMap(([key, { shape }]) =>
    shape && key !== 'weights' ? Object.keys(shape).map((inner) => `${key}.${inner}`) : key,
  );
  expect(keys.filter((key) => !isExplained(key))).toEqual([]);
});

test('every link in the manual, and every page that a message names, is there', () => {
  const pages = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...globSync('docs/*.md')];
  const named = (file, pattern) => [...fs.readFileSync(file, 'utf8').matchAll(pattern)].map(([, target]) => target);
  const links = [
    ...pages.flatMap((page) =>
      named(page, /\]\((?!https:)(.+?)\)/g).map((to) => (to.startsWith('#') ? page + to : path.join(page, '..', to))),
    ),
    ...globSync(['src/**', 'config/default.yaml']).flatMap((file) => named(file, /\b(docs\/[\w-]+\.md(?:#[\w-]+)?)/g)),
  ];
  const anchorsOf = (page) =>
    named(page, /^#+ (.*)/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const isThere = ([file, anchor]) => fs.existsSync(file) && (!anchor || anchorsOf(file).includes(anchor));
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter((link) => !isThere(link.split('#')))).toEqual([]);
});
