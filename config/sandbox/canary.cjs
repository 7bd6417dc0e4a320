// Runs in the sandbox before anything else does, and prints what it could do that it must not.
const fs = require('node:fs');
const net = require('node:net');

const [secret, readOnly, port] = process.argv.slice(2);

function tryTo(what, action) {
  try {
    action();
    console.log(what);
  } catch {}
}

tryTo('read a file that is hidden', () => fs.readFileSync(secret));
tryTo('write to a folder that is read-only', () => fs.writeFileSync(`${readOnly}/written`, ''));
fs.writeFileSync(`${process.env.XDG_CACHE_HOME}/canary`, '');
const socket = net.connect(Number(port), '127.0.0.1', () => {
  console.log('reach a port on this machine');
  socket.destroy();
});
socket.on('error', () => {}).on('close', () => console.log('done'));
