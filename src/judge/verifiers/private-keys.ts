// Private keys by their structure. secretlint's own rule knows them by their length, and so misses the short ones.

type Range = [start: number, end: number];

/** How a key starts in DER, as hex: PKCS #8, SEC 1 for curves, PKCS #1 for RSA, and encrypted PKCS #8. */
const DER =
  /^30(?<length>[2-7].|81..|82....)(?:02010[01]30..06|02010104(?:1c|20|30|42)|0201000282|020100028181|30(?:..|81..)06092a864886f70d01050d)/;

/** What stands between the lines of a key in a file, a string, a list of strings or a comment. */
const BREAK = String.raw`(?:\\+[rn]|["'\`][\s+,.]{1,200}["'\`]|\s|(?<=\n[ \t]{0,40})(?:#|\*|// )){1,200}`;
const BASE64 = '[A-Za-z0-9+/_-]';
const WORD_START = String.raw`(?<![A-Za-z0-9+](?<!\\[rn]))`;
const LINES = new RegExp(`${BASE64}+(?:${BREAK}${BASE64}+){0,200}`, 'y');
const BASE64_START = new RegExp(`${WORD_START}(?:M[CDEFGHI]|b3BlbnNzaC1rZXktdjE|LS0tLS1CRUdJTi)(?=${BASE64}{20})`, 'g');
const HEX = /(?<![\da-f])30(?:[\s:]{0,12}[\da-f]{2}){47,}/gi;
const ARMOR = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----/g;

const OTHER_FORMS: RegExp[] = [
  // Under a passphrase in the old way, and PGP's, which have headers before their data.
  /-----BEGIN (?:[A-Z]+ PRIVATE KEY-----[\s\S]{1,40}Proc-Type|PGP PRIVATE KEY BLOCK-----)[\s\S]{0,400}?[A-Za-z0-9+/]{60}[^-]*/g,
  /PuTTY-User-Key-File-\d[\s\S]{0,3000}?Private-Lines: \d+(?:\s|\\[rn])+[A-Za-z0-9+/]{40,}/g,
  /AGE-SECRET-KEY-1[A-Z0-9]{58}/g,
];
/** A JSON Web Key is private if it has `d`. */
const JWK_SECRET = /(?<![\w-])\\?["']?d\\?["']?\s*[:=]\s*\\?["']?[\w-]{43,}/g;
const JWK_CONTEXT = 3000;

export function privateKeysIn(text: string): Range[] {
  return [
    ...[...text.matchAll(BASE64_START)].flatMap(({ index }) => base64KeyAt(text, index)),
    ...[...text.matchAll(HEX)].filter(([hex]) => derSizeOf(Buffer.from(hex.replace(/[\s:]/g, ''), 'hex'))).map(rangeOf),
    ...OTHER_FORMS.flatMap((form) => [...text.matchAll(form)].map(rangeOf)),
    ...[...text.matchAll(JWK_SECRET)]
      .filter(({ index }) => /\bkty\b/.test(text.slice(Math.max(0, index - JWK_CONTEXT), index + JWK_CONTEXT)))
      .map(rangeOf),
    ...(derSizeOf(Buffer.from(text, 'latin1')) ? [[0, text.length] satisfies Range] : []),
  ];
}

function rangeOf({ index, 0: text }: RegExpExecArray): Range {
  return [index, index + text.length];
}

/** A manual's `MIIEvQIBADANBg…` is no key: all of it must be there. */
function base64KeyAt(text: string, start: number): Range[] {
  LINES.lastIndex = start;
  const [written = ''] = (LINES.exec(text)?.[0] ?? '').split('-----');
  const bytes = Buffer.from(written.replace(new RegExp(BREAK, 'g'), ''), 'base64');
  const decoded = bytes.toString('latin1');
  const size = derSizeOf(bytes);
  const isKey = size || (decoded.startsWith('openssh-key-v1') && bytes.length > 200);
  // A whole PEM file in base64 again, as Kubernetes has it.
  if (!isKey && !(decoded.startsWith('-----BEGIN') && privateKeysIn(decoded).length > 0)) return [];
  // The last line ends the key, and what follows it may be any word.
  const [lines = written] = size
    ? (new RegExp(`^(?:(?:${BREAK})?${BASE64}){${Math.ceil((size * 4) / 3)}}`).exec(written) ?? [])
    : [];
  const lead = text.slice(Math.max(0, start - 100), start);
  const armor = [...lead.matchAll(ARMOR)].at(-1);
  return [[armor ? start - lead.length + armor.index : start, start + lines.length]];
}

/** Nothing unless the bytes start with a whole key. */
function derSizeOf(bytes: Buffer): number | undefined {
  const length = DER.exec(bytes.subarray(0, 32).toString('hex'))?.groups?.length;
  if (!length) return undefined;
  const size = 1 + length.length / 2 + Number.parseInt(length.length > 2 ? length.slice(2) : length, 16);
  return bytes.length >= size ? size : undefined;
}
