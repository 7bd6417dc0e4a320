// Where a linked file's bytes may come from: the forge's attachments or, for a local issue, the repository.

import fs from 'node:fs';
import path from 'node:path';
import { unescape as unescapePath } from 'node:querystring';
import type { HostedForge } from '../../forge/forge.ts';
import { digest } from '../../support/text.ts';
import type { Link } from './links.ts';

const LARGEST_FILE: number = 10_000_000;
const IMAGE_NAME = /\.(?:png|jpe?g|gif|webp)$/i;
const LOG_NAME = /\.(?:log|txt|out)$/i;
const HAS_HOST = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;

export interface FileSource {
  /** Whether a plain link is to a file of ours. An embedded one is always tried, so that its absence is named. */
  has(link: Link): boolean;
  /** Throws the reason why not. */
  read(link: Link): Promise<Buffer>;
}

/** Each is downloaded once, into `dir`. */
export function forgeFiles(forge: HostedForge, dir: string, signal: AbortSignal): FileSource {
  return {
    has: ({ address }) => forge.isAttachment(address),
    async read({ address }) {
      const file = path.join(dir, digest(address));
      if (fs.existsSync(file)) return fs.readFileSync(file);
      const data = await forge.download(address, LARGEST_FILE, signal);
      fs.mkdirSync(dir, { recursive: true });
      fs.writeFileSync(`${file}.partial`, data);
      fs.renameSync(`${file}.partial`, file);
      return data;
    },
  };
}

/** A link is tried from the issue's folder and then from the root. Going by its name keeps `.env` and its kin out. */
export function repositoryFiles(root: string, issueFile: string): FileSource {
  const isWanted = (file: string): boolean => IMAGE_NAME.test(file) || LOG_NAME.test(file);
  const pathOf = (address: string): string => unescapePath(address.replace(/[?#].*/, ''));
  return {
    has: ({ address }) => !HAS_HOST.test(address) && isWanted(pathOf(address)),
    async read({ address }) {
      if (HAS_HOST.test(address)) throw new Error('it is not a file in the repository');
      const written = pathOf(address);
      const found = [path.resolve(path.dirname(issueFile), written), path.join(root, written)].filter(fs.existsSync);
      const inside = `${fs.realpathSync(root)}${path.sep}`;
      const file = found.map((one) => fs.realpathSync(one)).find((one) => one.startsWith(inside));
      if (!file) throw new Error(found.length > 0 ? 'it is outside the repository' : 'there is no such file');
      const stats = fs.statSync(file);
      if (!stats.isFile() || !isWanted(file)) throw new Error('it is not named like an image or a log');
      if (stats.size > LARGEST_FILE) throw new Error(`it is larger than ${LARGEST_FILE / 1e6} MB`);
      return fs.readFileSync(file);
    },
  };
}
