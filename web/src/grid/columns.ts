import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { clamp } from "../format";
import { useVirtual } from "../ui/virtual";
import type { Column } from "../wire";
import type { Tiles } from "./tiles";

const characterWidth = 7.6;
const padding = 22;

function naturalWidth({ name, type }: Column, longest = 8): number {
  const heading = Math.max(name.length * 7.4 + 14, Math.min(type.length, 18) * 6.7);
  return Math.ceil(clamp(Math.max(heading, longest * characterWidth), 40, 340) + padding);
}

/** Virtualises the columns, each as wide as its values or as the user dragged it. */
export function useColumns(scroller: RefObject<HTMLElement | null>, columns: Column[], tiles: Tiles, gutter: number) {
  const [dragged, setDragged] = useState(new Map<string, number>());
  const across = useVirtual(scroller, {
    horizontal: true,
    count: columns.length,
    overscan: 2,
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    estimateSize: (i) => {
      const column = columns[i] as Column;
      return dragged.get(column.name) ?? naturalWidth(column, tiles.longest.get(i));
    },
  });
  const { longest } = tiles;
  useLayoutEffect(() => {
    if (longest.size > 0 || dragged.size > 0) across.measure();
  }, [across, longest, dragged]);
  return { across, resize: (column: Column, width: number) => setDragged(new Map(dragged).set(column.name, width)) };
}
