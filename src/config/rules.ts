// The project's rules for agents and guards, read once from the user's checkout before any agent starts.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readBundled } from '../support/package.ts';
import { readText, readTextIfAny } from '../support/text.ts';
import { validate } from '../support/validate.ts';
import { parseYaml } from '../support/yaml.ts';

const SECRETLINT_FILES = ['.secretlintrc.json', '.secretlintrc.yaml', '.secretlintrc.yml', '.secretlintrc'];

const overrideSchema = z.object({
  id: z.string(),
  disabled: z.boolean().optional(),
  allowMessageIds: z.array(z.string()).optional(),
  options: z.record(z.string(), z.unknown()).optional(),
});
const secretlintSchema = z.object({
  rules: z.array(overrideSchema.extend({ rules: z.array(overrideSchema).optional() })),
});

export interface Rules {
  program: string;
  /** Extra instructions, by agent. */
  instructions: Map<string, string>;
  /** What the project's own secretlint files allow. */
  secrets: { ignoreFile: string; overrides: z.infer<typeof overrideSchema>[] };
}

export function readRules(root: string, agents: string[]): Rules {
  const read = (file: string): string | undefined => readTextIfAny(path.join(root, file));
  return {
    program: (read('.autoresearch/program.md') ?? read('program.md') ?? readBundled('program.md')).trim(),
    instructions: new Map(agents.map((agent) => [agent, read(`.autoresearch/agents/${agent}.md`)?.trim() ?? ''])),
    secrets: { ignoreFile: read('.secretlintignore') ?? '', overrides: secretlintOverrides(root) },
  };
}

/** The part of a prompt that differs when another agent takes the turn over. */
export function instructionsFor(rules: Rules, agent: string): { instructions: string } {
  return { instructions: rules.instructions.get(agent) ?? '' };
}

function secretlintOverrides(root: string): Rules['secrets']['overrides'] {
  const name = SECRETLINT_FILES.find((file) => fs.existsSync(path.join(root, file)));
  if (!name) return [];
  const data = parseYaml(readText(path.join(root, name)), name);
  const { rules } = validate(secretlintSchema, data, `${name} is invalid`, 'Correct it and run again.');
  return rules.flatMap((rule) => rule.rules ?? rule);
}
