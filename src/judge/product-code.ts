// Which of a change's files are the product's own code, and the branches that changed in each.
import path from 'node:path';
import { type ChangedFile, formerOf, SYMLINK } from '../git/change.ts';
import type { Store } from '../git/store.ts';
import type { Analysis } from '../mutation/changed-branch.ts';
import { analyze } from '../mutation/mutants.ts';
import type { Session } from '../session/session.ts';
import { isGenerated, isSampleCode, isSourceFile } from '../toolchains/file-kinds.ts';
import { testSideIn } from './test-side/test-side.ts';
import type { Candidate } from './verifier.ts';

export interface CodeFile {
  path: string;
  analysis: Analysis;
  /** Why nobody would write a test for it. */
  exemption?: 'generated' | 'an example or a tool' | undefined;
}

/** Several verifiers ask about the same change. */
const known = new WeakMap<ChangedFile[], Promise<CodeFile[]>>();

export function productCodeIn(session: Session, candidate: Candidate): Promise<CodeFile[]> {
  const files = known.get(candidate.change) ?? readCode(session, candidate);
  known.set(candidate.change, files);
  return files;
}

async function readCode(session: Session, candidate: Candidate): Promise<CodeFile[]> {
  const { store } = session.workspace;
  const { change, base, commit } = candidate;
  const tests = (await testSideIn(session, candidate)).filter(({ kind }) => kind !== 'inline').map((file) => file.path);
  const declared = await store.attribute(
    base,
    'linguist-generated',
    change.map((file) => file.path),
  );
  const files: CodeFile[] = [];
  for (const changed of change) {
    const { path: file, after } = changed;
    if (!after || after.mode === SYMLINK || tests.includes(file)) continue;
    const former = formerOf(changed, change);
    const isMade = /^(?:set|true)$/.test(declared.get(file) ?? '') || isGenerated(file, former?.text);
    const analysis = await analyze({ path: file, before: former?.text ?? '', after: after.text });
    if (!analysis) continue;
    const isBeside = isSampleCode(file) && !(await isUsed(store, commit, file));
    files.push({
      path: file,
      analysis,
      exemption: isMade ? 'generated' : isBeside ? 'an example or a tool' : undefined,
    });
  }
  return files;
}

/** Whether the product or its tests import or run it, by its folder and name. */
async function isUsed(store: Store, commit: string, file: string): Promise<boolean> {
  const { dir, name } = path.posix.parse(file);
  const stem = `${path.posix.basename(dir)}/${name}`;
  const mentions = await store.git.textIfAny(['grep', '-zaF', '-e', stem, '-e', stem.replace('/', '.'), commit]);
  return [...(mentions ?? '').matchAll(/^\w+:([^\0]+)\0\s*(.*)/gm)].some(
    ([, user = '', line = '']) => isSourceFile(user) && !isSampleCode(user) && !/^(?:\/\/|\/?\*|# )/.test(line),
  );
}
