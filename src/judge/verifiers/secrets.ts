import path from 'node:path';
import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { creator as preset } from '@secretlint/secretlint-rule-preset-recommend';
import { escapeRegExp, uniqBy } from 'es-toolkit';
import ignore from 'ignore';
import type { Rules } from '../../config/rules.ts';
import type { ChangedFile, FileVersion } from '../../git/change.ts';
import { knownSecrets, rememberSecret } from '../../support/mask.ts';
import { privateKeysIn } from './private-keys.ts';

const DIRECTIVE = /secretlint-disable/g;
/** The password of a test database on this machine opens nothing. */
const LOCAL_SERVICE = /^[\w+]+:\/\/[^@\s]*@(?:localhost|127\.0\.0\.1)(?![\w.-])/;
const AWS_RULE = { id: '@secretlint/secretlint-rule-aws', options: { enableIDScanRule: true } };

const KEY_RULE = '@secretlint/secretlint-rule-privatekey';
const KEY_MESSAGES = { PrivateKey: { en: () => 'found a private key' } };

type Config = Parameters<typeof lintSource>[0]['options']['config'];
type Rule = (typeof preset.rules)[number];

// The profiler is always on: it keeps every mark, takes quadratic time over many files, and throws on odd file names.
secretLintProfiler.mark = () => {};

export interface Secret {
  file: string;
  line: number;
  kind: string;
  value: string;
}

/** A change is scanned once, however many steps ask. */
const scans = new WeakMap<ChangedFile[], Promise<Secret[]>>();

/** The secrets that the change adds. */
export function findSecrets(change: ChangedFile[], rules: Rules['secrets']): Promise<Secret[]> {
  const found = scans.get(change) ?? scan(change, rules);
  scans.set(change, found);
  return found;
}

/** Has them masked from now on, in all that we print, save or post. */
export async function hideSecrets(change: ChangedFile[], rules: Rules['secrets']): Promise<Secret[]> {
  const secrets = await findSecrets(change, rules);
  // In a diff, a sign stands before each line of a key.
  for (const { value } of secrets)
    for (const part of [value, ...(value.match(/[\w+/-]{40,}/g) ?? [])]) rememberSecret(part);
  return secrets;
}

async function scan(change: ChangedFile[], rules: Rules['secrets']): Promise<Secret[]> {
  const ignored = ignore().add(rules.ignoreFile);
  // The project's own entry for a rule comes first, and so wins.
  const overrides = uniqBy([...rules.overrides, AWS_RULE], ({ id }) => id);
  const config: Config = { rules: [{ id: preset.meta.id, rule: preset, rules: overrides }, keyRule(overrides)] };
  const secrets: Secret[] = [];
  const oldTexts = change.flatMap(({ before }) => readingsOf(before));
  const readings = change.flatMap((file) =>
    ignored.ignores(file.path) ? [] : readingsOf(file.after).map((text) => ({ file, text })),
  );
  for (const { file, text } of readings) {
    const content = withoutNewDirectives(text, file.before?.text ?? '');
    const source = { filePath: file.path, ext: path.extname(file.path), content, contentType: 'text' as const };
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    const textIn = (range: readonly [number, number]): string => content.slice(...range).replace(/["'`,;)]+$/, '');
    const found = [
      ...messages.map(({ range, messageId }) => ({ at: range[0], kind: messageId, secret: textIn(range) })),
      // A key from our own environment or a copied .env file may have any shape.
      ...knownSecrets().map((secret) => ({
        at: content.indexOf(secret),
        kind: 'a value from the environment or a copied file',
        secret,
      })),
    ];
    for (const { at, kind, secret } of uniqBy(found, (match) => match.at)) {
      if (at < 0 || LOCAL_SERVICE.test(secret) || oldTexts.some((old) => old.includes(secret))) continue;
      secrets.push({ file: file.path, line: content.slice(0, at).split('\n').length, kind, value: secret });
    }
  }
  return uniqBy(secrets, ({ file, line, value }) => `${file}:${line}:${value}`);
}

/** Without its NULs, ASCII reads the same in every encoding, also in one that no mark announces. */
function readingsOf(version: FileVersion | undefined): string[] {
  if (!version) return [];
  return version.bytes.includes(0) ? [version.text, version.bytes.toString().replaceAll('\0', '')] : [version.text];
}

/** As a rule of secretlint, so that what the project says of private keys, in its config or a comment, holds for ours. */
function keyRule(overrides: Rules['secrets']['overrides']): Config['rules'][number] {
  const { disabled, allowMessageIds, options } = overrides.find(({ id }) => id === KEY_RULE) ?? {};
  const allows = Array.isArray(options?.allows) ? options.allows.map(String).map(asPattern) : [];
  return {
    id: 'private-keys',
    disabled,
    allowMessageIds,
    rule: {
      messages: KEY_MESSAGES,
      meta: { id: 'private-keys', type: 'scanner', recommended: true, supportedContentTypes: ['text'] },
      create: (context: Parameters<Rule['create']>[0]) => ({
        file({ content }: { content: string }) {
          const message = context.createTranslator(KEY_MESSAGES)('PrivateKey');
          for (const range of privateKeysIn(content))
            if (!allows.some((allowed) => allowed.test(content.slice(...range)))) context.report({ message, range });
        },
      }),
    },
  };
}

/** secretlint takes a text, or a regular expression between slashes. */
function asPattern(allowed: string): RegExp {
  const [, source = escapeRegExp(allowed), flags = ''] = /^\/(.+)\/([a-z]*)$/s.exec(allowed) ?? [];
  return new RegExp(source, flags.replace(/[gy]/g, ''));
}

/** An agent cannot switch the scan off with a comment of its own. The length is kept, so positions hold. */
function withoutNewDirectives(after: string, before: string): string {
  const directives = (text: string): string => text.match(/secretlint-(?:dis|en)able.*/g)?.join('\n') ?? '';
  return directives(after) === directives(before) ? after : after.replace(DIRECTIVE, 'secretlint_disable');
}
