// An error is behavior. The lines of source that it came through are not, and any refactoring moves them.
import { stripVTControlCharacters } from 'node:util';

const FRAMES = new RegExp(
  [
    /^[ \t]+at .*(?::\d+\)?|<anonymous>\)?|\((?:Native Method|index \d+)\))(?: \{)?\n/,
    /^(?:file:\/\/)?\/.*:\d+\n.*\n[ \t]*\^+\n/,
    /^ {2}File ".*", line \d+.*\n(?: {4}.*\n)*/,
    /^\S.*\n\t\/.*\.go:\d+(?: \+0x\w+)?\n/,
    /^\tfrom .*:\d+:in .*\n/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);
const PLACE = /(?<=\w\.[a-z]{1,4}):\d+(?::\d+)?/g;

export function linesOf(output: string, stream: 'stdout' | 'stderr'): string[] {
  const plain = stripVTControlCharacters(output.endsWith('\n') || !output ? output : `${output}\n`).replace(FRAMES, '');
  return (stream === 'stderr' ? plain.replace(PLACE, '') : plain).split('\n').slice(0, -1);
}
