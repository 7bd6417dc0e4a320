// Where a range in a manifest, or an address in a lockfile, leads.
import npa from 'npm-package-arg';
import { atPath, type Package, withoutSlash } from '../../ecosystem.ts';

const PUBLIC = /^https:\/\/registry\.(?:npmjs\.org|yarnpkg\.com)$/;

/** As `dependencies` has it. */
export function fromSpec(name: string, spec: string, file: string): Package[] {
  if (/^[\^~]?\d[\d.]*$/.test(spec)) return [{ name, range: spec }];
  if (spec.startsWith('workspace:')) return [];
  if (/^(?:catalog:|\$|-$)/.test(spec)) return [{ name }];
  const [, target] = /^(?:file|link|portal):(.*)/.exec(spec) ?? /^()?([./].*|~\/.*)/.exec(spec)?.slice(1) ?? [];
  if (target !== undefined) return atPath(file, target, { name });
  const [, patched] = /^patch:.+?@(.*?)#/.exec(spec) ?? [];
  if (patched) return fromSpec(name, decodeURIComponent(patched), file);
  if (/^npm:[\d^~*<>=]/.test(spec)) return [{ name, range: spec.slice('npm:'.length) }];
  if (/^(?!npm:)[a-z+]+:/.test(spec)) return [{ name, address: spec }];
  const parsed = npa.resolve('any', spec || '*');
  if (parsed.type === 'alias') {
    const { name: real, fetchSpec } = (parsed as npa.AliasResult).subSpec;
    return [{ name: real ?? name, range: fetchSpec ?? '*', alias: name }];
  }
  return [parsed.registry ? { name, range: spec || '*' } : { name, address: spec }];
}

/** An archive that is not where a registry keeps this very version is at an address of its own. */
export function fromLock(name: string, version: string | undefined, resolved: string | undefined): Package {
  if (!resolved) return { name, version };
  const url = resolved.replace(/#[\da-f]{40}$/, '').replace(/%2f/gi, '/');
  const ends = [`/${name}/-/${name.split('/').at(-1)}-${version}.tgz`, `/${name}/-/${name}-${version}.tgz`];
  const end = ends.find((usual) => url.endsWith(usual));
  // GitHub Packages has a layout of its own.
  const cut = end ? url.length - end.length : url.indexOf(`/download/${name}/${version}/`);
  return cut > 0 ? { name, version, registry: unlessPublic(url.slice(0, cut)) } : { name, version, address: resolved };
}

export function unlessPublic(registry: string): string | undefined {
  return PUBLIC.test(withoutSlash(registry)) ? undefined : withoutSlash(registry);
}

/** Splits `name@rest`, where the name may have a scope. */
export function splitAt(id: string): [name: string, rest: string] {
  const at = id.indexOf('@', 1);
  return at < 0 ? [id, ''] : [id.slice(0, at), id.slice(at + 1)];
}
