// The images and logs in the repository that a local issue links to.
import fs from 'node:fs';
import path from 'node:path';
import { unescape as unescapePath } from 'node:querystring';
import { type FileSource, LARGEST_LINKED_FILE } from '../forge.ts';

const IMAGE_NAME = /\.(?:png|jpe?g|gif|webp)$/i;
const LOG_NAME = /\.(?:log|txt|out)$/i;
const HAS_HOST = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;

/** A link is tried from the issue's folder and then from the root. Going by its name keeps `.env` and its kin out. */
export function repositoryFiles(root: string, issueFile: string): FileSource {
  const isWanted = (file: string): boolean => IMAGE_NAME.test(file) || LOG_NAME.test(file);
  const pathOf = (address: string): string => unescapePath(address.replace(/[?#].*/, ''));
  return {
    has: (address) => !HAS_HOST.test(address) && isWanted(pathOf(address)),
    async read(address) {
      if (HAS_HOST.test(address)) throw new Error('it is not a file in the repository');
      const written = pathOf(address);
      const found = [path.resolve(path.dirname(issueFile), written), path.join(root, written)].filter(fs.existsSync);
      const inside = `${fs.realpathSync(root)}${path.sep}`;
      const file = found.map((one) => fs.realpathSync(one)).find((one) => one.startsWith(inside));
      if (!file) throw new Error(found.length > 0 ? 'it is outside the repository' : 'there is no such file');
      const stats = fs.statSync(file);
      if (!stats.isFile() || !isWanted(file)) throw new Error('it is not named like an image or a log');
      if (stats.size > LARGEST_LINKED_FILE) throw new Error(`it is larger than ${LARGEST_LINKED_FILE / 1e6} MB`);
      return fs.readFileSync(file);
    },
  };
}
