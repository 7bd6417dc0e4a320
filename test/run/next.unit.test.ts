import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readJournal } from '../../src/journal/lines.ts';
import { FOR_A_MERGE } from '../../src/judge/policy.ts';
import { refusalIn } from '../../src/judge/result.ts';
import { fold } from '../../src/run/fold.ts';
import { RUN_JOURNAL } from '../../src/run/journal.ts';
import { next } from '../../src/run/next.ts';

const SETTINGS = {
  maxRounds: 10,
  stallRounds: 3,
  threshold: 9,
  weights: { correctness: 35, tests: 25, style: 20, security: 10, performance: 10 },
};
const START = [
  { type: 'opened', format: 2 },
  { type: 'based', position: { base: 'base', work: 'base', parents: ['base'] } },
];
let trees = 0;
const spent = { agent: 'codex' };

const implemented = (tree, reply) => ({ type: 'implemented', commit: `commit of ${tree}`, tree, reply });
const result = (fields) => ({ outcome: 'passed', reasons: [], doubts: [], ...fields });
const checked = (outcome = 'passed', doubts = []) => ({
  type: 'checked',
  results: FOR_A_MERGE.screening.map(({ name }) => result({ verifier: name, outcome, doubts })),
});
const reviewed = (verdict = {}, rejections = []) => ({
  type: 'reviewed',
  spent,
  verdict: { requirements: [], findings: [], ...verdict },
  acceptances: [],
  rejections,
});
const probed = reviewed({ probes: [{ file: 'a' }] });
const tested = (fields) => ({ type: 'tested', results: [result(fields)] });
const decided = (outcome, score) => ({ type: 'decided', decision: { outcome, score } });
const scored = (score, tree = `tree ${++trees}`) => [
  implemented(tree),
  checked(),
  reviewed(),
  decided('below_threshold', score),
];
const PASSED = [implemented('a'), checked(), probed, tested(), decided('passed', 10)];
const DOUBT = { secondLook: 'the probe fails' };
const DOUBTED = [implemented('a'), checked('passed', [{ covers: 'x' }])];
const handedOff = { type: 'ended', outcome: 'needs_human' };
const sentBack = (cause) => ({ type: 'sent_back', feedback: { cause, text: '' } });

const after = (events, settings = {}) => next(fold([...START, ...events.flat()]), { ...SETTINGS, ...settings });

test.each([
  ['nothing', [], 'implement'],
  ['a commit', [implemented('a')], 'screen'],
  ['green gates', [implemented('a'), checked()], 'review'],
  ['red gates', [implemented('a'), checked('gate_failed')], 'decide'],
  ['an approval', [implemented('a'), checked(), reviewed()], 'decide'],
  ['a probe', PASSED.slice(0, 3), 'gather_evidence'],
  ['a slip in an acceptance', [...DOUBTED, reviewed({}, ['No such id.'])], 'review'],
  ['a second slip', [...DOUBTED, reviewed({}, ['No such id.']), reviewed({}, ['No such id.'])], 'decide'],
  ['an answer with no edit', [scored(7, 'a'), implemented('a', 'It is right.')], 'screen'],
  [
    'a veto',
    [implemented('a'), checked(), reviewed({ findings: [{ dimension: 'style', severity: 'major' }] })],
    'decide',
  ],
  ['good evidence', PASSED.slice(0, 4), 'decide'],
  ['a probe that fails', [...PASSED.slice(0, 3), tested(DOUBT)], 'review'],
  ['a second approval', [...PASSED.slice(0, 3), tested(DOUBT), reviewed()], 'gather_evidence'],
  ['the same failure twice', [...PASSED.slice(0, 3), tested(DOUBT), reviewed(), tested(DOUBT)], 'decide'],
  ['a pass', PASSED, 'submit'],
  ['a red check', [...PASSED, sentBack('check')], 'implement'],
  ['the merge', [...PASSED, { type: 'merged', commit: 'm' }], 'close_up'],
])('after %s comes %s', (_, events, step) => {
  expect(after(events)).toEqual({ step });
});

