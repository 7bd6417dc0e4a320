import { randomUUID, verify } from 'node:crypto';
import { failure, notFound, ok } from './replies.ts';

const THE_APP = 'the App itself';
/** The older `permission` field knows fewer words than `role_name`. */
const COARSE = { maintain: 'write', triage: 'read' };

/** Different on each server, because @octokit/auth-app shares a pending token across the process by this id. */
const installationId = (github) => Number(new URL(github.url).port);

export const isBot = (login) => login.endsWith('[bot]');
export const roleOf = (github, login) => github.permissions[login] ?? 'read';

export function mayWrite(github, login) {
  return ['admin', 'maintain', 'write'].includes(github.permissions[login] ?? (isBot(login) ? 'write' : 'read'));
}

export function authenticate(github, authorization = '') {
  const [scheme, value = ''] = authorization.split(' ');
  const token = /^basic$/i.test(scheme) ? Buffer.from(value, 'base64').toString().split(':')[1] : value;
  return github.tokens[token] ?? (isSignedByApp(github.app, value) ? THE_APP : undefined);
}

function isSignedByApp(app, jwt) {
  const [header, claims, signature] = jwt.split('.');
  if (!app || !signature) return false;
  const isGenuine = verify(
    'sha256',
    Buffer.from(`${header}.${claims}`),
    app.publicKey,
    Buffer.from(signature, 'base64url'),
  );
  return isGenuine && String(JSON.parse(Buffer.from(claims, 'base64url')).iss) === String(app.id);
}

export const accountRoutes = {
  'users/get-authenticated': (_github, { login }) =>
    isBot(login)
      ? failure(403, 'Resource not accessible by integration')
      : ok({ login, two_factor_authentication: true }),

  'users/get-by-username': (_github, { params: { username } }) =>
    ok({ login: username, id: username === 'github-actions[bot]' ? 41_898_282 : 7, two_factor_authentication: true }),

  'repos/get-collaborator-permission-level': (github, { login, params }) => {
    if (github.fork && !mayWrite(github, login))
      return failure(403, 'Must have push access to view collaborator permission.');
    const role = roleOf(github, params.username);
    return ok({ permission: COARSE[role] ?? role, role_name: role });
  },

  'apps/get-repo-installation': (github, { login }) =>
    login === THE_APP ? ok({ id: installationId(github), app_slug: github.app.slug }) : notFound,

  'apps/create-installation-access-token': (github, { login, params }) => {
    if (login !== THE_APP || params.installation_id !== String(installationId(github))) return notFound;
    const { slug, tokenSeconds = 3600 } = github.app;
    const token = `ghs_${randomUUID()}`;
    github.tokens[token] = `${slug}[bot]`;
    setTimeout(() => delete github.tokens[token], tokenSeconds * 1000).unref();
    return ok({ token, expires_at: new Date(Date.now() + tokenSeconds * 1000).toISOString() }, 201);
  },
};
