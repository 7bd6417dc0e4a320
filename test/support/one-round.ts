import { approve, fix, HALVES, NAMED, spec } from './calc.ts';
import { createWorld } from './world.ts';

/** `fix`, for the project with named tests. */
export const solve = (files = {}, more = {}) => fix({ 'test/half.test.js': spec(HALVES), ...files }, more);

export const createNamed = ({ files = {}, config = {}, ...more } = {}) =>
  createWorld({ files: { ...NAMED.files, ...files }, config: { ...NAMED.config, ...config }, ...more });

/** Plays one round there. The reviewer approves unless a test says otherwise. */
export async function playNamed(step, { reviewer = [approve()], ...options } = {}) {
  const world = await createNamed(options);
  const { state, note } = await world.run({ implementer: [step], reviewer }, { maxRounds: 1 });
  const { outcome = note, reasons = [] } = state.rounds[0]?.decision ?? {};
  const [log, runs] = [world.log('issue-21/log.md').replaceAll('\\', ''), world.read(`${world.env.HOME}/runs`).length];
  return { world, state, outcome, reason: reasons.join('\n'), log, runs };
}
