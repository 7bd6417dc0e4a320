// node cloud-login.cjs aws|google <a file of the agent's download, which has the cloud's library>
// Prints that cloud's credentials. It is a process of its own, since the clouds' libraries read the process's variables.
const [cloud, downloaded] = process.argv.slice(2);
const load = require('node:module').createRequire(downloaded);

async function credentials() {
  if (cloud === 'aws') return JSON.stringify(await load('@aws-sdk/credential-provider-node').defaultProvider()());
  const { GoogleAuth } = load('google-auth-library');
  return (await new GoogleAuth({ scopes: 'https://www.googleapis.com/auth/cloud-platform' }).getAccessToken()) ?? '';
}

credentials().then(console.log, (error) => {
  console.error(error.message);
  process.exitCode = 1;
});
