import { escapeRegExp } from 'es-toolkit';

const SHAPES: RegExp[] = [
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|gsk_)[\w-]{30,}/,
  /\bsk-(?:ant-|proj-|svcacct-)[\w-]{20,}|\bsk-[A-Za-z0-9]{32,}/,
  /\bxox[abposr]-[\w-]{10,}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]{0,10000}(?:-----END [A-Z ]*PRIVATE KEY-----)?/,
];
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}:)([^\s/@]{1,500})@/g;
/** What code and manuals put where a password goes. */
const PLACEHOLDERS: RegExp[] = [
  /^(?:[$#]?\{.*\}|[$\\]\(.*\)|<.*>)$/,
  /^(?:\$[A-Z_]+|\$\d|%[A-Z_]+%|%(?:\(\w+\))?[sv])$/,
  /^(["'`])[+.].+[+.]\1$/,
];
const SECRET_NAME = /TOKEN(?!S)|SECRET|PASSW|CREDENTIAL|(?:^|[_-])KEY$|APIKEY/i;
const NAMES_A_PLACE = /_(?:UR[LI]|ENDPOINT|DIR|FILE|PATH)$/i;
/** Shorter values, such as `true` or `test`, would blank ordinary words. */
const SHORTEST_SECRET = 8;

const known = new Set<string>();
const fromVariables = new Set<string>();
let pattern: RegExp = compile();

function compile(): RegExp {
  const values = [...known].sort((a, b) => b.length - a.length).map(escapeRegExp);
  return new RegExp([...values, ...SHAPES.map((shape) => shape.source)].join('|'), 'g');
}

/** From now on `mask` hides this value wherever it appears. */
export function rememberSecret(value: string): void {
  if (value.length < SHORTEST_SECRET || known.has(value)) return;
  known.add(value);
  pattern = compile();
}

export function rememberSecretsIn(variables: Record<string, string | undefined>): void {
  for (const [name, value] of Object.entries(variables)) {
    if (value && SECRET_NAME.test(name)) (isSecretName(name) ? rememberCredential : rememberSecret)(value);
  }
}

/** It is masked, and a change that holds it is refused. */
export function rememberCredential(value: string): void {
  rememberSecret(value);
  fromVariables.add(value);
}

export function isSecretName(variable: string): boolean {
  return SECRET_NAME.test(variable) && !NAMES_A_PLACE.test(variable);
}

/** For a file of which every line is confidential. */
export function rememberSecretLines(text: string): void {
  for (const part of text.split('\n').flatMap((line) => [line.trim(), ...(line.match(/[\w+/-]{16,}/g) ?? [])])) {
    // A name such as DATABASE_PASSWORD is one that code must be free to use.
    if (part.length < 2 * SHORTEST_SECRET || /^(?:[A-Z_]+|[a-z_]+|[A-Za-z]+)$|^\W*$/.test(part)) continue;
    known.add(part);
    fromVariables.add(part);
  }
  pattern = compile();
}

/** The values of secret variables and files that are too long to turn up by chance. */
export function knownSecrets(): string[] {
  return [...fromVariables].filter((value) => value.length >= 2 * SHORTEST_SECRET);
}

export function mask(text: string): string {
  return text
    .replace(pattern, '***')
    .replace(URL_PASSWORD, (found, start, password) => (isPlaceholder(start, password) ? found : `${start}***@`));
}

/** A real password may start with a dollar sign, so `$word` is a variable only beside another. */
function isPlaceholder(start: string, password: string): boolean {
  return PLACEHOLDERS.some((shape) => shape.test(password)) || (start.includes('$') && /^\$\w+$/.test(password));
}
