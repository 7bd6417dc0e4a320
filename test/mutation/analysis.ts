import { analyze } from '../../src/mutation/mutants.ts';

export async function branchesIn(path: string, before: string, after: string) {
  const analysis = await analyze({ path, before, after });
  if (!analysis?.parsed) throw new Error(`${path} was not parsed`);
  return analysis.branches;
}

/** The mutated lines of a new file, without their indentation. */
export async function mutatedLines(path: string, text: string): Promise<string[]> {
  const branches = await branchesIn(path, '', text);
  return branches.flatMap(({ mutants }) => mutants.map(({ after }) => after.trim()));
}

/** A file with one function, whose body is these lines. */
export const FILES = {
  js: (lines) => `function f(a, b) {\n${lines.join('\n')}\n}\n`,
  ts: (lines) => `function f(a: A, b: B): C {\n${lines.join('\n')}\n}\n`,
  tsx: (lines) => `function f(a: A, b: B): C {\n${lines.join('\n')}\n}\n`,
  py: (lines) => `def f(a, b):\n${lines.map((line) => `  ${line}\n`).join('')}`,
  go: (lines, type = 'int') => `package p\nfunc f(a, b int) ${type} {\n${lines.join('\n')}\n}\n`,
  rs: (lines, type = 'u8') => `fn f(a: u8, b: u8) -> ${type} {\n${lines.join('\n')}\n}\n`,
  java: (lines, type = 'int') => `class A { ${type} f(int a, int b) {\n${lines.join('\n')}\n} }\n`,
  c: (lines, type = 'int') => `${type} f(int a, int b) {\n${lines.join('\n')}\n}\n`,
};
