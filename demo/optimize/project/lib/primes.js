/** How many primes there are below `limit`. */
export function countPrimes(limit) {
  let count = 0;
  for (let n = 2; n < limit; n += 1) {
    let divisor = 2;
    while (n % divisor !== 0) divisor += 1;
    if (divisor === n) count += 1;
  }
  return count;
}
