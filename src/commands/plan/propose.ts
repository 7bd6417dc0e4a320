// The planner's turn, on a disposable copy of the base.

import { agentFor } from '../../agents/profiles.ts';
import { renderPrompt } from '../../agents/prompt.ts';
import { type Question, questionIn } from '../../agents/question.ts';
import { type TurnResult, takeTurn } from '../../agents/turn.ts';
import { instructionsFor } from '../../config/rules.ts';
import { AGENT_SETTINGS } from '../../config/special-files.ts';
import type { Forge, Issue } from '../../forge/forge.ts';
import { briefingFor } from '../../run/briefing.ts';
import type { HeardRemark } from '../../run/events.ts';
import { fold } from '../../run/fold.ts';
import { issueText, visibleText } from '../../run/issue/text.ts';
import type { Session } from '../../session/session.ts';
import { MOST_PARTS, readAnswer } from './answer.ts';
import type { Part } from './plan-file.ts';

export interface Commission {
  forge: Forge;
  issue: Issue;
  baseBranch: string;
  /** What the user asks of the plan, if anything. */
  say: string;
  logDir: string;
}

export async function askPlanner(
  session: Session,
  { forge, issue, baseBranch, say, logDir }: Commission,
): Promise<TurnResult<Part[] | Question>> {
  const { workspace, settings } = session;
  const agent = agentFor(settings, 'planner', 1);
  const base = await workspace.origin.fetch(baseBranch);
  const checkout = workspace.checkout('planner');
  const brief = issueText(issue);
  for (const text of brief.caveats) await session.note(text);
  const state = { ...fold([]), remarks: remarksOn(issue, say) };
  const { context, images } = await briefingFor({ ...session, forge, issue, brief, state }, agent, 1);
  return takeTurn<Part[] | Question>(session, {
    agent,
    role: 'planner',
    round: 1,
    checkout,
    images,
    dir: logDir,
    async prepare() {
      await workspace.reset(checkout, { base, commit: base });
      // Their hooks and servers would run commands for an agent that is only to read.
      checkout.remove(AGENT_SETTINGS);
    },
    prompt: (complaint, planner) =>
      renderPrompt('planner', {
        ...context,
        ...instructionsFor(session.rules, planner),
        mostParts: MOST_PARTS,
        complaint,
      }),
    read(message) {
      const question = questionIn(message);
      return question ? { value: question } : readAnswer(message);
    },
  });
}

/** There is no journal, so nothing needs a digest to notice an edit. */
function remarksOn({ comments }: Issue, say: string): HeardRemark[] {
  const written = comments
    .filter(({ isMaintainer }) => isMaintainer)
    .map(({ id, author, body }): HeardRemark => ({ id, author, place: 'issue', body: visibleText(body), digest: '' }));
  return say ? [...written, { id: 'say', author: 'The maintainer', place: 'say', body: say, digest: '' }] : written;
}
