import { readBundled } from '../support/package.ts';
import { fillTemplate } from '../support/template.ts';

/** Fills config/prompts/<name>.md. */
export function renderPrompt(name: string, values: object): string {
  const template = (part: string): string => readBundled('config/prompts', `${part}.md`);
  return `${fillTemplate(template(name), values, template).trimEnd()}\n`;
}
