// What we know about one language's packages: the files that list them, and the registry that describes them.
import path from 'node:path';
import * as z from 'zod';

/** A version that is younger has not had time to be found malicious and withdrawn. */
export const LEAST_AGE_DAYS = 3;

export interface Ecosystem {
  /** By a glob for the file. One throws if it cannot make sense of the text. */
  readers: Record<string, (text: string, file: string) => Listing>;
  /** In the order in which its package manager asks them. None if the package may come from a place that cannot be asked. */
  registriesFor(wanted: Package, settings: RegistrySettings): Promise<Registry[]>;
  /** Oldest version first. Nothing if the registry has no such package. */
  releasesOf(
    name: string,
    get: Get,
    wanted: { versions: string[]; withHistory: boolean },
  ): Promise<Release[] | undefined>;
  satisfies(version: string, range: string): boolean;
}

/** What one file says. */
export interface Listing {
  packages: Package[];
  /** The package that the file itself defines. */
  name?: string | undefined;
  /** Globs for the folders of its workspace. Where an ecosystem has these, only a member can be depended on by its name. */
  members?: string[];
  /** The registries that it has any package looked for in, besides the public one. */
  registries?: string[];
  /** The packages whose install scripts it switches on. */
  mayRunScripts?: string[];
}

export interface Package {
  name: string;
  /** A lockfile gives a version, and a manifest a range. */
  version?: string | undefined;
  range?: string | undefined;
  isDirect?: boolean | undefined;
  /** Where the file names one other than the public one. */
  registry?: string | undefined;
  /** Where it comes from no registry: a git repository, an archive, or a folder outside the project. */
  address?: string | undefined;
  /** The name that it is installed under, if not its own. */
  alias?: string | undefined;
  hasInstallScript?: boolean | undefined;
}

export interface Release {
  version: string;
  /** In milliseconds. */
  published?: number | undefined;
  /** Absent where the registry does not say. */
  installScripts?: string[] | undefined;
  /** Why its authors advise against it. */
  deprecated?: string | undefined;
  /** What it depends on, where the registry says. */
  needs?: Package[];
}

export interface Registry {
  url: string;
  authorization?: string | undefined;
}

export interface RegistrySettings {
  env: NodeJS.ProcessEnv;
  /** The base's file of this name that is nearest to the package, or the user's if the name is absolute or starts with `~`. */
  read(file: string): Promise<string>;
  /** Those of the base's listings. */
  listed: string[];
}

/** Reads a path of the registry. Nothing if it is not there. */
export type Get = (path: string, accept?: string) => Promise<string | undefined>;

export const table = <Value extends z.ZodType>(value: Value): z.ZodPrefault<z.ZodRecord<z.ZodString, Value>> =>
  z.record(z.string(), value).prefault({} as never);

export const timestamp: z.ZodType<number | undefined> = z
  .string()
  .transform((text) => Date.parse(text) || undefined)
  .optional()
  .catch(undefined);

export function withoutSlash(url: string): string {
  return url.replace(/\/+$/, '');
}

/** A package at a path from `file`. A folder of the repository is its own code, and so no dependency. */
export function atPath(file: string, target: string, listed: Package): Package[] {
  const place = path.posix.join(path.posix.dirname(file), target);
  const isOwn = !/^[/~]/.test(target) && !/^\.\.(?:\/|$)|\.(?:tgz|tar|gz|zip|whl|gem)$/.test(place);
  return isOwn ? [] : [{ ...listed, address: /^[/~]/.test(target) ? target : place }];
}
