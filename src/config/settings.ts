import fs from 'node:fs';
import path from 'node:path';
import { attempt, constantCase, isPlainObject, once } from 'es-toolkit';
import * as z from 'zod';
import { Refusal } from '../support/errors.ts';
import { readBundled } from '../support/package.ts';
import { readText } from '../support/text.ts';
import { parseYaml } from '../support/yaml.ts';
import { type Settings, settingsSchema } from './schema.ts';

type Tree = Record<string, unknown>;

/** Some settings, and the file, variable or flag to blame when they are wrong. */
export interface Layer {
  source: string;
  values: unknown;
}

const defaults: () => unknown = once(() => parseYaml(readBundled('config/default.yaml'), 'config/default.yaml'));

/** Later layers win: the defaults, the project's file, variables, then `flags`. */
export function loadSettings(root: string, env: NodeJS.ProcessEnv, flags: Layer[] = []): Settings {
  const layers = [...fileLayers(root), ...passingScoreLayers(env), ...variableLayers(env), ...flags];
  const parsed = settingsSchema.safeParse(layers.map((layer) => layer.values).reduce(overlay, defaults()));
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map((issue) => describe(issue, layers));
  throw new Refusal(problems.join('\n'), 'Correct it and run again; docs/configuration.md explains every setting.');
}

export function configFiles(root: string): string[] {
  const names = ['.autoresearch/config.yaml', '.autoresearch/config.yml'];
  return names.filter((file) => fs.existsSync(path.join(root, file)));
}

function fileLayers(root: string): Layer[] {
  const files = configFiles(root);
  if (files.length > 1) throw new Refusal(`Both ${files.join(' and ')} exist.`, 'Keep one of them.');
  return files.map((file) => ({ source: file, values: parseYaml(readText(path.join(root, file)), file) }));
}

/** Every setting has a variable: `timeouts.agent` is AUTORESEARCH_TIMEOUTS_AGENT. */
function variableLayers(env: NodeJS.ProcessEnv): Layer[] {
  const settings = Object.entries(settingsSchema.shape).flatMap(([key, schema]) =>
    schema instanceof z.ZodObject
      ? Object.entries<z.ZodType>(schema.shape).map(([inner, own]) => ({ keys: [key, inner], schema: own }))
      : [{ keys: [key], schema }],
  );
  return settings.flatMap(({ keys, schema }) => {
    const source = ['AUTORESEARCH', ...keys.map(constantCase)].join('_');
    const text = env[source]?.trim();
    if (!text) return [];
    return { source, values: keys.reduceRight<unknown>((value, key) => ({ [key]: value }), meaningOf(text, schema)) };
  });
}

/** `false`, `[a, b]` and `{ key: value }` mean what they do in the file, where the setting takes them. All else is text. */
function meaningOf(text: string, schema: z.ZodType): unknown {
  const [, value] = /^(?:false$|[[{])/i.test(text) ? attempt(() => parseYaml(text, '')) : [];
  return value !== undefined && value !== null && schema.safeParse(value).success ? value : text;
}

/** PASSING_SCORE is another name for the threshold, out of 10 or of 100. */
function passingScoreLayers({ PASSING_SCORE }: NodeJS.ProcessEnv): Layer[] {
  if (!PASSING_SCORE) return [];
  const threshold = Number(PASSING_SCORE) > 10 ? `${PASSING_SCORE.trim()}e-1` : PASSING_SCORE;
  return [{ source: 'PASSING_SCORE', values: { threshold } }];
}

/** A key with nothing after it, as when its lines are commented out, sets nothing. */
function overlay(below: unknown, above: unknown): unknown {
  if (Array.isArray(above)) return above.map((item) => overlay(undefined, item));
  if (!isPlainObject(above)) return above ?? below;
  const merged: Tree = isPlainObject(below) ? { ...below } : {};
  for (const [key, value] of Object.entries(above)) {
    if (value !== null && value !== undefined) merged[key] = overlay(merged[key], value);
  }
  return merged;
}

function describe(issue: z.core.$ZodIssue, layers: Layer[]): string {
  const unknown = issue.code === 'unrecognized_keys';
  const paths = unknown ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
  const lines = paths.map((keys) => {
    const valueIn = (layer: Layer): unknown => keys.reduce((tree, key) => (tree as Tree)?.[String(key)], layer.values);
    const layer = layers.findLast((candidate) => valueIn(candidate) !== undefined);
    const where = `${layer?.source ?? 'config/default.yaml'}: ${keys.join('.') || 'the whole file'}`;
    if (unknown) return `${where} is not a setting. The settings there are ${knownKeys(issue.path).join(', ')}.`;
    const isSection = issue.code === 'invalid_type' && ['object', 'record'].includes(issue.expected);
    const expected = isSection ? 'expected lines of the form key: value' : issue.message;
    return `${where} is ${JSON.stringify(layer && valueIn(layer))?.slice(0, 200)}; ${expected.replace(/^Invalid option: /, '')}.`;
  });
  return lines.join('\n');
}

function knownKeys(keys: PropertyKey[]): string[] {
  const step = (schema: z.core.$ZodType, key: PropertyKey): z.core.$ZodType => {
    if (schema instanceof z.ZodRecord) return schema.valueType;
    const inner = schema instanceof z.ZodArray ? schema.element : (schema as z.ZodObject).shape[String(key)];
    return inner instanceof z.ZodOptional ? inner.unwrap() : inner;
  };
  const schema = keys.reduce(step, settingsSchema);
  return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
}
