// What a commit holds, and commits that hold a little more or less.
import type { FileVersion } from './change.ts';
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

export interface Edit {
  path: string;
  /** Nothing removes the file. */
  content: Pick<FileVersion, 'mode' | 'blob'> | { bytes: Buffer; mode?: string | undefined } | undefined;
}

/** One process does it all, with no index. The branch that it needs is taken back before it is ever written. */
export async function graft(git: Git, onto: string | undefined, edits: Edit[]): Promise<string> {
  const commands = edits
    // A file may take the place of a folder that is removed.
    .toSorted((a, b) => Number(Boolean(a.content)) - Number(Boolean(b.content)))
    .flatMap(({ path, content }) => {
      const name = `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
      if (!content) return `D ${name}\n`;
      if ('blob' in content) return `M ${content.mode} ${content.blob} ${name}\n`;
      return [`M ${content.mode ?? '100644'} inline ${name}\ndata ${content.bytes.length}\n`, content.bytes, '\n'];
    });
  const header = `commit refs/graft\nmark :1\ncommitter autoresearch <autoresearch@localhost> now\ndata <<.\nWork in progress\n.\n`;
  const input = [header, onto ? `from ${onto}\n` : '', ...commands, '\nget-mark :1\nreset refs/graft\n'];
  return git.text(
    ['fast-import', '--quiet', '--date-format=now'],
    Buffer.concat(input.map((part) => Buffer.from(part))),
  );
}

export interface Merged {
  tree: string;
  conflicts: string[];
}

export async function mergeTrees(git: Git, ours: string, theirs: string): Promise<Merged> {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
  const { ok, stdout } = await git.attempt(args);
  // With no tree, it was an error and not a conflict; asking again raises it.
  const [tree = '', ...files] = (stdout.length > 0 ? stdout.toString() : await git.text(args)).split('\0');
  const named = files.filter(Boolean);
  return { tree, conflicts: ok || named.length > 0 ? named : ['a renamed folder'] };
}
