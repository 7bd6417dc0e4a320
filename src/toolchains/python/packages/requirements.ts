// Requirements as PEP 508 writes them, and the files that are plain lists of them.
import { compact } from 'es-toolkit';
import { parsePipRequirementsLine } from 'pip-requirements-js';
import { atPath, type Listing, type Package, withoutSlash } from '../../ecosystem.ts';

const PUBLIC = /^https:\/\/pypi\.(?:python\.)?org\/(?:simple|pypi)$/;
const INDEX_OPTION = /^(?:-[if]|--(?:index-url|extra-index-url|find-links))[\s=]*(\S+)/;
const AT_ADDRESS = /^(?:([\w.-]+)\s*(?:\[[^\]]*\])?\s*@\s*)?([\w+]+:\S*|[.~/{$]\S*|[\w.-]+\/\S*|\S+\.(?:whl|zip|gz))/;
const SETUP_ARGUMENT = /\b(?:install_requires|setup_requires|tests_require|extras_require)["']?\]?\s*[=:]\s*/g;

export function normalized(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}

export function unlessPublic(index: string): string | undefined {
  return PUBLIC.test(withoutSlash(index)) ? undefined : withoutSlash(index);
}

export function fromRequirement(requirement: string, file: string, isDirect: boolean = true): Package[] {
  const [, named, address] = AT_ADDRESS.exec(requirement.trim()) ?? [];
  if (address) {
    const listed = { name: normalized(named ?? /[#&]egg=([\w.-]+)/.exec(address)?.[1] ?? address), isDirect };
    const target = address
      .replace(/^(?:file:\/\/\/\$\{PROJECT_ROOT\}|\{root:uri\})/, '.')
      .replace(/^file:(?:\/\/)?/, '');
    return /^[\w+]+:|^\$/.test(target) ? [{ ...listed, address }] : atPath(file, target, listed);
  }
  // Its markers say only where it is installed.
  const parsed = parsePipRequirementsLine(requirement.replace(/,?\s*(?:;.*)?$/s, ''));
  if (parsed?.type !== 'ProjectName') return [];
  const range = (parsed.versionSpec ?? []).map(({ operator, version }) => operator + version).join(',');
  return [{ name: normalized(parsed.name), range, isDirect }];
}

export function readRequirements(text: string, file: string): Listing {
  const listing = { packages: [] as Package[], registries: [] as string[] };
  // pip-compile says below each requirement what needs it.
  for (const [, whole = '', comments = ''] of text.replace(/\\\n/g, ' ').matchAll(/^(.+)((?:\n[ \t]+#.*)*)/gm)) {
    const line = whole.replace(/(?:^|\s)#.*/, '').trim();
    const index = INDEX_OPTION.exec(line)?.[1];
    if (index) listing.registries.push(...compact([unlessPublic(index)]));
    else if (/^(?:-[rc]|--requirement|--constraint)[\s=]*\w+:/.test(line))
      listing.registries.push(line.replace(/^\S+?[\s=]+/, ''));
    else if (/^(?:-e|--editable|[^-])/.test(line)) {
      const via = /#\s*via\b(.*)/s.exec(whole + comments)?.[1];
      const isDirect = !/constraints[^/]*$/.test(file) && (!via || /\s-r |\(.*\)/.test(via));
      const requirement = line.replace(/^(?:-e|--editable)[\s=]*|\s--.*/g, '');
      listing.packages.push(...fromRequirement(requirement, file, isDirect));
    }
  }
  return listing;
}

export function readSetupCfg(text: string, file: string): Listing {
  const extras = /^\[options\.extras_require\]\n((?:(?!\[).*\n?)*)/m.exec(text)?.[1] ?? '';
  const values = [
    ...text.matchAll(/^(?:install_requires|setup_requires|tests_require)\s*=(.*(?:\n[ \t].*)*)/gm),
    ...extras.matchAll(/^[^\s#=][^=\n]*=(.*(?:\n[ \t].*)*)/gm),
  ];
  const lines = values.flatMap(([, value = '']) => value.split('\n')).filter((line) => !/^\s*(?:file:|%)/.test(line));
  return readRequirements(lines.map((line) => line.trim()).join('\n'), file);
}

/** It is a program, so only lists that are written out are found: in the call, or in a variable that the call names. */
export function readSetupPy(text: string, file: string): Listing {
  const code = text.replace(/(?:^|\s)#.*/gm, '');
  const valueAfter = (start: number): string =>
    /^(?:[[{(](?:"[^"]*"|'[^']*'|\[(?:"[^"]*"|'[^']*'|[^\]"'])*\]|[^\]})["'])*|.*)/.exec(code.slice(start))?.[0] ?? '';
  const values = [...code.matchAll(SETUP_ARGUMENT)].map((match) => valueAfter(match.index + match[0].length));
  for (const name of new Set(
    values
      .join(' ')
      .replace(/"[^"]*"|'[^']*'/g, '')
      .match(/\w+/g),
  ))
    for (const match of code.matchAll(new RegExp(String.raw`^\s*${name}\s*\+?=\s*(?=[[{(])`, 'gm')))
      values.push(valueAfter(match.index + match[0].length));
  // Not the keys of a table, nor what is passed to a function.
  const strings = values.flatMap((value) => [...value.matchAll(/(\w[([]\s*)?(["'])(.*?)\2(\s*:)?/g)]);
  return {
    packages: strings.flatMap(([, isArgument, , requirement = '', isKey]) =>
      isArgument || isKey ? [] : fromRequirement(requirement, file),
    ),
  };
}
