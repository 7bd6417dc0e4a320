import { scaleLinear } from 'd3-scale';
import { round, uniq } from 'es-toolkit';
import type { VNode } from 'preact';

const HEIGHT = 220;
const MARGIN = { top: 14, bottom: 44 };

type Corner = [x: number, y: number];

export interface Point {
  x: number;
  /** Absent where nothing was measured; such a point is a cross on the axis. */
  y: number | undefined;
  style: 'marked' | 'plain' | 'origin';
  title: string;
}

interface ChartProps {
  label: string;
  points: Point[];
  line: Corner[];
  /** A level to compare with. */
  rule: { y: number; label: string };
  /** More values that the vertical axis must reach. */
  spans?: number[];
  legend: { origin?: string; marked: string; plain: string; missing: string };
}

/** Horizontal places are percentages, so the chart fits any width and its text keeps its size. */
export function Chart({ label, points, line, rule, spans = [], legend }: ChartProps): VNode {
  const [xs, ys] = [points.map(({ x }) => x), [...points.flatMap(({ y }) => y ?? []), rule.y, ...spans]];
  const across = scaleLinear([Math.min(...xs), Math.max(...xs)], [4, 96]);
  const floor = HEIGHT - MARGIN.bottom;
  const up = scaleLinear([Math.min(...ys), Math.max(...ys)], [floor, MARGIN.top]).nice(4);
  const left = (x: number): string => `${round(across(x), 2)}%`;
  const top = (y: number): number => round(up(y), 1);
  const largest = Math.max(...ys.map(Math.abs));
  const tickText = up.tickFormat(4, largest >= 1e4 || (largest > 0 && largest < 0.01) ? '~s' : '~f');
  return (
    <figure class="chart">
      <svg role="img" aria-label={label} width="100%" height={HEIGHT}>
        {up.ticks(4).map((y) => (
          <g key={y}>
            <line class="grid" x1="0" x2="100%" y1={top(y)} y2={top(y)} />
            <text x="-8" y={top(y) + 4} text-anchor="end">
              {tickText(y)}
            </text>
          </g>
        ))}
        {uniq(across.ticks(Math.min(8, xs.length)).filter(Number.isInteger)).map((x) => (
          <text key={x} x={left(x)} y={HEIGHT - 4} text-anchor="middle">
            {x}
          </text>
        ))}
        <line class="rule" x1="0" x2="100%" y1={top(rule.y)} y2={top(rule.y)} />
        {line.slice(1).map(([x, y], index) => {
          const [fromX, fromY] = line[index] as Corner;
          return <line class="trend" x1={left(fromX)} y1={top(fromY)} x2={left(x)} y2={top(y)} />;
        })}
        {points.map((point) => (
          <svg x={left(point.x)} y={point.y === undefined ? floor + 20 : top(point.y)}>
            <title>{point.title}</title>
            <Marker {...point} />
          </svg>
        ))}
      </svg>
      <figcaption class="line remark">
        {legend.origin && <span class="key-origin">{legend.origin}</span>}
        <span class="key-marked">{legend.marked}</span>
        <span class="key-plain">{legend.plain}</span>
        <span class="key-missing">{legend.missing}</span>
        <span class="key-rule">{rule.label}</span>
      </figcaption>
    </figure>
  );
}

function Marker({ y, style }: Point): VNode {
  if (y === undefined)
    return (
      <text class="missing" text-anchor="middle">
        ×
      </text>
    );
  if (style === 'origin') return <path class={style} d="M0 -8 8 0 0 8 -8 0z" />;
  return <circle class={style} r={style === 'marked' ? 6 : 4} />;
}
