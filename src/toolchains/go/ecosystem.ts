// go.mod names every module with its version, so go.sum adds nothing but their hashes.
import { compact } from 'es-toolkit';
import * as z from 'zod';
import { matcher } from '../../support/globs.ts';
import {
  atPath,
  type Ecosystem,
  type Listing,
  type Package,
  type Release,
  timestamp,
  withoutSlash,
} from '../ecosystem.ts';
import { goEnvFiles } from './toolchain.ts';

const DIRECTIVE = /^[ \t]*(\w+)[ \t]*(?:\(((?:.*\n)*?)[ \t]*\)|[ \t](.*))/gm;
const infoSchema = z.object({ Version: z.string(), Time: timestamp });

export const ecosystem: Ecosystem = {
  readers: { '**/go.{mod,work}': readGoMod, '**/go.{sum,work.sum}': () => ({ packages: [] }) },
  async registriesFor({ name }, { env, read }) {
    const file = (await Promise.all(goEnvFiles(env).map(read))).join('\n');
    const setting = (key: string): string | undefined => env[key] || new RegExp(`^${key}=(.+)`, 'm').exec(file)?.[1];
    if (matcher((setting('GONOPROXY') ?? setting('GOPRIVATE') ?? '').split(','))(name)) return [];
    const proxies = (setting('GOPROXY') ?? 'https://proxy.golang.org').split(/[,|]/);
    return proxies.flatMap((url) => (url === 'direct' || url === 'off' ? [] : { url: withoutSlash(url) }));
  },
  async releasesOf(name, get, { versions, withHistory }) {
    const read = (file: string): Promise<string | undefined> =>
      get(encodeURI(`${name}/${file}`).replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`));
    const infoOf = async (file: string): Promise<Release | undefined> => {
      const text = await read(file);
      const info = text === undefined ? undefined : infoSchema.parse(JSON.parse(text));
      return info && { version: info.Version, published: info.Time, installScripts: [] };
    };
    const releases = compact(await Promise.all(versions.map((version) => infoOf(`@v/${version}.info`))));
    if (releases.length > 0 && !withHistory) return releases;
    const latest = await infoOf('@latest');
    if (!latest && releases.length === 0) return undefined;
    const goMod = latest && (await read(`@v/${latest.version}.mod`));
    const deprecated = /\/\/\s*Deprecated:\s*(.*)(?:\n\/\/.*)*\nmodule /.exec(goMod ?? '')?.[1];
    const [first] = ((await read('@v/list')) ?? '')
      .split(/\s+/)
      .filter(Boolean)
      .sort(new Intl.Collator('en', { numeric: true }).compare);
    return compact([first && (await infoOf(`@v/${first}.info`)), ...releases]).map((one) => ({ ...one, deprecated }));
  },
  satisfies: (version, range) => version === range,
};

function readGoMod(text: string, file: string): Listing {
  const lines = [...text.matchAll(DIRECTIVE)].flatMap(([, verb, block, single = '']) =>
    (block ?? single).split('\n').flatMap((line) => {
      const [name, ...words] = line.replace(/(?:^|\s)\/\/.*/, '').match(/[^\s"`]+/g) ?? [];
      return name ? { verb, name, words, isDirect: !/\/\/\s*indirect\b/.test(line) } : [];
    }),
  );
  const [required = [], replaced = []] = ['require', 'replace'].map((wanted) =>
    lines.filter(({ verb }) => verb === wanted),
  );
  const replacements = replaced.flatMap(({ name, words }): Package[] => {
    const [target = '', version] = words.slice(words.indexOf('=>') + 1);
    const listed = { name, version, isDirect: required.some((one) => one.name === name && one.isDirect) };
    return version ? [{ ...listed, address: target === name ? undefined : target }] : atPath(file, target, listed);
  });
  const fetched = required.filter(({ name }) => !replaced.some((one) => one.name === name && one.words[0] === '=>'));
  const packages = fetched.map(({ name, words: [version, extra], isDirect }) => {
    if (!version || extra) throw new Error(`${name} is not followed by one version`);
    return { name, version, isDirect };
  });
  return { name: lines.find(({ verb }) => verb === 'module')?.name, packages: [...packages, ...replacements] };
}
