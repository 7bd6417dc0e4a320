import assert from 'node:assert';
import test from 'node:test';
import { countPrimes } from '../lib/primes.js';

test('counts the primes below a limit', () => {
  assert.deepEqual([0, 2, 3, 10, 26, 1000].map(countPrimes), [0, 0, 1, 4, 9, 168]);
});
