// The tests that pytest's own settings keep out of a plain run.
import { uniq } from 'es-toolkit';
import { quote } from 'shell-quote';
import { matcher } from '../../support/globs.ts';
import { type Folder, NOT_OURS, type OtherTests, SET_APART } from '../kind.ts';

export function otherPytests(folder: Folder, command: string): OtherTests[] {
  if (!command.endsWith('pytest')) return [];
  const settings = ['pytest.ini', 'pyproject.toml', 'tox.ini', 'setup.cfg'].map((file) => folder.read(file)).join('\n');
  const wordsOf = (key: string): string[] => {
    const value = new RegExp(String.raw`^${key}\s*=\s*(\[[^\]]*|.*(?:\n[ \t].*)*)`, 'm').exec(settings)?.[1] ?? '';
    return value.match(/[^\s"'\\,=[()]+/g) ?? [];
  };
  const [paths, options] = [wordsOf('testpaths'), wordsOf('addopts')];
  const after = (word: string): string[] => options.filter((_, index) => options[index - 1] === word);
  const isRun = paths.length > 0 && !paths.includes('.') ? matcher(paths) : () => true;
  const isIgnored = matcher([...after('--ignore'), ...wordsOf('norecursedirs').map((name) => `**/${name}`)]);
  const dirs = folder.files.flatMap((file) => {
    const parts = file.split('/');
    const depth = parts.slice(0, -1).findIndex((part) => SET_APART.test(part));
    const isLeft = /^test_.*\.py$|_test\.py$/.test(parts.at(-1) ?? '') && (!isRun(file) || isIgnored(file));
    return isLeft && depth >= 0 && !NOT_OURS.test(file) ? parts.slice(0, depth + 1).join('/') : [];
  });
  const markers = options.includes('-m') ? after('not') : [];
  return [
    ...uniq(dirs).map((dir) => ({ name: dir, command: `${command} ${quote([dir])}`, startedBy: [dir] })),
    ...markers.map((name) => ({ name, command: `${command} -m ${quote([name])}`, startedBy: [`-m ${name}`] })),
  ];
}
