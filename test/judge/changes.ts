import { decode } from '../../src/git/encoding.ts';

const version = (content) => {
  if (content === null) return undefined;
  const { text, mode = '100644', size = text.length } = content.text === undefined ? { text: content } : content;
  const bytes = Buffer.from(text);
  return { text: decode(bytes), bytes, mode, size, blob: `blob of ${text}` };
};

export const changed = (path, before, after) => ({ path, before: version(before), after: version(after), patch: '' });
export const added = (path, content = 'new') => changed(path, null, content);
export const link = (target) => ({ text: target, mode: '120000' });
