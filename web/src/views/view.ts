import { useLayoutEffect, useState } from "preact/hooks";
import { call } from "../api";
import { tileColumns } from "../grid/tiles";
import { useTask } from "../task";
import type { SortKey, Source, Table, View } from "../wire";

const startRows = 1000;

/** A large table shows the start of a view first, since computing all of it takes a while. */
const isLarge = ({ num_rows, size_bytes }: Table) => num_rows > 200_000 || size_bytes > 2e6;

interface Shown {
  view: View;
  rows: number;
  /** Whether the view is only the start of the one that was asked for. */
  partial: boolean;
}

/** The view to show of a source. The last good one stays while another is computed, or if that fails. */
export function useView(source: Source, table: Table, where: string, sort: SortKey[]) {
  const [whole] = useState<Shown>({ view: { source: source.id }, rows: table.num_rows, partial: false });
  const [shown, setShown] = useState(whole);
  const [task, start] = useTask();
  useLayoutEffect(() => {
    start(async (control) => {
      if (!where && sort.length === 0) {
        setShown(whole);
        return;
      }
      for (const limit of isLarge(table) ? [startRows, undefined] : [undefined]) {
        const view = { ...whole.view, where, sort, limit };
        const columns = table.columns.slice(0, tileColumns).map(({ name }) => name);
        const rows = (await call("table", { view, columns }, control)).num_rows;
        setShown({ view, rows, partial: rows === limit });
        if (where && rows !== limit) return; // The start of a sort alone has only some columns.
      }
    });
  }, [start, table, whole, where, sort]);
  return { task, ...shown };
}
