import fs from 'node:fs';
import path from 'node:path';
import { digest } from '../../support/text.ts';
import { type FileSource, LARGEST_LINKED_FILE, type PlatformForge } from '../forge.ts';

/** Each is downloaded once, into `dir`. */
export function forgeFiles(forge: PlatformForge, dir: string, signal: AbortSignal, shownIn: number[]): FileSource {
  return {
    has: (address) => forge.isAttachment(address),
    async read(address) {
      const file = path.join(dir, digest(address));
      if (fs.existsSync(file)) return fs.readFileSync(file);
      const data = await forge.download(address, LARGEST_LINKED_FILE, signal, shownIn);
      fs.mkdirSync(dir, { recursive: true });
      fs.writeFileSync(`${file}.partial`, data);
      fs.renameSync(`${file}.partial`, file);
      return data;
    },
  };
}
