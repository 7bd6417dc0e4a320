// Which doubts a verdict accepts. Each is named by its id.
import { oneLine } from '../support/text.ts';
import type { Acceptance, Doubt } from './doubts.ts';
import type { Verdict } from './verdict.ts';

/** Fewer characters are in nearly any text. */
const SHORTEST_QUOTE = 6;

export interface Accepting {
  acceptances: Acceptance[];
  /** Why the others do not count, for the reviewer. */
  rejections: string[];
}

/** `askingWords` are the texts that may be quoted: the issue, and the maintainers' remarks. */
export function acceptancesIn(
  { accepted, changesBehavior, withdrawnProbes = [] }: Verdict,
  doubts: Doubt[],
  askingWords: string[],
  reviewer: Pick<Acceptance, 'name' | 'round'>,
): Accepting {
  const withdrawals = withdrawnProbes.flatMap(({ file, reason }) =>
    doubts
      .filter(({ kind, place }) => kind === 'probe' && place?.file === file)
      .map(({ id }) => ({ doubt: id, reason })),
  );
  const claims: Verdict['accepted'] = [...accepted, ...withdrawals];
  const accepting: Accepting = { acceptances: [], rejections: [] };
  const isDenied = (doubt: Doubt): boolean => doubt.isBehavior === true && !changesBehavior;
  for (const doubt of doubts.filter(isDenied)) {
    const isClaimed =
      doubt.accepted?.by === 'reviewer' || claims.some(({ doubt: id }) => id.toLowerCase() === doubt.id);
    const why = `${doubt.id} shows that behavior changes, so it is not accepted while "changesBehavior" is false.`;
    if (isClaimed) accepting.rejections.push(why);
  }
  for (const { doubt: id, reason, asked } of claims) {
    const doubt = doubts.find((one) => one.id === id.toLowerCase());
    // The prompt said that accepting these does not count, and a second look would not change that.
    if (doubt && (doubt.accepted || doubt.beyondReviewer || isDenied(doubt))) continue;
    const isQuoted = asked !== undefined && isQuoteOf(asked, askingWords);
    if (!doubt) accepting.rejections.push(`There is no doubt "${oneLine(id, 80)}". Name each by its own id.`);
    else if (doubt.needsQuote && !isQuoted) accepting.rejections.push(describeBadQuote(doubt, asked));
    else
      accepting.acceptances.push({
        covers: doubt.covers,
        by: 'reviewer',
        ...reviewer,
        reason,
        ...(isQuoted && { asked }),
      });
  }
  return accepting;
}

export function isQuoteOf(quote: string, texts: string[]): boolean {
  const wanted = bare(quote).replace(/[.,;:!?]+$/, '');
  const isIn = (text: string): boolean => (wanted.length < SHORTEST_QUOTE ? text === wanted : text.includes(wanted));
  return wanted !== '' && texts.map(bare).some(isIn);
}

/** Without case, spacing, and the marks that Markdown and quoting add. */
function bare(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s`*"'“”‘’]/g, '');
}

function describeBadQuote({ id }: Doubt, asked: string | undefined): string {
  const why = asked
    ? `"${oneLine(asked, 200)}" is not a passage of the issue or of a maintainer's remark`
    : 'its acceptance has no "asked"';
  return `${id} is not accepted, because ${why}. Copy the words that ask for it, or leave it open.`;
}
