// The formats of package managers' settings, read into a tree whose keys can be dropped, and written back.
import ini from 'ini';
import * as toml from 'smol-toml';
import * as yaml from 'yaml';

export interface Format {
  parse(text: string): unknown;
  stringify(tree: never): string;
}

/** A setting as `{ key: value }`, or the text between two. */
export type Piece = string | Record<string, string>;

export const INI: Format = ini;
export const TOML: Format = toml;
export const YAML: Format = yaml;

/** Lines of `key "value"`. */
export const YARN_1: Format = {
  parse: (text) =>
    Object.fromEntries([...text.matchAll(/^"?([^\s"#]+)"?\s+"?([^"\n]*)/gm)].map((line) => line.slice(1))),
  stringify: (settings: Record<string, string>) =>
    Object.entries(settings)
      .map(([key, value]) => `"${key}" ${/^(?:true|false)$/.test(value) ? value : `"${value}"`}\n`)
      .join(''),
};

/** `key = value` or `key: value`, where other lines are headings or continue a value, as an indented `host:port` does. */
export const LINES: Format = {
  parse: (text): Piece[] =>
    text
      .split('\n')
      .filter((line) => !/^\s*[#;!]/.test(line))
      .map((line) => {
        const [, key, value = ''] = /^(?!\s+[\w.-]+:\d+\s*$)\s*([\w.-]+)\s*(?:=|:(?!\/\/))\s*(.*)/.exec(line) ?? [];
        return key ? { [key]: value } : line;
      }),
  stringify: (pieces: Piece[]) => joinPieces(pieces, (key, value) => `${key}=${value}`).join('\n'),
};

export function joinPieces(pieces: Piece[], write: (key: string, value: string) => string): string[] {
  return pieces.flatMap((piece) =>
    typeof piece === 'string' ? piece : Object.entries(piece).map(([key, value]) => write(key, value)),
  );
}
