import { fix, HALVES, NAMED, spec } from './calc.ts';
import { createWorld } from './world.ts';

/** `fix`, for the project with named tests. */
export const solve = (files = {}, more = {}) => fix({ 'test/half.test.js': spec(HALVES), ...files }, more);

export const createNamed = ({ files = {}, config = {}, ...more } = {}) =>
  createWorld({ files: { ...NAMED.files, ...files }, config: { ...NAMED.config, ...config }, ...more });
