// One command's way out: a proxy that lets it reach the allowed hosts, and ports that lead to single services.
import type { LookupAddress } from 'node:dns';
import dns from 'node:dns/promises';
import type { IncomingMessage } from 'node:http';
import net from 'node:net';
import os from 'node:os';
import { noop } from 'es-toolkit';
import { type PrepareRequestFunctionOpts, type PrepareRequestFunctionResult, Server } from 'proxy-chain';
import { endpointsIn, hostOf, matchesHost } from '../support/hosts.ts';
import { proxyFor } from '../support/proxy.ts';

/** A command could ask for hosts without end, and each is reported. */
const MOST_REFUSALS = 50;

export interface NetworkRules {
  /** By the user, or by us. One that is named in full may lie on this machine. */
  allowed: string[];
  /** Those that the base reached. */
  learned: string[];
  /** For the base's commands, which may reach any host that is not this machine. */
  learn?: ((host: string) => void) | undefined;
  /** With the company's proxy, if there is one. */
  env: NodeJS.ProcessEnv;
}

class Refused extends Error {}

export class Network implements Disposable {
  readonly refused = new Set<string>();
  /** Allowed hosts that have no address. A command sees only that its proxy hung up. */
  readonly unresolved = new Set<string>();
  /** The services that are reached without the proxy, as a database is. */
  readonly endpoints: { host: string; port: number }[];
  private readonly proxy: Server;
  private readonly servers: net.Server[] = [];
  private readonly sockets = new Set<net.Socket>();

  constructor(private readonly rules: NetworkRules) {
    this.endpoints = endpointsIn(rules.allowed);
    this.proxy = new AllowListProxy({ prepareRequestFunction: (request) => this.route(request) });
  }

  /** Answers as the proxy on a server that is listening. */
  serveProxy(server: net.Server): void {
    this.serve(server, (socket) => this.proxy.server.emit('connection', socket));
  }

  serveEndpoint(server: net.Server, { host, port }: Network['endpoints'][number]): void {
    this.serve(server, (inner) => {
      const outer = this.track(net.connect({ host, port, allowHalfOpen: true, noDelay: true }));
      inner.allowHalfOpen = true;
      inner.on('close', () => outer.destroySoon()).pipe(outer);
      outer.on('close', () => inner.destroySoon()).pipe(inner);
    });
  }

  [Symbol.dispose](): void {
    for (const server of this.servers) server.close();
    for (const socket of this.sockets) socket.destroy();
  }

  private serve(server: net.Server, onConnection: (socket: net.Socket) => unknown): void {
    this.servers.push(
      server.on('error', noop).on('connection', (socket) => onConnection(this.track(socket.setNoDelay()))),
    );
  }

  private track(socket: net.Socket): net.Socket {
    this.sockets.add(socket);
    return socket.on('error', noop).on('close', () => this.sockets.delete(socket));
  }

  private async route({ hostname, port, isHttp }: PrepareRequestFunctionOpts): Promise<PrepareRequestFunctionResult> {
    const { allowed, learned, learn, env } = this.rules;
    const host = hostOf(hostname) ?? '';
    const name = host !== 'localhost' && (port === 80 || port === 443) ? host : `${host}:${port}`;
    const matching = (patterns: string[]): string[] => patterns.filter((pattern) => matchesHost(pattern, host, port));
    const isNamed = matching(allowed).some((pattern) => !pattern.startsWith('*'));
    const isKnown = matching([...allowed, ...learned]).length > 0;
    const address = host.replace(/^\[|\]$/g, '');
    if (!isNamed && (!(isKnown || learn) || !host || isThisMachine(address))) throw this.refuse(name);

    const upstreamProxyUrl = host === 'localhost' ? undefined : proxyFor(env, host, port, isHttp);
    const found = upstreamProxyUrl ? [] : await dns.lookup(address, { all: true }).catch(() => []);
    if (!isNamed && found.some((one) => isThisMachine(one.address))) throw this.refuse(name);
    if (!isKnown) learn?.(`${host}:${port}`);
    if (upstreamProxyUrl) return { upstreamProxyUrl };
    if (found.length > 0) return { dnsLookup: lookupAmong(found) };
    this.unresolved.add(host);
    throw new Error(`${host} has no address.`);
  }

  private refuse(name: string): Refused {
    // A name is shown in prompts and pull requests, so one that is no host's is not repeated.
    const shown = /^[\w.:[\]-]{1,260}$/.test(name) ? name : 'an invalid host';
    if (this.refused.size < MOST_REFUSALS) this.refused.add(shown);
    return new Refused(describeRefusals([shown]));
  }
}

export function describeRefusals(hosts: string[]): string {
  return `The sandbox refused a connection to ${hosts.join(', ')}. A maintainer can allow it with the setting network.allow: [${hosts.map((host) => `"${host}"`).join(', ')}].`;
}

class AllowListProxy extends Server {
  /** Of a refused tunnel, most programs show only the status line, so that says why. */
  override failRequest({ socket }: IncomingMessage, error: Error): void {
    if (!(error instanceof Refused)) return void socket.destroy();
    const headers = `connection: close\r\ncontent-type: text/plain\r\ncontent-length: ${error.message.length + 1}`;
    socket.end(`HTTP/1.1 403 ${error.message}\r\n${headers}\r\n\r\n${error.message}\n`);
  }
}

/** The connection goes to the addresses that were checked, whatever the name says by then. */
function lookupAmong(found: LookupAddress[]): NonNullable<PrepareRequestFunctionResult['dnsLookup']> {
  const lookup: net.LookupFunction = (_, { all }, answer) =>
    all ? answer(null, found) : answer(null, found[0]?.address ?? '', found[0]?.family);
  return lookup as never;
}

/** Link-local addresses count, since a cloud hands out the machine's credentials at one. */
export function isThisMachine(host: string): boolean {
  if (!net.isIP(host)) return /(?:^|\.)localhost$|^metadata\.google\.internal$/.test(host);
  const own = new net.BlockList();
  for (const range of [
    '0.0.0.0/8',
    '127.0.0.0/8',
    '169.254.0.0/16',
    '100.100.100.200/32',
    '::/127',
    'fe80::/10',
    'fd00:ec2::/32',
  ]) {
    const [start = '', bits] = range.split('/');
    own.addSubnet(start, Number(bits), familyOf(start));
  }
  for (const { address } of Object.values(os.networkInterfaces()).flatMap((list) => list ?? []))
    own.addAddress(address, familyOf(address));
  return own.check(host, familyOf(host));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return net.isIPv6(address) ? 'ipv6' : 'ipv4';
}
