import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp } from "../format";
import { Scale } from "./scale";

export const rowHeight = 28;
export const headerHeight = 46;

export interface RowScroll {
  /** Pixels of rows above the viewport. */
  offset: number;
  /** Pixels of rows that the viewport holds. */
  viewport: number;
  /** The height that makes the scroller scroll. */
  height: number;
  onScroll: () => void;
  moveTo: (offset: number) => void;
}

/** Vertical scrolling through any number of rows. */
export function useRowScroll(scroller: RefObject<HTMLElement | null>, rows: number): RowScroll {
  const [viewport, setViewport] = useState(0);
  const [offset, setOffset] = useState(0);
  const last = useRef({ offset: 0, scrollTop: 0, timer: 0 });
  const scale = new Scale(rows * rowHeight, viewport);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const measure = () => setViewport(Math.max(0, element.clientHeight - headerHeight));
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [scroller]);

  const settle = (wanted: number, element: HTMLElement) => {
    last.current.offset = clamp(wanted, 0, scale.maxOffset);
    last.current.scrollTop = element.scrollTop;
    setOffset(last.current.offset);
  };
  const moveTo = (wanted: number) => {
    if (!scroller.current) return;
    scroller.current.scrollTo({ top: scale.scrollAt(clamp(wanted, 0, scale.maxOffset)) });
    settle(wanted, scroller.current);
  };
  const onScroll = () => {
    const element = scroller.current;
    if (!element || element.scrollTop === last.current.scrollTop) return;
    settle(scale.follow(last.current.offset, last.current.scrollTop, element.scrollTop), element);
    // Small steps move the scrollbar further than their share, so it is put back in a pause.
    clearTimeout(last.current.timer);
    last.current.timer = window.setTimeout(() => moveTo(last.current.offset), 250);
  };
  return { offset: Math.min(offset, scale.maxOffset), viewport, height: scale.height, onScroll, moveTo };
}
