import type { Kind, RowGroup } from "../wire";

/** Where a row group's bounds lie on an axis from 0 to 1. */
export type Placed = [from: number, to: number];

/** Places bounds by value, or by rank where they are text or not all finite. For drawing only. */
export function placeRanges(groups: RowGroup[], kind: Kind): (Placed | undefined)[] {
  const bounds = [...new Set(groups.flatMap(({ min, max }) => (min === null || max === null ? [] : [min, max])))];
  const measure = kind === "number" ? (text: string) => Number(text.replace(/inf.*/i, "Infinity")) : Date.parse;
  const measurable = kind === "number" || (kind === "time" && bounds.every((bound) => !Number.isNaN(measure(bound))));
  bounds.sort(measurable ? (a, b) => measure(a) - measure(b) : undefined);
  const byValue = measurable && bounds.every((bound) => Number.isFinite(measure(bound)));
  const values = byValue ? bounds.map((bound) => measure(bound)) : bounds.map((_, rank) => rank);
  const low = values[0] ?? 0;
  const width = (values.at(-1) ?? 0) - low;
  const places = new Map(bounds.map((bound, i) => [bound, width > 0 ? ((values[i] ?? 0) - low) / width : 0.5]));
  return groups.map(({ min, max }) =>
    min === null || max === null ? undefined : [places.get(min) ?? 0, places.get(max) ?? 1],
  );
}