test.each([
  ['question', [{ type: 'gave_up', reason: 'unclear', spent }], {}],
  ['out_of_rounds', [scored(7), scored(8)], { maxRounds: 2 }],
  ['same_tree', [scored(7, 'a'), scored(8, 'b'), scored(8.5, 'a')], {}],
  ['same_tree', [scored(7, 'a'), ...Array(2).fill([implemented('a', 'No.'), ...scored(7).slice(1)])], {}],
  ['no_progress', [scored(8), scored(7), scored(8), scored(6)], {}],
])('the rounds end with %s, and go on after the hand-off', (end, events, settings) => {
  expect(after(events, settings)).toEqual({ end });
  expect(after([...events, handedOff], settings)).toEqual({ step: 'implement' });
  expect(after([...events, { type: 'ended', outcome: 'interrupted' }], settings)).toEqual({ end });
});

test('the same tree on another base is another change', () => {
  const moved = { ...sentBack('base'), position: { base: 'later', work: 'conflicts', parents: ['later'] } };
  expect(after([...PASSED, moved, scored(8, 'a')])).toEqual({ step: 'implement' });
  expect(after([...PASSED, moved, scored(8, 'a'), scored(8, 'a')])).toEqual({ end: 'same_tree' });
});

test('the last round is seen through to its merge', () => {
  expect(after(PASSED.slice(0, 2), { maxRounds: 1 })).toEqual({ step: 'review' });
  expect(after(PASSED, { maxRounds: 1 })).toEqual({ step: 'submit' });
});

test('getting further is progress, and so is a new task', () => {
  const refused = (outcome, tree) => [implemented(tree), checked(outcome), decided(outcome)];
  const stuck = ['a', 'b', 'c'].map((tree) => refused('guard_failed', tree));
  expect(after([...stuck, refused('guard_failed', 'd')])).toEqual({ end: 'no_progress' });
  expect(after([...stuck, refused('gate_failed', 'd')])).toEqual({ step: 'implement' });
  expect(after([...stuck, sentBack('base'), refused('guard_failed', 'd')])).toEqual({ step: 'implement' });
});

test('rising scores never stall', () => {
  const rising = fc.uniqueArray(fc.integer({ min: 10, max: 89 }), { maxLength: 9 }).map((all) => all.sort());
  const goesOn = (scores) => expect(after(scores.map((score) => scored(score / 10)))).toEqual({ step: 'implement' });
  fc.assert(
    fc.property(rising, (scores) => void goesOn(scores)),
    { seed: 1 },
  );
});

test('being cut off and started again changes nothing about the next step', () => {
  const events = [...scored(7), ...PASSED];
  for (let length = 0; length <= events.length; length += 1) {
    const soFar = events.slice(0, length);
    expect(after([...soFar, { type: 'ended', outcome: 'aborted' }, START[0]])).toEqual(after(soFar));
  }
});

test.each(['v1', 'v2'])('a %s journal that was cut at any event repeats no turn of an implementer', (version) => {
  const events = readJournal(`test/fixtures/run-${version}/logs/issue-21/events.jsonl`, RUN_JOURNAL);
  const cuts = [...events.entries()].filter(([, { type }]) => /^(?:implemented|checked|reviewed|decided)$/.test(type));
  expect(cuts.length).toBeGreaterThan(5);
  for (const [index, { type }] of cuts) {
    const state = fold([...events.slice(0, index), START[0]]);
    // What an earlier release screened is screened again, since its doubts had no ids.
    const judging = refusalIn(state.rounds.at(-1)?.screening ?? []) ? 'decide' : 'screen';
    expect(next(state, SETTINGS)).toEqual({ step: type === 'implemented' ? 'implement' : judging });
  }
});

test('a remark after a verdict has the same round reviewed again, and an order goes to an implementer', () => {
  const heard = (more = {}) => ({ type: 'heard', remarks: [{ id: 'a' }], news: ['a'], gone: [], ...more });
  expect(after([...PASSED, heard()], { maxRounds: 1 })).toEqual({ step: 'review' });
  expect(after([...PASSED.slice(0, 4), heard()])).toEqual({ step: 'review' });
  expect(after([...PASSED, heard({ news: [] })])).toEqual({ step: 'submit' });
  expect(after([...PASSED, heard({ feedback: { cause: 'maintainer' } })])).toEqual({ step: 'implement' });
  expect(after([scored(8), heard()])).toEqual({ step: 'implement' });
});
