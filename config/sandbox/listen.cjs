// Runs inside a command's own network, before the command. It opens the ports that lead out, hands them to
// autoresearch, and ends. So nothing of ours stays in the sandbox, and no byte is copied twice.
const { once } = require('node:events');
const net = require('node:net');

async function handOver([host, port], index) {
  const server = net.createServer({ pauseOnConnect: true }).listen({ host, port });
  try {
    await once(server, 'listening');
  } catch (error) {
    // Not every machine has IPv6.
    if (host === '::1') return;
    throw error;
  }
  await new Promise((resolve) => process.send(index, server, resolve));
  server.close();
}

Promise.all(JSON.parse(process.argv[2]).map(handOver)).then(() => process.exit());
