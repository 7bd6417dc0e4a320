// From several runs of the harness to the figures that are recorded.
import { median } from 'es-toolkit';
import type { Measured } from '../events.ts';
import { Crash } from '../harness-runner.ts';
import { inUnit, type Quantity } from './quantity.ts';
import type { Reading } from './reader.ts';

const MOST_SECONDARY = 100;

type Units = Record<string, string>;

export function metricUnitsOf({ quantities }: Reading): Units {
  return Object.fromEntries([...quantities].flatMap(([name, { unit }]) => (unit ? [[name, unit]] : [])));
}

/** In the baseline's unit. */
export function metricOf(reading: Reading, units: Units): number {
  const value = valueIn(reading, reading.name, units);
  if (value !== undefined) return value;
  const { unit } = reading.quantities.get(reading.name) as Quantity;
  throw new Crash(
    `The harness printed ${reading.name} in "${unit}", but the baseline in "${units[reading.name] ?? ''}".`,
  );
}

/** A secondary metric counts only if every run printed it. */
export function mediansOf(readings: Reading[], units: Units): Measured {
  const last = readings.at(-1) as Reading;
  const secondary = [...last.quantities.keys()].flatMap((name): [string, number][] => {
    const values = readings.flatMap((reading) => valueIn(reading, name, units) ?? []);
    return name !== last.name && values.length === readings.length ? [[name, median(values)]] : [];
  });
  return {
    metric: median(readings.map((reading) => metricOf(reading, units))),
    secondary: Object.fromEntries(secondary.slice(0, MOST_SECONDARY)),
    hints: last.hints,
  };
}

function valueIn({ quantities }: Reading, name: string, units: Units): number | undefined {
  const quantity = quantities.get(name);
  return quantity && inUnit(quantity, Object.hasOwn(units, name) ? (units[name] as string) : '');
}
