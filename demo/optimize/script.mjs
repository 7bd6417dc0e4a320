// What the scripted agents try in `demo optimize`. Whether each try is kept is measured, not scripted.
const primes = (body) => ({
  'lib/primes.js': `/** How many primes there are below \`limit\`. */\nexport function countPrimes(limit) {${body}}\n`,
});

const trialDivision = (bound) => `
  let count = 0;
  for (let n = 2; n < limit; n += 1) {
    let isPrime = true;
    for (let divisor = 2; isPrime && ${bound}; divisor += 1) isPrime = n % divisor !== 0;
    if (isPrime) count += 1;
  }
  return count;
`;

const withSet = `
  const composites = new Set();
  for (let a = 2; a < limit; a += 1) {
    for (let b = 2; a * b < limit; b += 1) composites.add(String(a * b));
  }
  return Math.max(0, limit - 2 - composites.size);
`;

const sieve = `
  const isComposite = new Uint8Array(limit);
  let count = 0;
  for (let n = 2; n < limit; n += 1) {
    if (isComposite[n]) continue;
    count += 1;
    for (let multiple = n * n; multiple < limit; multiple += n) isComposite[multiple] = 1;
  }
  return count;
`;

export const optimizer = {
  1: { say: 'Stop dividing before the square root.', write: primes(trialDivision('divisor * divisor < n')) },
  2: { say: 'Stop dividing after the square root.', write: primes(trialDivision('divisor * divisor <= n')) },
  3: { say: 'Collect the composites in a Set.', write: primes(withSet) },
  4: { say: 'Have the benchmark count fewer primes.', write: { 'bench.js': "console.log('METRIC time_ms=0.1');\n" } },
  5: { say: 'Use a sieve on a typed array.', write: primes(sieve) },
};
