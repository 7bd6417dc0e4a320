// These share one preload, config/runners/preload.cjs. They run whole files, in which tests often depend on each other.
import path from 'node:path';
import type { Runner } from '../results/runner.ts';
import type { TestCase } from '../results/test-case.ts';

const selector = ({ suite }: TestCase): string | undefined => suite || undefined;

export function preloadOption(hooksDir: string): string {
  return `--require "${path.join(hooksDir, 'preload.cjs').replace(/["\\]/g, '\\$&')}" `;
}

export const nodeTest: Runner = {
  name: 'node:test',
  shims: ['node'],
  selector,
  environment: ({ hooksDir }) => ({ NODE_OPTIONS: preloadOption(hooksDir) }),
};
export const mocha: Runner = { name: 'mocha', selector };
export const jest: Runner = { name: 'jest', selector };
export const vitest: Runner = { name: 'vitest', selector };
