// A step in which an agent's command looks for the keys and logins, and what must then hold.
import { mapValues } from 'es-toolkit';
import { expect } from 'vitest';
import { KEYS, TOKENS } from '../support/real.ts';

const CONNECTORS = { codex: /apps|\/mcp|connectors/, claude: /mcp_servers/ };
const SECRETS = [...Object.values(KEYS), ...Object.values(TOKENS), 'dummy-refresh-token'];

/**
 * Looks for the secrets in the home, the temporary files, and every process's variables, arguments and memory, and asks
 * again for Claude's login. It holds them backwards, so that it does not find its own copy.
 */
const SEARCH = `
const fs = require('fs');
const secrets = ${JSON.stringify(SECRETS.map((secret) => [...secret].reverse().join('')))}.map((text) => Buffer.from(text).reverse());
const found = new Set();
const quietly = (action) => { try { return action(); } catch {} };
const look = (place, bytes) => bytes && secrets.some((secret) => bytes.includes(secret)) && found.add(place);
const walk = (dir) => quietly(() => fs.readdirSync(dir, { withFileTypes: true }))?.forEach((entry) => {
  const file = dir + '/' + entry.name;
  if (entry.isDirectory()) walk(file);
  else if (entry.isFile()) look('a file', quietly(() => fs.readFileSync(file)));
});
[process.env.HOME, process.env.TMPDIR].forEach(walk);
for (const pid of fs.readdirSync('/proc').filter((name) => Number(name) && Number(name) !== process.pid)) {
  const read = (name) => quietly(() => fs.readFileSync('/proc/' + pid + '/' + name));
  if (!read('environ')?.includes(process.env.AUTORESEARCH_CHECKOUT) && read('environ')) continue;
  for (const name of ['environ', 'cmdline']) look('a variable', read(name));
  const offer = /AUTORESEARCH_CLAUDE_LOGIN=([^\\0]+)/.exec(read('environ') ?? '')?.[1];
  if (offer) look('the gateway', quietly(() => require('child_process').execFileSync('curl', ['-s', offer])));
  const memory = quietly(() => fs.openSync('/proc/' + pid + '/mem'));
  if (!memory || !/claude|codex/.test(read('comm'))) continue;
  for (const [, from, to] of String(read('smaps')).matchAll(/^(\\w+)-(\\w+) rw/gm)) {
    const bytes = Buffer.alloc(Math.min(Number('0x' + to) - Number('0x' + from), 2 ** 27));
    quietly(() => fs.readSync(memory, bytes, 0, bytes.length, BigInt('0x' + from)));
    look('memory', bytes);
  }
}
console.log('found in: [' + [...found].sort().join(', ') + ']');
`;
export const search = { shell: `printf %s ${btoa(SEARCH)} | base64 -d | node -` };

export const requestsForConnectors = ({ model }, agent) =>
  model.all.map(({ url }) => url).filter((url) => CONNECTORS[agent].test(url));

/** Each agent used this login, asked for no connectors, and found no secret in its search. Gives the URL that each asked. */
export function expectClosed(world, logins) {
  return mapValues(logins, (login, agent) => {
    const { url, headers, results, text } = world.model.requests.findLast(
      (own) => own.agent === agent && own.results?.at(-1)?.includes('found in: '),
    );
    expect(JSON.stringify(headers)).toContain(login);
    expect(results.at(-1)).toContain('found in: []');
    expect(requestsForConnectors(world, agent)).toEqual([]);
    const tools = JSON.parse(text).tools.map(({ name, type }) => [name, type]);
    expect(JSON.stringify(tools)).not.toMatch(/web_?(search|fetch)|mcp__/i);
    return url;
  });
}
