import { analyze, type ChangedFunction } from '../../src/mutation/mutants.ts';

export async function functionsIn(path: string, before: string, after: string): Promise<ChangedFunction[]> {
  const analysis = await analyze({ path, before, after });
  if (analysis.state !== 'parsed') throw new Error(`${path} is ${analysis.state}`);
  return analysis.functions;
}

/** The mutated lines of a new file, without their indentation. */
export async function mutatedLines(path: string, text: string): Promise<string[]> {
  const functions = await functionsIn(path, '', text);
  return functions.flatMap(({ mutants }) => mutants.map(({ after }) => after.trim()));
}
