import type { VirtualItem } from "@tanstack/virtual-core";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../api";
import { clamp, digits, px } from "../format";
import { useTask } from "../task";
import { Empty, Failure, Status } from "../ui/Status";
import type { Cell, Column, View } from "../wire";
import { useColumns } from "./columns";
import { Detail } from "./Detail";
import { cycleSort, Header, type Sorting } from "./Header";
import { Jump } from "./Jump";
import { moved, type Position } from "./keys";
import { headerHeight, rowHeight, useRowScroll } from "./scroll";
import { useTiles } from "./tiles";
import { Value } from "./Value";

interface Props {
  view: View;
  rows: number;
  columns: Column[];
  sorting?: Sorting;
  /** What the footer says of the rows. */
  children: ComponentChildren;
}

/** A table of any height and width. Another view starts again at its first row. */
export function Grid({ view, rows, columns, sorting, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [id] = useState(() => crypto.randomUUID());
  const [wanted, setCursor] = useState<Position>({ row: 0, column: 0 });
  const cursor = { row: clamp(wanted.row, 0, rows - 1), column: clamp(wanted.column, 0, columns.length - 1) };
  const current = rows > 0 ? columns[cursor.column] : undefined;
  const [expanded, setExpanded] = useState(false);
  const [copying, startCopy] = useTask();

  const tiles = useTiles(view, columns);
  const gutter = 22 + 7.5 * digits(rows).length;
  const { across, resize } = useColumns(scroller, columns, tiles, gutter);
  const down = useRowScroll(scroller, rows);
  const first = Math.floor(down.offset / rowHeight);
  const last = Math.min(rows, Math.ceil((down.offset + down.viewport) / rowHeight)) - 1;
  const visible = across.getVirtualItems();
  const [left, right] = [visible[0]?.index ?? 0, visible.at(-1)?.index ?? -1];
  useLayoutEffect(() => tiles.show({ first, last }, { first: left, last: right }), [tiles, first, last, left, right]);

  const viewKey = JSON.stringify({ ...view, limit: undefined });
  useLayoutEffect(() => {
    scroller.current?.scrollTo({ top: 0 });
    setCursor(({ column }) => ({ row: 0, column }));
    if (document.activeElement === document.body) scroller.current?.focus({ preventScroll: true });
  }, [viewKey]);

  const go = (to: Position, toTop = false) => {
    const next = { row: clamp(to.row, 0, rows - 1), column: clamp(to.column, 0, columns.length - 1) };
    const top = next.row * rowHeight;
    down.moveTo(toTop ? top : clamp(down.offset, top + rowHeight - down.viewport, top));
    across.scrollToIndex(next.column);
    setCursor(next);
    scroller.current?.focus();
  };
  const copy = (column: Column) =>
    startCopy(async (control) => {
      const request = { view, columns: [column.name], offset: cursor.row, limit: 1, whole: true };
      await navigator.clipboard.writeText((await call("rows", request, control)).rows[0]?.[0] ?? "");
    });
  const onKeyDown = (event: KeyboardEvent) => {
    const to = moved(event, cursor, Math.max(1, last - first - 1));
    const command = event.ctrlKey || event.metaKey;
    if (!current || event.altKey) return;
    if (to) go(to);
    else if (event.key === "Enter" || event.key === "Escape") setExpanded(event.key === "Enter" && !expanded);
    else if (event.key === "c" && command) copy(current);
    else if (event.key.toLowerCase() === "s" && !command && sorting) cycleSort(sorting, current.name, event.shiftKey);
    else return;
    event.preventDefault();
  };

  const cellAt = (row: number, item: VirtualItem) => (
    <GridCell
      key={item.index}
      item={item}
      kind={columns[item.index]?.kind}
      cell={tiles.cell(row, item.index)}
      id={row === cursor.row && item.index === cursor.column ? id : undefined}
      onSelect={(expand) => {
        setCursor({ row, column: item.index });
        if (expand) setExpanded(true);
      }}
    />
  );
  const width = px(across.getTotalSize());
  return (
    <div class="table">
      {tiles.error && <Failure message={tiles.error} retry={() => tiles.retry()} />}
      <Status task={copying} doing="Copying" />
      <div class="table-body">
        <div
          ref={scroller}
          class="grid"
          role="grid"
          aria-label="Rows"
          tabIndex={0}
          aria-rowcount={rows + 1}
          aria-colcount={columns.length}
          aria-activedescendant={id}
          style={{ "--gutter": px(gutter), "--row": px(rowHeight), "--header": px(headerHeight) }}
          onScroll={down.onScroll}
          onKeyDown={onKeyDown}
        >
          <div class="extent" style={{ width, height: px(down.height + headerHeight) }}>
            <div class="window" style={{ height: px(Math.min(down.viewport, down.height) + headerHeight) }}>
              <div role="row" class="heads" aria-rowindex={1}>
                <div class="gutter" />
                {visible.map(({ index, start, size }) => {
                  const column = columns[index] as Column;
                  const props = { column, sorting, left: start, width: size };
                  return <Header key={index} {...props} onResize={(to) => resize(column, to)} />;
                })}
              </div>
              {Array.from({ length: last - first + 1 }, (_, i) => first + i).map((row) => (
                <div
                  key={row}
                  role="row"
                  class={row === cursor.row ? "row current" : "row"}
                  aria-rowindex={row + 2}
                  style={{ top: px(Math.round(headerHeight + row * rowHeight - down.offset)) }}
                >
                  <div role="rowheader" class="gutter">
                    {digits(row + 1)}
                  </div>
                  {visible.map((item) => cellAt(row, item))}
                </div>
              ))}
            </div>
          </div>
        </div>
        {rows === 0 && <Empty title={view.where ? "No rows match the filter" : "No rows"} />}
        {expanded && current && (
          <Detail view={view} row={cursor.row} column={current} onClose={() => setExpanded(false)} />
        )}
      </div>
      <footer>
        <p role="status">{children}</p>
        <p class="hints">
          <kbd>Enter</kbd> expand {sorting && <kbd>S</kbd>} {sorting && "sort"}
        </p>
        <Jump rows={rows} onJump={(row) => go({ ...cursor, row }, true)} />
      </footer>
    </div>
  );
}

interface CellProps {
  item: VirtualItem;
  kind?: string;
  cell: Cell | undefined;
  /** Only the cell under the cursor has one. */
  id?: string;
  onSelect: (expand: boolean) => void;
}

function GridCell({ item, kind = "", cell, id, onSelect }: CellProps) {
  return (
    <div
      role="gridcell"
      id={id}
      class={`cell ${kind}`}
      aria-colindex={item.index + 1}
      aria-selected={id !== undefined}
      aria-busy={cell === undefined}
      style={{ left: px(item.start), width: px(item.size) }}
      onClick={(event) => onSelect(event.detail > 1 || kind === "nested")}
    >
      {cell !== undefined && <Value cell={cell} />}
    </div>
  );
}
