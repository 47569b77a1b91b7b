import { useMemo } from "preact/hooks";
import { bytes, digits, largest, oneLine, percent, plural, share, sum } from "../format";
import { VirtualList } from "../ui/VirtualList";
import type { Layout, RowGroup } from "../wire";
import { placeRanges, type Placed } from "./ranges";

export const colourOf = (column: number): string => `var(--series-${column % 8})`;

interface Props {
  layout: Layout;
  /** The column whose bounds the layout holds. */
  column: number;
  group: number;
  onChoose: (group: number, column: number) => void;
}

/** Each row group as a bar of its chunks, beside its range of one column. */
export function RowGroups({ layout, column, group, onChoose }: Props) {
  const { row_groups: groups, columns } = layout;
  const widest = useMemo(() => largest(groups.map(({ sizes }) => sum(sizes))), [groups]);
  const ranges = useMemo(() => placeRanges(groups, columns[column]?.kind ?? "other"), [groups, columns, column]);
  return (
    <div class="groups">
      <div class="group labels" aria-hidden="true">
        <span>#</span>
        <span>Rows</span>
        <span>Column chunks by stored size</span>
        <span>Range of {columns[column]?.name}</span>
      </div>
      <VirtualList items={groups} itemHeight={38} label="Row groups">
        {(rowGroup, i) => (
          <button
            class={rowGroup.skipped ? "group skipped" : "group"}
            aria-pressed={i === group}
            aria-label={`Row group ${rowGroup.index}, ${plural(rowGroup.num_rows, "row")}${rowGroup.skipped ? ", skipped" : ""}`}
            onClick={(event) => onChoose(i, Number((event.target as HTMLElement).dataset.column ?? column))}
          >
            <span class="dim">{rowGroup.index}</span>
            <span>{rowGroup.skipped ? <span class="tag">skipped</span> : digits(rowGroup.num_rows)}</span>
            <span class="chunks" style={{ width: share(sum(rowGroup.sizes), widest) }}>
              {rowGroup.sizes.map((size, c) => (
                <span
                  key={c}
                  data-column={c}
                  class={c === column ? "chosen" : undefined}
                  title={`${columns[c]?.name ?? ""}: ${bytes(size)}`}
                  style={{ flexGrow: size, background: colourOf(c) }}
                />
              ))}
            </span>
            <Range group={rowGroup} placed={ranges[i]} />
          </button>
        )}
      </VirtualList>
    </div>
  );
}

function Range({ group: { min, max }, placed }: { group: RowGroup; placed?: Placed }) {
  if (!placed || min === null || max === null) return <span class="range dim">no statistics</span>;
  const [from, to] = placed;
  return (
    <span class="range" title={`${min} to ${max}`}>
      <span class="bounds">
        <span>{oneLine(min)}</span>
        <span>{oneLine(max)}</span>
      </span>
      <span class="axis">
        <span style={{ left: `calc(${from} * (100% - 4px))`, width: `calc(${to - from} * (100% - 4px) + 4px)` }} />
      </span>
    </span>
  );
}

/** The columns by their share of the file, which is also the key to the colours. */
export function ColumnSizes({
  layout,
  column,
  onChoose,
}: {
  layout: Layout;
  column: number;
  onChoose: (column: number) => void;
}) {
  const sizes = useMemo(
    () => layout.columns.map((_, c) => sum(layout.row_groups.map(({ sizes }) => sizes[c] ?? 0))),
    [layout],
  );
  const total = sum(sizes);
  return (
    <VirtualList items={layout.columns} itemHeight={28} label="Columns by size">
      {({ name }, c) => (
        <button class="item" aria-pressed={c === column} onClick={() => onChoose(c)}>
          <span class="swatch" style={{ background: colourOf(c) }} />
          <span class="name">{name}</span>
          <span class="figure">{bytes(sizes[c] ?? 0)}</span>
          <span class="figure dim">{percent(sizes[c] ?? 0, total)}</span>
        </button>
      )}
    </VirtualList>
  );
}
