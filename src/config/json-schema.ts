import { mapValues } from 'es-toolkit';
import * as z from 'zod';
import { settingsSchema } from './schema.ts';

/** For editors: what a config file may hold. The defaults fill in the rest, so any key may be absent or left empty. */
export function configJsonSchema(): object {
  const schema = z.toJSONSchema(settingsSchema, {
    io: 'input',
    target: 'draft-7',
    override: ({ jsonSchema }) => {
      delete jsonSchema.required;
      if (jsonSchema.properties) jsonSchema.properties = mapValues(jsonSchema.properties, orEmpty);
    },
  });
  return { ...schema, title: 'autoresearch settings', type: ['object', 'null'] };
}

function orEmpty(setting: z.core.JSONSchema._JSONSchema): z.core.JSONSchema.JSONSchema {
  const { description, ...rest } = setting as z.core.JSONSchema.JSONSchema;
  return { description, anyOf: [rest, { type: 'null' }] };
}
