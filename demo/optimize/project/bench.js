import { countPrimes } from './lib/primes.js';

const times = [1, 2, 3, 4, 5].map(() => {
  const started = performance.now();
  countPrimes(10_000);
  return performance.now() - started;
});
console.log(`METRIC time_ms=${Math.min(...times).toFixed(3)}`);
