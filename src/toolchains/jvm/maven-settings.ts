// Maven's settings.xml, less the logins that no download needs.
import { attempt } from 'es-toolkit';
import { globSync } from 'tinyglobby';
import { readText } from '../../support/text.ts';
import { type Format, joinPieces, type Piece } from '../formats.ts';

/** The elements that we drop or read. `value` is that of a header. */
const ELEMENT =
  /(<(url|localRepository|proxies|master|value|[\w.-]*(?:password|passphrase|token|secret|key))>(.*?)<\/\2>)/gis;
const COMMENT = /<!--.*?-->/gs;
const SERVER = /<server>.*?<\/server>/gs;
const SOURCE = /<(mirror|repository|pluginRepository)>.*?<\/\1>/gs;
const FOR_PUBLISHING = /<distributionManagement>.*?<\/distributionManagement>/gs;
/** Anybody may download from these, so a login there is for publishing. */
const PUBLIC_HOST = /\.(?:maven\.(?:apache\.)?org|sonatype\.(?:org|com))[/<]/;

/** `root` is the user's checkout. */
export function mavenSettings(root: string): Format {
  return {
    parse(whole): Piece[] {
      const text = whole.replace(COMMENT, '');
      const sources = text.includes('<server>') ? [text, ...pomsIn(root)].flatMap(sourcesIn) : [];
      const parts = text.replace(SERVER, (server) => (sources.includes(idOf(server)) ? server : '')).split(ELEMENT);
      return parts.flatMap((part, index): Piece[] =>
        index % 4 === 0 ? [part] : index % 4 === 2 ? [{ [part]: parts[index + 1] ?? '' }] : [],
      );
    },
    stringify: (pieces: Piece[]) => joinPieces(pieces, (name, text) => `<${name}>${text}</${name}>`).join(''),
  };
}

function pomsIn(root: string): string[] {
  const files = globSync('**/pom.xml', { cwd: root, absolute: true, deep: 4, ignore: ['**/{node_modules,target}'] });
  return files.map((file) => attempt(() => readText(file))[1]?.replace(COMMENT, '') ?? '');
}

/** The ids of the private repositories and mirrors that Maven downloads from. */
function sourcesIn(xml: string): string[] {
  const sources = xml.replace(FOR_PUBLISHING, '').match(SOURCE) ?? [];
  return sources.filter((source) => !PUBLIC_HOST.test(source)).map(idOf);
}

/** Without one, Maven calls it `default`. */
function idOf(element: string): string {
  return /<id>\s*(.*?)\s*<\/id>/s.exec(element)?.[1] ?? 'default';
}
