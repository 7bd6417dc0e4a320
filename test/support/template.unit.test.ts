import { expect, test } from 'vitest';
import { fillTemplate } from '../../src/support/template.ts';

test.each(['{{lost}}', '{{#lost}}x{{/lost}}', '{{#list}}{{lost}}{{/list}}', '{{unset}}'])('%s fails', (template) => {
  expect(() => fillTemplate(template, { list: ['a'], unset: undefined })).toThrow(/no value for \{\{(lost|unset)/);
});

test('empty values leave a section out, and text is not read as a template', () => {
  const values = { no: false, none: '', text: '<{{no}}>' };
  expect(fillTemplate('{{#no}}x{{/no}}{{#none}}x{{/none}}{{text}}', values)).toBe('<{{no}}>');
});
