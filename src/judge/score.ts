import { sumBy } from 'es-toolkit';
import { DIMENSIONS, type Dimension, type Finding, type Severity, type Verdict } from './verdict.ts';

export type Scores = Record<Dimension, number>;

export type Findings = Pick<Verdict, 'requirements' | 'findings'>;

const FLAWLESS = 10;
const POINTS: Record<Severity, number> = { suggestion: 9, minor: 7, major: 4, critical: 1 };

/** The verdict's findings, worst first. An unmet requirement counts as a major correctness finding. */
export function findingsOf(verdict: Findings): Finding[] {
  const unmet = verdict.requirements
    .filter(({ met }) => !met)
    .map(
      ({ text }): Finding => ({ dimension: 'correctness', severity: 'major', problem: `Requirement not met: ${text}` }),
    );
  return [...unmet, ...verdict.findings].sort((a, b) => POINTS[a.severity] - POINTS[b.severity]);
}

/** A dimension is worth its worst finding. */
export function scoreDimensions(findings: Finding[]): Scores {
  const scores = Object.fromEntries(DIMENSIONS.map((dimension) => [dimension, FLAWLESS])) as Scores;
  for (const { dimension, severity } of findings) scores[dimension] = Math.min(scores[dimension], POINTS[severity]);
  return scores;
}

/** Sums whole numbers and divides once, so five suggestions give exactly 9 and not 8.999…. */
export function weightedScore(scores: Scores, percentages: Scores): number {
  return sumBy(DIMENSIONS, (dimension) => scores[dimension] * Math.round(percentages[dimension] * 100)) / 10_000;
}

export function formatScore(score: number | undefined): string {
  if (score === undefined) return '';
  return Number.isInteger(score) ? score.toFixed(1) : String(score);
}

export function describeFinding({ severity, dimension, file, line, problem, fix }: Finding): string {
  const place = file ? ` at ${file}${line ? `:${line}` : ''}` : '';
  return `${severity} (${dimension})${place}: ${problem}${fix ? ` Fix: ${fix}` : ''}`;
}
