// An npm registry on loopback, which also answers any path that a test gives it.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import { mapValues, memoize } from 'es-toolkit';
import { whenDone } from './lifetime.ts';
import { scratchDir, writeFiles } from './world.ts';

export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString();

/** `packages` is `{ name: { version: { published, ...manifest } } }`. `pages` gives other paths a text or a status. */
export async function startRegistry(packages, pages = {}) {
  const asked = [];
  const server = http.createServer((request, response) => {
    asked.push(request);
    const path = decodeURIComponent(request.url);
    const [, name, version] = /^\/(.+?)(?:\/-\/.*-([\d.]+)\.tgz)?$/.exec(path) ?? [];
    const page = pages[path] ?? (packages[name] ? (version ? archiveOf([name, version]) : packumentOf(name)) : 404);
    if (typeof page === 'number') response.writeHead(page).end();
    else response.end(typeof page === 'string' || Buffer.isBuffer(page) ? page : JSON.stringify(page));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  whenDone(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const addressOf = (name, version) => `${url}/${name}/-/${name.split('/').at(-1)}-${version}.tgz`;

  function packumentOf(name) {
    const versions = mapValues(packages[name], (own, version) => ({
      name,
      version,
      ...own,
      dist: { tarball: addressOf(name, version) },
    }));
    const time = mapValues(packages[name], ({ published = daysAgo(800) }) => published);
    return { name, 'dist-tags': { latest: Object.keys(versions).at(-1) }, versions, time };
  }

  const archiveOf = memoize(
    ([name, version]) => {
      const dir = scratchDir();
      writeFiles(dir, { 'package/package.json': JSON.stringify({ name, version, ...packages[name][version] }) });
      return execFileSync('tar', ['cz', 'package'], { cwd: dir });
    },
    { getCacheKey: String },
  );

  return { url, asked, addressOf };
}
