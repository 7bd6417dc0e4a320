import { compare, satisfies, valid, validRange } from '@renovatebot/pep440';
import { compact, groupBy, uniq } from 'es-toolkit';
import semver from 'semver';
import * as z from 'zod';
import { type Ecosystem, type Release, timestamp, withoutSlash } from '../../ecosystem.ts';
import { configHome } from '../../toolchain.ts';
import { pipConfigFiles, REQUIREMENTS_FILES } from '../toolchain.ts';
import { readRequirements, readSetupCfg, readSetupPy } from './requirements.ts';
import { readPipfile, readPipfileLock, readPoetryLock, readPyproject, readUvLock, readUvToml } from './toml-files.ts';

const PUBLIC = 'https://pypi.org/simple';
const AS_JSON = 'application/vnd.pypi.simple.v1+json, text/html;q=0.1';
const FROM_SOURCE = 'it has no wheel, so its own build script runs';

const pageSchema = z.object({
  files: z.array(z.object({ filename: z.string(), 'upload-time': timestamp, yanked: z.unknown().optional() })),
  'project-status': z.object({ status: z.string() }).optional().catch(undefined),
});
type Page = z.infer<typeof pageSchema>;

export const ecosystem: Ecosystem = {
  readers: {
    '**/pyproject.toml': readPyproject,
    [REQUIREMENTS_FILES]: readRequirements,
    '**/setup.cfg': readSetupCfg,
    '**/setup.py': readSetupPy,
    '**/Pipfile': readPipfile,
    '**/Pipfile.lock': readPipfileLock,
    '**/uv.toml': readUvToml,
    '**/uv.lock': readUvLock,
    '**/{poetry,pdm}.lock': readPoetryLock,
  },
  async registriesFor({ registry }, { env, read, listed }) {
    if (registry) return [{ url: registry }];
    const pip = (await Promise.all(pipConfigFiles(env).map(read))).join('\n');
    const inPip = (key: string): string | undefined =>
      new RegExp(String.raw`^${key}\s*[=:](.*(?:\n[ \t].*)*)`, 'm').exec(pip)?.[1];
    const main = env.PIP_INDEX_URL || env.UV_DEFAULT_INDEX || env.UV_INDEX_URL || inPip('index[-_]url') || PUBLIC;
    const others = [env.UV_INDEX, env.PIP_EXTRA_INDEX_URL, env.UV_EXTRA_INDEX_URL, inPip('extra[-_]index[-_]url')];
    const folders = [env.PIP_FIND_LINKS, env.UV_FIND_LINKS, inPip('find[-_]links')];
    const ofUv = readUvToml(await read(env.UV_CONFIG_FILE || `${configHome(env)}/uv/uv.toml`)).registries ?? [];
    const urls = compact([...listed, ...ofUv, ...others, main, ...folders]).flatMap((text) => text.match(/\S+/g) ?? []);
    return uniq(urls).map((url) => ({ url: withoutSlash(url.replace(/^[\w-]+=/, '')) }));
  },
  async releasesOf(name, get) {
    const text = await get(`${encodeURIComponent(name)}/`, AS_JSON);
    if (text === undefined) return undefined;
    const page = text.trimStart().startsWith('{') ? pageSchema.parse(JSON.parse(text)) : fromHtml(text);
    const byVersion = groupBy(
      page.files,
      ({ filename }) => /-(\d[^-]*?)(?:-|\.tar\.|\.zip$)/.exec(filename.slice(name.length))?.[1] ?? '',
    );
    const versions = Object.keys(byVersion).filter((version) => valid(version));
    return versions.sort(compare).map((version) => releaseOf(version, byVersion[version] ?? [], page));
  },
  satisfies(version, range) {
    if (/^[\^~]\s*\d|\|/.test(range)) return semver.satisfies(semver.coerce(version) ?? '', range.replaceAll(',', ' '));
    // Poetry takes a bare version for an exact one.
    const specifier = range.replace(/^(?=\d)/, '==');
    return Boolean(valid(version)) && satisfies(version, specifier && validRange(specifier) ? specifier : '>=0');
  },
};

function releaseOf(version: string, files: Page['files'], { 'project-status': project }: Page): Release {
  const times = compact(files.map((file) => file['upload-time']));
  const yanked = files.every((file) => file.yanked) && 'yanked';
  return {
    version,
    published: times.length > 0 ? Math.min(...times) : undefined,
    installScripts: files.some(({ filename }) => filename.endsWith('.whl')) ? [] : [FROM_SOURCE],
    deprecated: yanked || (project?.status === 'active' ? undefined : project?.status),
  };
}

/** The older form of an index, which has no dates. */
function fromHtml(html: string): Page {
  const links = [...html.matchAll(/<a\b([^>]*)>\s*([^<\s]+)/gi)];
  return {
    files: links.map(([, attributes = '', filename = '']) => ({
      filename,
      'upload-time': undefined,
      yanked: attributes.includes('data-yanked'),
    })),
  };
}
