import path from 'node:path';
import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { creator as preset } from '@secretlint/secretlint-rule-preset-recommend';
import { uniqBy } from 'es-toolkit';
import ignore from 'ignore';
import type { Rules } from '../config/rules.ts';
import { knownSecrets, rememberSecret } from '../support/mask.ts';
import type { ChangedFile } from './change.ts';

const DIRECTIVE = /secretlint-disable/g;
/** The password of a test database on this machine opens nothing. */
const LOCAL_SERVICE = /^[\w+]+:\/\/[^@\s]*@(?:localhost|127\.0\.0\.1)(?![\w.-])/;
const AWS_RULE = '@secretlint/secretlint-rule-aws';

// The profiler is always on: it keeps every mark, takes quadratic time over many files, and throws on odd file names.
secretLintProfiler.mark = () => {};

/** Secrets that the change adds. Each is masked from then on, and is never quoted. */
export async function findSecrets(change: ChangedFile[], rules: Rules['secrets']): Promise<string[]> {
  const ignored = ignore().add(rules.ignoreFile);
  const overrides = rules.overrides.some(({ id }) => id === AWS_RULE)
    ? rules.overrides
    : [...rules.overrides, { id: AWS_RULE, options: { enableIDScanRule: true } }];
  const config = { rules: [{ id: preset.meta.id, rule: preset, rules: overrides }] };
  const violations: string[] = [];
  for (const file of change) {
    if (!file.after || ignored.ignores(file.path)) continue;
    const content = withoutNewDirectives(file.after.text, file.before?.text ?? '');
    const source = { filePath: file.path, ext: path.extname(file.path), content, contentType: 'text' as const };
    const { messages } = await lintSource({ source, options: { config, noPhysicFilePath: true } });
    const found = [
      ...messages.map(({ range, messageId }) => ({
        at: range[0],
        kind: messageId,
        secret: content.slice(...range).replace(/["'`,;)]+$/, ''),
      })),
      // A key from our own environment or a copied .env file may have any shape.
      ...knownSecrets().map((secret) => ({
        at: content.indexOf(secret),
        kind: 'a value from the environment',
        secret,
      })),
    ];
    for (const { at, kind, secret } of uniqBy(found, (own) => own.at)) {
      if (at < 0 || LOCAL_SERVICE.test(secret) || change.some(({ before }) => before?.text.includes(secret))) continue;
      rememberSecret(secret);
      const line = content.slice(0, at).split('\n').length;
      violations.push(
        `${file.path}:${line} holds a secret (${kind}). Remove it and read it from the environment; a test can build a fake one at run time.`,
      );
    }
  }
  return violations;
}

/** An agent cannot switch the scan off with a comment of its own. The length is kept, so positions hold. */
function withoutNewDirectives(after: string, before: string): string {
  const directives = (text: string): string => text.match(/secretlint-(?:dis|en)able.*/g)?.join('\n') ?? '';
  return directives(after) === directives(before) ? after : after.replace(DIRECTIVE, 'secretlint_disable');
}
