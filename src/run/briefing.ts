// What the prompts about an issue share: the task, and where the work stands. Never a transcript, so they do not grow.

import path from 'node:path';
import { uniq } from 'es-toolkit';
import type { Image } from '../agents/agent.ts';
import { instructionsFor } from '../config/rules.ts';
import type { Issue } from '../forge/forge.ts';
import { resultsOf } from '../judge/dossier.ts';
import { doubtForAuthor } from '../judge/doubts.ts';
import { openDoubts } from '../judge/result.ts';
import { describeFinding, findingsOf } from '../judge/score.ts';
import type { Session } from '../session/session.ts';
import { fenced } from '../support/markdown.ts';
import { clip, oneLine } from '../support/text.ts';
import type { HeardRemark } from './events.ts';
import type { Materials } from './issue/materials.ts';
import { gatherMaterials } from './issue/materials.ts';
import type { Run } from './run.ts';
import { lastReviewed, type Round, type RunState } from './state.ts';

const LONGEST_POINTS = 60_000;
const LONGEST_REMARKS = 60_000;
const LONGEST_CLAIMS = 20_000;
const MOST_QUESTIONS = 3;
const CUT_OFF =
  'The last attempt at this task was cut off. Its edits are in your files, unfinished and unchecked. Read `git diff base`, keep what is right, and finish the job.';
const NO_MATERIALS: Materials = { images: [], text: '', caveats: [] };

export interface Briefing {
  /** The values of config/prompts/context.md. */
  context: object;
  images: Image[];
}

/** Without `state`, nobody has said or asked anything. */
type Briefed = Pick<Run, 'brief' | 'rules'> & { state?: RunState; issue?: Pick<Issue, 'id' | 'url'> };

export async function briefingFor(
  run: Session & Briefed & Pick<Run, 'forge' | 'issue' | 'state'>,
  agent: string,
  round: number,
): Promise<Briefing> {
  const { forge, issue, workspace, state } = run;
  const materials = await gatherMaterials({
    forge,
    issue,
    texts: state.remarks.map(({ body }) => body),
    pull: state.pull?.number ?? state.heardOn,
    dir: path.join(workspace.dir, 'materials'),
    signal: workspace.signal,
  });
  for (const caveat of materials.caveats) if (!state.notes.includes(caveat)) await run.note(caveat);
  return { context: contextFor(run, agent, round, materials), images: materials.images };
}

export function contextFor(
  { brief, rules, state, issue }: Briefed,
  agent: string,
  round: number,
  materials: Materials = NO_MATERIALS,
): object {
  const { remarks = [], questions = [], earlierMerge } = state ?? {};
  const asked = questions.slice(-MOST_QUESTIONS).map(({ role, text }) => `The ${role} asked:\n${text}`);
  return {
    round,
    program: rules.program,
    ...instructionsFor(rules, agent),
    address: issue ? addressOf(issue) : '',
    issue: fenced(brief.text),
    materials: materials.text && fenced(materials.text),
    images: materials.images.length > 0 && fenced(materials.images.map(({ name }) => name).join('\n')),
    caveats: [...brief.caveats, ...materials.caveats],
    earlierMerge: earlierMerge
      ? fenced(`${earlierMerge.title}\n${earlierMerge.url}, commit ${earlierMerge.commit}`)
      : '',
    questions: asked.length > 0 && fenced(asked.join('\n\n')),
    remarks: remarks.length > 0 && fenced(clip(remarks.map(describeRemark).join('\n\n'), LONGEST_REMARKS)),
  };
}

/** A local issue's path is outside the agent's checkout, and would only mislead. */
function addressOf({ id, url }: Pick<Issue, 'id' | 'url'>): string {
  return /^https?:/.test(url)
    ? `issue #${id}, ${url}`
    : `the local issue ${oneLine(id)}, which has no address to link to`;
}

function describeRemark({ author, place, file, line, body }: HeardRemark): string {
  const where = {
    issue: 'on the issue',
    conversation: 'on the pull request',
    review: 'in a review',
    change_request: 'requesting changes',
    inline: `on ${file}${line ? `:${line}` : ''}`,
    say: 'on the command line',
  }[place];
  return `${author}, ${where}: ${body}`;
}

export function describeClaims({ claims }: RunState): string {
  return claims.length > 0 ? fenced(clip(claims.map(describeRemark).join('\n\n'), LONGEST_CLAIMS)) : '';
}

export function pointsForImplementer(state: RunState): string {
  const points = listOpenPoints(state, state.rounds.at(-1));
  return points && fenced(points);
}

/** Without the doubts, which are raised afresh for each round. */
export function pointsForReviewer(state: RunState): string {
  const points = asList([...whatSentItBack(state), ...lastFindings(state)]);
  return points && fenced(points);
}

/** What sent the work back, why `previous` did not pass, and the last review's findings. Empty if there is none. */
export function listOpenPoints(state: RunState, previous: Round | undefined): string {
  const reviewed = lastReviewed(state);
  // A round that changed nothing leaves the reasons before it standing.
  const lastChanged = state.rounds.findLast(({ decision }) => decision && decision.outcome !== 'no_change');
  const points = [
    ...whatSentItBack(state),
    ...[previous, previous && lastChanged].flatMap((round) => round?.decision?.reasons ?? []),
    ...(reviewed ? openDoubts(resultsOf(reviewed)).map(doubtForAuthor) : []),
  ];
  // The findings of a review that passed are no reason for a round, but stay open through one.
  return asList(points.length > 0 ? [...points, ...lastFindings(state)] : []);
}

function whatSentItBack({ isCutOff, question, feedback }: RunState): string[] {
  return [
    ...(isCutOff ? [CUT_OFF] : []),
    ...(question ? [`The ${question.role} asked: ${question.text}`] : []),
    ...feedback.map(({ text }) => text),
  ];
}

function lastFindings(state: RunState): string[] {
  return (lastReviewed(state)?.verdicts.slice(-1) ?? []).flatMap(findingsOf).map(describeFinding);
}

function asList(points: string[]): string {
  return clip(
    uniq(points)
      .map((point) => `- ${point}`)
      .join('\n'),
    LONGEST_POINTS,
  );
}
