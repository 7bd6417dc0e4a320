// What a commit holds, and commits that hold a little more or less.
import type { Content } from './change.ts';
import type { Git } from './git.ts';

export interface Entry {
  mode: string;
  id: string;
  path: string;
}

export async function readTree(git: Git, commit: string): Promise<Entry[]> {
  const lines = await git.list(['ls-tree', '-r', '-z', commit]);
  return lines.map((line) => {
    const tab = line.indexOf('\t');
    return { mode: line.slice(0, 6), id: line.slice(line.lastIndexOf(' ', tab) + 1, tab), path: line.slice(tab + 1) };
  });
}

/** One process does it all, with no index. The branch that it needs is taken back before it is ever written. */
export async function graft(git: Git, onto: string, files: { path: string; content: Content }[]): Promise<string> {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const edits = files
    // A file may take the place of a folder that is removed.
    .toSorted((a, b) => Number(Boolean(a.content)) - Number(Boolean(b.content)))
    .map(({ path, content }) => {
      const name = `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
      if (!content) return `D ${name}\n`;
      if ('blob' in content) return `M ${content.mode} ${content.blob} ${name}\n`;
      return `M ${content.mode ?? '100644'} inline ${name}\n${data(content.text)}`;
    });
  const header = `commit refs/graft\nmark :1\ncommitter autoresearch <autoresearch@localhost> now\n${data('Work in progress\n')}from ${onto}\n`;
  return git.text(
    ['fast-import', '--quiet', '--date-format=now'],
    `${header}${edits.join('')}\nget-mark :1\nreset refs/graft\n`,
  );
}
