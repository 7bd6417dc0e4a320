// Tests that cannot run here, and that the change may break.
import path from 'node:path';
import { escapeRegExp, uniq } from 'es-toolkit';
import { type ChangedFile, editsOf } from '../../git/change.ts';
import { recordOfChange } from '../../project/gates.ts';
import { findMentions, reachedDirs } from '../../project/reach.ts';
import type { Session } from '../../session/session.ts';
import { listSome } from '../../support/text.ts';
import { isProse, isSampleCode } from '../../toolchains/file-kinds.ts';
import { isInside } from '../../toolchains/kind.ts';
import { KINDS } from '../../toolchains/toolchains.ts';
import { isSourceOf, type Suite } from '../../workspace/suite.ts';
import { covering, type Raised } from '../doubts.ts';
import type { Candidate, CiStep, Verifier } from '../verifier.ts';

export const unrunSuites: Verifier = {
  name: 'Suites that cannot run',
  async run(session, candidate) {
    const [doubts, gaps]: [Raised[], string[]] = [[], []];
    for (const suite of session.workspace.suites.filter(({ isLeftOut }) => isLeftOut)) {
      const files = await filesAffecting(session, candidate, suite);
      if (files.length === 0) continue;
      const step = (await candidate.ciSteps?.())?.find((one) => runsSuite(one, suite));
      if (step) gaps.push(`The suite ${suite.name} cannot run here, and is left to ${step.workflow}.`);
      else doubts.push(doubtAbout(suite, files));
    }
    return { doubts, gaps };
  },
};

async function filesAffecting({ workspace }: Session, candidate: Candidate, suite: Suite): Promise<ChangedFile[]> {
  const { store, suites } = workspace;
  const ran = new Set((await recordOfChange(workspace, candidate)).tests.map(({ file }) => file));
  const isBeside = (file: string): boolean =>
    isProse(file) || isSampleCode(file) || file.startsWith('.') || ran.has(file);
  const files = candidate.change.filter((file) => !isBeside(file.path));
  const mentions = await findMentions(store, suites, candidate.commit);
  const sources = KINDS.find(({ name }) => name === suite.kind)?.sources ?? /./;
  const outside = files.map((file) => file.path).filter((file) => !isInside(suite.dir, file));
  const names = uniq(outside.flatMap(spellingsOf)).flatMap((name) => ['-e', name]);
  const grep = ['grep', '-aohF', ...names, candidate.commit, '--', suite.dir];
  const named = new Set(names.length > 0 ? (await store.git.textIfAny(grep))?.split('\n') : []);
  return files.filter(({ path: file }) => {
    if (!isInside(suite.dir, file) && !reachedDirs(suites, [file], mentions).has(suite.dir)) return false;
    // Code in another language reaches it only if it names that code.
    if (!isInside(suite.dir, file)) return sources.test(file) || spellingsOf(file).some((name) => named.has(name));
    return sources.test(file) || !suites.some((other) => other.kind !== suite.kind && isSourceOf(other, file));
  });
}

function spellingsOf(file: string): string[] {
  return [path.posix.basename(file), `../${file.split('/')[0]}`];
}

function runsSuite({ dir, command }: CiStep, suite: Suite): boolean {
  if (suite.dir !== dir && !new RegExp(String.raw`(?<![\w-])${escapeRegExp(suite.dir)}(?![\w-])`).test(command))
    return false;
  if (!suite.startedBy) return KINDS.some(({ name, runner }) => name === suite.kind && runner.test(command));
  // A matrix fills in the end of a name such as test:${{ matrix.browser }}.
  const stems = [...command.matchAll(/(\S+[:_-])\$\{\{/g)].map(([, stem = '']) => stem);
  const isNamed = (word: string): boolean =>
    new RegExp(String.raw`(?<![\w:/-]|not )${escapeRegExp(word)}(?![\w:-])`).test(command.replace(/["']/g, ''));
  return suite.startedBy.some((word) => isNamed(word) || stems.some((stem) => word.startsWith(stem)));
}

function doubtAbout({ name }: Suite, files: ChangedFile[]): Raised {
  const names = listSome(
    files.map((file) => file.path),
    5,
  );
  return {
    kind: 'suite',
    text: `The change touches ${names}, but the suite ${name} cannot run here, so its tests may be broken.`,
    acceptIf: "you have read that suite's tests, and the change cannot break them.",
    covers: covering('suite', name, files.map(editsOf)),
  };
}
