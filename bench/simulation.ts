// What the simulations of `optimize` share: seeded chance, and models of a harness's noise.

/** The spread of one run, as a share of its time. */
export const SIGMA = 0.02;
const DRIFT = { spread: 0.05, memory: 100 };

export type Random = () => number;
/** Makes one campaign's harness, which turns a true cost into a reading. */
export type Noise = (random: Random) => (cost: number) => number;

export function seeded(seed: number): Random {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    // The low bits of such a generator repeat soon, so the high ones are mixed in.
    return ((Math.imul(state ^ (state >>> 16), 0x45d9f3b) >>> 0) + 0.5) / 2 ** 32;
  };
}

const normal = (random: Random): number => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
const plain: Noise = (random) => (cost) => cost * Math.exp(SIGMA * normal(random));

export const NOISES: Record<string, Noise> = {
  none: () => (cost) => cost,
  plain,
  // One run in ten is slowed by a heavy-tailed factor, with a median of 23%.
  outliers: (random) => (cost) => plain(random)(cost) * (random() < 0.1 ? 1 + 0.23 * Math.exp(normal(random)) : 1),
  drift: (random) => {
    const kept = Math.exp(-1 / DRIFT.memory);
    let level = DRIFT.spread * normal(random);
    return (cost) => {
      level = kept * level + DRIFT.spread * Math.sqrt(1 - kept ** 2) * normal(random);
      return plain(random)(cost) * Math.exp(level);
    };
  },
  'coarse timer': (random) => (cost) => Math.round(Math.log(plain(random)(cost)) / 0.05),
};
