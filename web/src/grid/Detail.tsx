import { digits } from "../format";
import { useCall } from "../task";
import { IconButton } from "../ui/Icon";
import { CopyButton, Status } from "../ui/Status";
import type { Cell, Column, View } from "../wire";
import { Tree, Value } from "./Value";

interface Props {
  view: View;
  row: number;
  column: Column;
  onClose: () => void;
}

/** The whole of the value under the cursor. */
export function Detail({ view, row, column, onClose }: Props) {
  const task = useCall("rows", { view, columns: [column.name], offset: row, limit: 1, whole: true });
  const answered = task.value?.request;
  const cell = answered?.offset === row && answered.columns[0] === column.name ? task.value?.rows[0]?.[0] : undefined;
  return (
    <aside class="detail" aria-label="Value">
      <header>
        <div>
          <h2>{column.name}</h2>
          <p class="dim">row {digits(row + 1)}</p>
        </div>
        {typeof cell === "string" && <CopyButton text={cell} label="Copy the value" />}
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      <Status task={task} doing="Reading" />
      <div class="whole">{cell !== undefined && <Whole cell={cell} column={column} />}</div>
      <p class="type">{column.type}</p>
    </aside>
  );
}

function Whole({ cell, column }: { cell: Cell; column: Column }) {
  if (!cell) return <Value cell={cell} />;
  return column.kind === "nested" ? <Tree json={cell} /> : <pre>{cell}</pre>;
}
