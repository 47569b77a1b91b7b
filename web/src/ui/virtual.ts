import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

interface Options {
  count: number;
  estimateSize: (index: number) => number;
  horizontal?: boolean;
  overscan: number;
  paddingStart?: number;
  scrollPaddingStart?: number;
}

/** Binds TanStack Virtual to Preact: the component renders again when other items come into view. */
export function useVirtual(
  scroller: RefObject<HTMLElement | null>,
  options: Options,
): Virtualizer<HTMLElement, HTMLElement> {
  const [, setRenders] = useState(0);
  const all = {
    ...options,
    getScrollElement: () => scroller.current,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => setRenders((n) => n + 1),
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLElement, HTMLElement>(all));
  virtualizer.setOptions(all);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}
