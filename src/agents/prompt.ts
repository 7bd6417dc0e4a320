import mustache from 'mustache';
import { readBundled } from '../support/package.ts';

/** Fills config/prompts/<name>.md. Values go in as they are, and are never read as a template themselves. */
export function renderPrompt(name: string, values: object): string {
  const template = (part: string): string => readBundled('config/prompts', `${part}.md`);
  return `${mustache.render(template(name), values, template, { escape: String }).trimEnd()}\n`;
}
