import type { TargetedPointerEvent } from "preact";
import { oneLine, px } from "../format";
import { Icon } from "../ui/Icon";
import type { Column, SortKey } from "../wire";

export interface Sorting {
  keys: SortKey[];
  onChange: (keys: SortKey[]) => void;
}

/** Steps a column through ascending, descending and unsorted, alone or beside the other keys. */
export function cycleSort({ keys, onChange }: Sorting, column: string, keepOthers: boolean): void {
  const current = keys.find((key) => key.column === column);
  const next = current?.descending ? [] : [{ column, descending: current !== undefined }];
  if (!keepOthers) onChange(next);
  else onChange(current ? keys.flatMap((key) => (key === current ? next : [key])) : [...keys, ...next]);
}

interface Props {
  column: Column;
  left: number;
  width: number;
  sorting?: Sorting;
  onResize: (width: number) => void;
}

export function Header({ column, left, width, sorting, onResize }: Props) {
  const key = sorting?.keys.find((key) => key.column === column.name);
  const drag = ({ currentTarget: handle, clientX, pointerId }: TargetedPointerEvent<HTMLElement>) => {
    handle.setPointerCapture(pointerId);
    handle.onpointermove = (event) => onResize(Math.max(48, width + event.clientX - clientX));
    handle.onlostpointercapture = () => (handle.onpointermove = null);
  };
  return (
    <div
      role="columnheader"
      class={`head ${column.kind}`}
      aria-sort={key && (key.descending ? "descending" : "ascending")}
      style={{ left: px(left), width: px(width) }}
    >
      <button
        tabIndex={-1}
        disabled={!sorting || column.kind === "nested"}
        title={`${column.name}: ${column.type}`}
        onClick={(event) => sorting && cycleSort(sorting, column.name, event.shiftKey)}
      >
        <span class="name">
          <span>{oneLine(column.name)}</span>
          {key && <Icon name={key.descending ? "down" : "up"} />}
        </span>
        <span class="type">{column.type}</span>
      </button>
      <div class="resize" onPointerDown={drag} />
    </div>
  );
}
