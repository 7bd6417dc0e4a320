import { parse } from 'yaml';
import { explain, Refusal } from './errors.ts';

export function parseYaml(text: string, file: string): unknown {
  try {
    return parse(text, { merge: true, logLevel: 'error' });
  } catch (error) {
    throw new Refusal(
      `${file} is not valid YAML: ${explain(error).trimEnd()}`,
      'Use plain spaces, not tabs or no-break spaces, and put quotes around a value that starts with * or holds ": ".',
    );
  }
}
