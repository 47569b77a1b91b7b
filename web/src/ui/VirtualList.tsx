import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { px } from "../format";
import { useVirtual } from "./virtual";

interface Props<T> {
  items: T[];
  itemHeight: number;
  label: string;
  children: (item: T, index: number) => ComponentChildren;
}

/** A scrolling list that renders only the items in view. */
export function VirtualList<T>({ items, itemHeight, label, children }: Props<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtual(scroller, { count: items.length, estimateSize: () => itemHeight, overscan: 4 });
  return (
    <div ref={scroller} class="virtual-list">
      <div role="list" aria-label={label} style={{ height: px(virtual.getTotalSize()) }}>
        {virtual.getVirtualItems().map(({ index, start }) => (
          <div key={index} role="listitem" style={{ top: px(start), height: px(itemHeight) }}>
            {children(items[index] as T, index)}
          </div>
        ))}
      </div>
    </div>
  );
}
