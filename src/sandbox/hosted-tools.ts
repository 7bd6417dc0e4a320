// What in a request would have a model's provider fetch an address, beyond the reach of any sandbox.
import { isPlainObject } from 'es-toolkit';

const TOOL_TYPE = /^(?:web_?(?:search|fetch)|mcp|code_(?:interpreter|execution)|computer_use_preview$|shell$)/;
/** Gemini names a tool by its key. */
const KEY = /^(?:mcp_servers|web_search_options|url_?context|google_?search)$/i;
const SOURCE_KEY = /^(?:image_url|file_url|file_?uri|server_url)$/i;
/** What a model or a tool wrote, where any of those words may stand by chance. */
const FREE_FORM = /^(?:parameters|input_schema|schema|args|response|parametersJsonSchema)$/;

/** Names the first such thing in a request's body. */
export function hostedFetchIn(value: unknown, key: string = ''): string | undefined {
  if (Array.isArray(value)) return value.map((item) => hostedFetchIn(item, key)).find(Boolean);
  if (typeof value === 'string')
    return SOURCE_KEY.test(key) && !value.startsWith('data:') ? `a remote ${key}` : undefined;
  if (!isPlainObject(value) || value.type === 'tool_use') return undefined;
  if (key === 'tools' && TOOL_TYPE.test(String(value.type))) return `the hosted tool ${value.type}`;
  if (key === 'source' && value.type === 'url') return 'a remote source';
  for (const [name, inner] of Object.entries(value)) {
    if (KEY.test(name) && !(Array.isArray(inner) && inner.length === 0)) return name;
    const found = !FREE_FORM.test(name) && hostedFetchIn(inner, name === 'url' ? key : name);
    if (found) return found;
  }
  return undefined;
}
