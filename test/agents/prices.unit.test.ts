import { expect, test } from 'vitest';
import { Budget } from '../../src/agents/budget.ts';
import { costOf } from '../../src/agents/prices.ts';
import { formatCost, total } from '../../src/journal/spending.ts';

const used = (model, counts = { input: 50_000 }) => ({ tokens: 50_000, usage: [{ model, ...counts }] });

test("an agent's own dollars come first", async () => {
  expect(await costOf({ ...used('gpt-5'), usd: 7 })).toEqual({ tokens: 50_000, usd: 7 });
});

test.each(['gpt-5', 'openai/gpt-5', 'gpt-5[high]'])(
  'the tokens of %s are priced by kind, as an estimate',
  async (model) => {
    // $1.25, $0.125 and $10 for a million.
    const cost = await costOf(used(model, { input: 8_000, cacheRead: 40_000, output: 2_000 }));
    expect(cost).toEqual({ tokens: 50_000, usd: expect.closeTo(0.01 + 0.005 + 0.02, 6), isEstimate: true });
  },
);

test('a model with no price stops a budget in dollars, and no other', async () => {
  const spent = { agent: 'codex', seconds: 1, ...(await costOf(used('our-own-model'))) };
  const allowance = (limits) => {
    const budget = new Budget({ time: 1000, ...limits });
    budget.spending.push(spent);
    return budget.allowsMore();
  };
  expect(allowance({ usd: 100 }).reason).toMatch(/our-own-model has no known price. Set budget.tokens/);
  expect(allowance({ tokens: 100_000 })).toEqual({ ok: true });
});

test('a sum says when it is estimated, and when a part is missing', () => {
  const priced = { agent: 'codex', seconds: 1, tokens: 5, usd: 1.5 };
  expect(formatCost(total([priced]))).toBe('$1.50');
  expect(formatCost(total([{ ...priced, isEstimate: true }]))).toBe('$1.50 (est.)');
  expect(formatCost(total([priced, { agent: 'other', seconds: 1 }]))).toBe('at least $1.50');
});
