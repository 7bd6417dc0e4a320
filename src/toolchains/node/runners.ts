// These share one preload, config/runners/preload.cjs. They run whole files, in which tests often depend on each other.
import path from 'node:path';
import type { Runner } from '../results/runner.ts';

const BY_FILE: Partial<Runner> = {
  selector: ({ suite }) => suite || undefined,
  testsIn: (file) => [{ suite: file, name: file }],
};

export function preloadOption(hooksDir: string): string {
  return `--require "${path.join(hooksDir, 'preload.cjs').replace(/["\\]/g, '\\$&')}" `;
}

export const nodeTest: Runner = {
  name: 'node:test',
  shims: ['node'],
  ...BY_FILE,
  environment: ({ hooksDir }) => ({ NODE_OPTIONS: preloadOption(hooksDir) }),
};
export const mocha: Runner = { name: 'mocha', ...BY_FILE };
export const jest: Runner = { name: 'jest', ...BY_FILE };
export const vitest: Runner = { name: 'vitest', ...BY_FILE };
