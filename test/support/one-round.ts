import { fix, HALVES, NAMED, spec } from './calc.ts';
import { createWorld } from './world.ts';

/** `fix`, for the project with named tests. */
export const solve = (files = {}, more = {}) => fix({ 'test/half.test.js': spec(HALVES), ...files }, more);

/** Each test file is a process. `solve` rewrites the one that this base has, and adds none. */
export const ONE_TEST_FILE = { 'test/sum.test.js': null, 'test/half.test.js': spec({ halves: 'ok(calc)' }) };

export const createNamed = ({ files = {}, config = {}, ...more } = {}) =>
  createWorld({ files: { ...NAMED.files, ...files }, config: { ...NAMED.config, ...config }, ...more });
