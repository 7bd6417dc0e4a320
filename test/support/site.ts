// A page and its server, for the project that whole runs work on.

export const page = (html) => ({
  'index.html': `<!doctype html><meta name=viewport content="width=device-width"><title>calc</title><h1>calc</h1>${html}\n`,
});

export const SITE = {
  ...page(''),
  'server.js': `const fs = require('node:fs');
require('node:http').createServer(({ url }, response) => {
  const file = url.slice(1) || 'index.html';
  if (!fs.existsSync(file)) return response.writeHead(404).end('Not found');
  response.setHeader('content-type', 'text/html');
  response.end(fs.readFileSync(file));
}).listen(8123);\n`,
};

export const PREVIEW = { preview: { start: 'node server.js', url: 'http://localhost:8123' } };
