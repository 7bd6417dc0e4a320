// No review can read a binary file, so only the kinds that do no harm come in without a doubt.
import { filetypemime } from 'magic-bytes.js';
import { type ChangedFile, formerOf } from '../../git/change.ts';
import type { Matcher } from '../../support/globs.ts';
import { isBinary, isLockfile, isTestData, testFileMatcher } from '../../toolchains/file-kinds.ts';
import { covering, type Raised } from '../doubts.ts';
import type { Verifier } from '../verifier.ts';

const PICTURE_OR_FONT = /\.(?:a?png|jpe?g|gif|webp|avif|heic|bmp|ico|icns|cur|tiff?|woff2?|[ot]tf|ttc|eot)$/i;
/** ELF, Mach-O and Windows. */
const PROGRAM = /^(?:.ELF|[\xce\xcf]\xfa\xed\xfe|MZ)/s;
const LFS_POINTER = /^version https:\/\/git-lfs\S+\n(?:.*\n)*?size (\d+)/;

export const binaries: Verifier = {
  name: 'Binary files',
  async run({ settings }, { change }) {
    const isTest = testFileMatcher(settings.tests.files);
    const isNew = (file: ChangedFile): boolean => file.after?.blob !== formerOf(file, change)?.blob;
    return { doubts: change.flatMap((file) => (needsDoubt(file, isTest) && isNew(file) ? doubtAbout(file) : [])) };
  },
};

function needsDoubt({ path, after }: ChangedFile, isTest: Matcher): boolean {
  if (!after || isLockfile(path) || !(isBinary(path, after.text) || LFS_POINTER.test(after.text))) return false;
  if (PROGRAM.test(after.text) && (after.mode === '100755' || PICTURE_OR_FONT.test(path))) return true;
  if (isTest(path) || isTestData(path)) return false;
  // Some kinds of picture and font have no mark that the library knows.
  const kinds = filetypemime(after.bytes.subarray(0, 100));
  return !PICTURE_OR_FONT.test(path) || (kinds.length > 0 && !kinds.some((kind) => /image|font/.test(kind)));
}

function doubtAbout({ path, before, after }: ChangedFile): Raised {
  const size = LFS_POINTER.exec(after?.text ?? '')?.[1] ?? after?.size;
  return {
    kind: 'dependency',
    text: `The change ${before ? 'replaces' : 'adds'} the binary file ${path} (${size} bytes), which no review can read.`,
    remedy: 'If a command left it behind, take it out of the change.',
    acceptIf: 'for a binary file, the issue needs it in the repository and you know what it was made from.',
    covers: covering('binary', [path, after?.blob]),
    place: { file: path },
  };
}
