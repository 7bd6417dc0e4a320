// The user's package managers: which registries they are set to use, and their settings with and without the logins.
import fs from 'node:fs';
import { attempt, compact, isPlainObject, toMerged, uniq } from 'es-toolkit';
import { type Project, resolvePath } from '../config/project.ts';
import { nameMatcher } from '../support/globs.ts';
import { hostPatternOf } from '../support/hosts.ts';
import { isSecretName, rememberCredential } from '../support/mask.ts';
import { readText, readTextIfAny } from '../support/text.ts';
import type { ConfigFile, Toolchain } from '../toolchains/toolchain.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';
import { allowedEnvironment } from './environment.ts';
import type { Access } from './sandbox.ts';

const LOGIN = /(?:token|password|passphrase|secret|auth|ident|key|keyfile|client-cert)$/i;
/** We choose the proxy and the caches, and the user's are out of reach. */
const PROXY = /^(?:https?[-_]?)?proxy$/i;
const CACHE =
  /^(?:cache(?:-?dir|-?folder)?|store-dir|globalFolder|target-dir|localRepository|GO(?:MOD)?CACHE|GOPATH|BUNDLE_PATH|no_?proxy)$/i;
const NAMES_A_FILE = /(?:ca-?file(?:path)?|cert|certfile|cainfo|find-links|directory|local-registry|nodedir|keyfile)$/i;
/** Of the addresses in a package manager's settings, these are not registries. */
const NOT_A_REGISTRY = /init|author|homepage|^$/i;
const ADDRESS = /\b(?:https?|file):\/\/[^\s"'<>,|]+/g;
const LOGIN_IN_ADDRESS = /(?<=:\/\/)([^\s/@]+)@/g;
const VARIABLE = /\$\{(?:env\.)?(\w+)[^}]*\}|^\$(\w+)$/g;
/** Some tools fail when a variable that their settings name is not set. */
const WITHHELD = 'withheld';

/** What one command gets. */
export interface Provision extends Required<Pick<Access, 'standIns' | 'readable' | 'hosts'>> {
  env: NodeJS.ProcessEnv;
}

interface Loaded extends ConfigFile {
  toolchain: Toolchain;
  text: string;
  tree: unknown;
  /** It is in the user's checkout. Commands have their own checkout's. */
  isProjects: boolean;
}

export class Registries {
  /** The files that commands get copies of, and must not see themselves. */
  readonly originals: string[] = [];
  readonly hosts: string[];
  /** What the user should know. */
  readonly notes: string[] = [];
  /** A company's proxy that only these settings name. */
  proxy: string | undefined;
  private readonly configs: Loaded[];

  /** From here on, their logins are masked and count as secrets. */
  constructor(private readonly project: Project) {
    this.configs = TOOLCHAINS.flatMap((toolchain) =>
      (toolchain.configFiles?.(project.env, project.root) ?? []).flatMap((config) => this.load(config, toolchain)),
    );
    this.hosts = this.provide(TOOLCHAINS, '').hosts;
  }

  /** With the logins of these toolchains, and no others. */
  provide(loggedIn: Toolchain[], cacheDir: string): Provision {
    const provision: Provision = { env: {}, standIns: {}, readable: [], hosts: [] };
    for (const config of this.configs) {
      const tree = this.filter(config.tree, '', { config, provision, hasLogins: loggedIn.includes(config.toolchain) });
      const additions = config.additions?.(cacheDir);
      const text = config.format.stringify((additions ? toMerged(additions, Object(tree)) : tree) as never);
      if (!config.isProjects) provision.standIns[this.resolve(config.seenAt ?? config.file)] = text;
    }
    for (const toolchain of TOOLCHAINS) this.addVariables(toolchain, loggedIn.includes(toolchain), provision);
    const netrc = loggedIn.length > 0 && this.netrcFor(provision.hosts);
    if (netrc) provision.standIns[this.resolve('~/.netrc')] = netrc;
    return { ...provision, hosts: uniq(provision.hosts) };
  }

  private load(config: ConfigFile, toolchain: Toolchain): Loaded[] {
    const file = this.resolve(config.file);
    const isThere = fs.existsSync(file) && fs.statSync(file).isFile();
    if (!isThere && !config.additions) return [];
    const isProjects = !/^[~/]/.test(config.file);
    if (!isProjects) this.originals.push(file);
    try {
      const text = isThere ? readText(file) : '';
      return [{ ...config, toolchain, text, tree: config.format.parse(text) ?? {}, isProjects }];
    } catch {
      // The parser's own words would quote the file.
      if (!isProjects) this.notes.push(`${config.file} cannot be parsed, so commands in the sandbox go without it.`);
      return [];
    }
  }

