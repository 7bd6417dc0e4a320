// Patterns for hosts: `example.com`, `*.example.com`, and either with `:port`. This machine is `localhost:port`.
import net from 'node:net';

const DEFAULT_PORTS: Record<string, number> = { http: 80, https: 443 };

/** From a host or an address, however it is spelled. Nothing if it is neither, or is this machine without a port. */
export function hostPatternOf(text: string): string | undefined {
  const [, scheme = '', name = '', given, rest = ''] =
    /^(?:(?:[\w-]+\+)?(\w+):\/\/(?:[^/]*@)?)?(\[[^\]]+\]|[^\s/:@?#]+)(?::(\d+))?([/?#].*)?$/.exec(text) ?? [];
  // A range of addresses is no host with a path.
  if (!scheme && /^\/\d+$/.test(rest)) return undefined;
  const host = hostOf(name.replace(/^\./, '*.'));
  if (!host || !/^(?:\*\.)?[\w.:[\]-]+$/.test(host)) return undefined;
  const port = given ?? (host === 'localhost' ? DEFAULT_PORTS[scheme] : undefined);
  if (port === undefined) return host === 'localhost' ? undefined : host;
  return Number(port) > 0 && Number(port) < 65_536 ? `${host}:${Number(port)}` : undefined;
}

/** One spelling for each host. */
export function hostOf(name: string): string | undefined {
  if (!URL.canParse(`http://${name}`)) return undefined;
  const host = new URL(`http://${name}`).hostname.replace(/\.$/, '');
  return ['127.0.0.1', '0.0.0.0', '[::1]'].includes(host) ? 'localhost' : host;
}

export function matchesHost(pattern: string, host: string, port: number): boolean {
  const isMatch = (name: string): boolean =>
    pattern.startsWith('*.') ? name.endsWith(pattern.slice(1)) : name === pattern;
  return isMatch(host) || isMatch(`${host}:${port}`);
}

/** Those of the patterns that name one port of one host. */
export function endpointsIn(patterns: string[]): { host: string; port: number }[] {
  return patterns.flatMap((pattern) => {
    const [, host = '', port] = /^([\w.-]+):(\d+)$/.exec(pattern) ?? [];
    return port && !net.isIP(host) ? { host, port: Number(port) } : [];
  });
}
