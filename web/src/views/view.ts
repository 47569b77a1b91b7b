import { useLayoutEffect, useState } from "preact/hooks";
import { call } from "../api";
import { useTask } from "../task";
import type { SortKey, Source, Table, View } from "../wire";

/** A table of more rows shows the start of a view first, since computing all of it takes a while. */
const largeTable = 200_000;
const startRows = 1000;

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
      for (const limit of whole.rows > largeTable ? [startRows, undefined] : [undefined]) {
        const view = { ...whole.view, where, sort, limit };
        const rows = (await call("table", { view }, control)).num_rows;
        setShown({ view, rows, partial: rows === limit });
        if (rows !== limit) return;
      }
    });
  }, [start, whole, where, sort]);
  return { task, ...shown };
}