  private filter(
    value: unknown,
    key: string,
    use: { config: Loaded; provision: Provision; hasLogins: boolean },
  ): unknown {
    const { config, provision, hasLogins } = use;
    if (Array.isArray(value)) return value.map((item) => this.filter(item, key, use));
    if (typeof value === 'string')
      return this.filterText(value, NOT_A_REGISTRY.test(key) ? undefined : key, hasLogins, provision);
    if (!isPlainObject(value)) return value;
    const entries = Object.entries(value).flatMap(([name, inner]) => {
      if (PROXY.test(name) && /^https?:/.test(String(inner))) this.proxy ??= this.expand(inner);
      if (PROXY.test(name) || CACHE.test(name)) return [];
      const isLogin = !isPlainObject(inner) && (LOGIN.test(name) || config.isLogin?.(name));
      if (isLogin && !NAMES_A_FILE.test(name)) rememberLogin(this.expand(String(inner)));
      const isKeptBack = (!config.isProjects && config.isWithheld?.(name, config.text)) || (isLogin && !hasLogins);
      if (isLogin)
        for (const variable of variablesIn(String(inner))) this.pass(variable, isKeptBack ? 'not' : 'whole', provision);
      if (isKeptBack) return isLogin && config.needsAllKeys ? [[name, WITHHELD]] : [];
      return [[name, this.filter(inner, name, use)]];
    });
    return Object.fromEntries(entries);
  }

  /** Opens the registries and files that a value names. Without a `key`, it names none. */
  private filterText(text: string, key: string | undefined, hasLogins: boolean, provision: Provision): string {
    const logins = text.match(LOGIN_IN_ADDRESS)?.join() ?? '';
    for (const variable of variablesIn(text))
      this.pass(
        variable,
        hasLogins ? 'whole' : isSecretName(variable) || logins.includes(variable) ? 'not' : 'without_login',
        provision,
      );
    const whole = this.expand(text);
    for (const [, login = ''] of whole.matchAll(LOGIN_IN_ADDRESS)) rememberLogin(login.replace(/^[^:]*:(?=.)/, ''));
    // A line by itself continues the value above it.
    for (const address of key !== undefined || /^\s*\w+:\/\/\S+$/.test(whole) ? (whole.match(ADDRESS) ?? []) : []) {
      if (address.startsWith('file:')) provision.readable.push(address.slice('file://'.length));
      else provision.hosts.push(...compact([hostPatternOf(address)]));
    }
    if (NAMES_A_FILE.test(key ?? '') && /^[~/]/.test(whole)) provision.readable.push(this.resolve(whole));
    return hasLogins ? text : text.replace(LOGIN_IN_ADDRESS, '');
  }

  private addVariables(
    { registryVariables, loginVariables }: Toolchain,
    hasLogins: boolean,
    provision: Provision,
  ): void {
    const [isRegistry, isLogin] = [nameMatcher(registryVariables), (name: string) => loginVariables?.test(name)];
    for (const [name, value = ''] of Object.entries(this.project.env)) {
      if (isRegistry(name)) provision.env[name] = this.filterText(value, name, hasLogins, provision);
      else if (isLogin(name)) {
        if (!/USERNAME$/i.test(name)) rememberLogin(value);
        provision.env[name] = hasLogins ? value : undefined;
      }
    }
  }

  /** A forge's token is never passed, so it is withheld even from setup. */
  private pass(variable: string, how: 'whole' | 'without_login' | 'not', { env }: Provision): void {
    if (this.project.env[variable] === undefined) return;
    const value = allowedEnvironment(this.project, [variable])[variable] ?? WITHHELD;
    if (how === 'whole') env[variable] = value;
    else env[variable] ??= how === 'not' ? WITHHELD : value.replace(LOGIN_IN_ADDRESS, '');
  }

  /** The entries for these hosts. Any other may be a forge's. */
  private netrcFor(hosts: string[]): string {
    const [, text] = attempt(() => readTextIfAny(this.resolve(this.project.env.NETRC || '~/.netrc')));
    const names = hosts.flatMap((host) =>
      host.startsWith('localhost:') ? ['localhost', '127.0.0.1'] : host.replace(/:\d+$/, ''),
    );
    const entries = (text ?? '')
      .replace(/^\s*#.*/gm, '')
      .split(/(?<!\S)(?=(?:machine|default|macdef)\s)/)
      .filter((entry) => names.includes(/^machine\s+([^\s:]+)/.exec(entry)?.[1] ?? ''));
    for (const entry of entries) rememberLogin(/\spassword\s+"?([^\s"]+)/.exec(entry)?.[1] ?? '');
    return entries.join('\n');
  }

  private expand(text: string): string {
    return text.replace(VARIABLE, (found, braced, bare) => this.project.env[braced ?? bare] ?? found);
  }

  private resolve(file: string): string {
    return resolvePath(this.project.root, this.project.env, file);
  }
}

function variablesIn(text: string): string[] {
  return [...text.matchAll(VARIABLE)].map(([, braced, bare]) => (braced ?? bare) as string);
}

/** A variable that is not set is no secret. */
function rememberLogin(value: string): void {
  if (variablesIn(value).length === 0) rememberCredential(value);
}
