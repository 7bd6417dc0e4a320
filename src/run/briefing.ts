// What both prompts say: the task, and where the work stands. Never a transcript, so prompts do not grow with the rounds.

import path from 'node:path';
import type { Image } from '../agents/agent.ts';
import { instructionsFor } from '../config/rules.ts';
import type { Session } from '../session/session.ts';
import { fenced } from '../support/markdown.ts';
import { clip } from '../support/text.ts';
import { openDoubts } from '../judge/result.ts';
import { describeFinding, findingsOf } from '../judge/score.ts';
import type { HeardRemark } from './events.ts';
import type { Materials } from './issue/materials.ts';
import { gatherMaterials } from './issue/materials.ts';
import type { Run } from './run.ts';
import { lastReviewed, type Round, type RunState, resultsOf } from './state.ts';

const LONGEST_POINTS = 60_000;
const LONGEST_REMARKS = 60_000;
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
type Briefed = Pick<Run, 'brief' | 'rules'> & { state?: RunState };

export async function briefingFor(
  run: Session & Briefed & Pick<Run, 'forge' | 'issue'>,
  agent: string,
  round: number,
): Promise<Briefing> {
  const { forge, issue, workspace, state } = run;
  const materials = await gatherMaterials({
    forge,
    issue,
    texts: state?.remarks.map(({ body }) => body) ?? [],
    root: workspace.project.root,
    dir: path.join(workspace.dir, 'materials'),
    signal: workspace.signal,
  });
  for (const caveat of materials.caveats) if (!state?.notes.includes(caveat)) await run.note(caveat);
  return { context: contextFor(run, agent, round, materials), images: materials.images };
}

export function contextFor(
  { brief, rules, state }: Briefed,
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

/** What sent the work back, why `previous` did not pass, and the last review's findings. Empty if there is none. */
export function openPoints(state: RunState, previous: Round | undefined): string {
  const points = listOpenPoints(state, previous);
  return points && fenced(points);
}

export function listOpenPoints(state: RunState, previous: Round | undefined): string {
  const reviewed = lastReviewed(state);
  const verdict = reviewed?.decision?.outcome === 'passed' ? undefined : reviewed?.verdicts.at(-1);
  // A round that changed nothing leaves the reasons before it standing.
  const lastChanged = state.rounds.findLast(({ decision }) => decision && decision.outcome !== 'no_change');
  const points = new Set([
    ...(state.isCutOff ? [CUT_OFF] : []),
    ...(state.question ? [`The ${state.question.role} asked: ${state.question.text}`] : []),
    ...state.feedback.map(({ text }) => text),
    ...[previous, previous && lastChanged].flatMap((round) => round?.decision?.reasons ?? []),
    ...(verdict && reviewed ? openDoubts(resultsOf(reviewed), verdict).map(({ text }) => text) : []),
    ...(verdict ? findingsOf(verdict).map(describeFinding) : []),
  ]);
  return clip([...points].map((point) => `- ${point}`).join('\n'), LONGEST_POINTS);
}
