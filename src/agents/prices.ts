// Dollars for an agent that reports only tokens.
import { mapValues, sum } from 'es-toolkit';
import type { Spent } from '../journal/spending.ts';
import type { AgentAnswer, Usage } from './agent.ts';

/** Some models cost more for a long request. Usage is a sum of many, so it is priced as requests of this size. */
const USUAL_REQUEST = 100_000;

export async function costOf(answer: AgentAnswer): Promise<Pick<Spent, 'tokens' | 'usd' | 'isEstimate' | 'unpriced'>> {
  const { tokens, usd, failure, usage = [{ input: tokens ?? 0 }] } = answer;
  if (usd !== undefined || !tokens) return { tokens, usd };
  const prices = await Promise.all(usage.map(priceOf));
  const unpriced = usage.find((_, index) => prices[index] === undefined);
  if (!unpriced) return { tokens, usd: sum(prices as number[]), isEstimate: true };
  // An agent that names its cost at the end of a turn names none when it is cut off.
  return failure ? { tokens } : { tokens, unpriced: unpriced.model ?? '' };
}

async function priceOf({
  model,
  input,
  cacheRead = 0,
  cacheWrite = 0,
  output = 0,
}: Usage): Promise<number | undefined> {
  if (!model) return undefined;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const all = {
    input_tokens: input + cacheRead + cacheWrite,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    output_tokens: output,
  };
  const requests = Math.max(1, all.input_tokens / USUAL_REQUEST);
  const each = mapValues(all, (tokens) => Math.floor(tokens / requests));
  // A gateway may put the maker's name first, and an agent its effort last.
  const price = calcPrice(each, model.replace(/^(?:.*\/|(?:[a-z]+\.)+)|\[.*\]$/g, ''));
  return price ? price.total_price * requests : undefined;
}
