// node cloud-login.cjs aws|google
// Prints that cloud's credentials. It is a process of its own, since the clouds' libraries read the process's variables.
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { GoogleAuth } from 'google-auth-library';
import { explain } from '../support/errors.ts';

async function credentialsOf(cloud: string | undefined): Promise<string> {
  if (cloud === 'aws') return JSON.stringify(await defaultProvider()());
  return (await new GoogleAuth({ scopes: 'https://www.googleapis.com/auth/cloud-platform' }).getAccessToken()) ?? '';
}

credentialsOf(process.argv[2]).then(console.log, (error) => {
  console.error(explain(error));
  process.exitCode = 1;
});
