export interface Quantity {
  value: number;
  unit: string;
}

const QUANTITY = /^(?!.?0x\w)([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*((?:[%°/]|\p{L})*)$/iu;
const NANOSECONDS = new Map(Object.entries({ ns: 1, us: 1e3, µs: 1e3, μs: 1e3, ms: 1e6, s: 1e9 }));

/** Gives nothing for text that could be misread, such as `1,234`, `1m30s` or `0x10`: it is never cut short to a number. */
export function parseQuantity(text: string): Quantity | undefined {
  const [, digits, unit = ''] = QUANTITY.exec(text.trim()) ?? [];
  return Number.isFinite(Number(digits)) ? { value: Number(digits), unit } : undefined;
}

/** Timers switch from `1.2s` to `900ms` by themselves. No other change of unit is safe to convert: a KB has two sizes. */
export function inUnit({ value, unit }: Quantity, wanted: string): number | undefined {
  if (unit === wanted) return value;
  const [from, to] = [NANOSECONDS.get(unit), NANOSECONDS.get(wanted)];
  return from && to ? (value * from) / to : undefined;
}
