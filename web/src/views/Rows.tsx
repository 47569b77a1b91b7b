import { useMemo, useState } from "preact/hooks";
import { digits, plural, stem } from "../format";
import { Grid } from "../grid/Grid";
import { ExportMenu, useExport } from "../ui/Export";
import { Filter } from "../ui/Filter";
import { Menu } from "../ui/Menu";
import { Empty, Notes, Status } from "../ui/Status";
import { VirtualList } from "../ui/VirtualList";
import type { Column, SortKey } from "../wire";
import type { ViewProps } from "./props";
import { useView } from "./view";

export function Rows({ source, table, where, onWhere }: ViewProps) {
  const [sort, setSort] = useState<SortKey[]>([]);
  const [hidden, setHidden] = useState(new Set<string>());
  const columns = useMemo(() => table.columns.filter(({ name }) => !hidden.has(name)), [table, hidden]);
  const { task, view, rows, partial } = useView(source, table, where, sort);
  const [exporting, save] = useExport();
  const count = rows === table.num_rows ? plural(rows, "row") : `${digits(rows)} of ${plural(table.num_rows, "row")}`;
  const chosen = hidden.size > 0 ? columns.map(({ name }) => name) : undefined;
  return (
    <>
      <div class="toolbar">
        <Filter where={where} onWhere={onWhere} columns={table.columns} />
        {table.notes.length > 0 && (
          <Menu icon="note" label={plural(table.notes.length, "note")}>
            {() => <Notes notes={table.notes} />}
          </Menu>
        )}
        <Menu icon="rows" label={chosen ? `${digits(columns.length)} of ${digits(table.columns.length)}` : "Columns"}>
          {() => <ColumnChoice columns={table.columns} hidden={hidden} onChange={setHidden} />}
        </Menu>
        <ExportMenu
          disabled={columns.length === 0 || task.status !== "done"}
          onChoose={(format) => save({ view, columns: chosen, format, name: stem(source.name) })}
        />
      </div>
      <Status task={task} doing={sort.length > 0 ? "Sorting" : "Filtering"} />
      <Status task={exporting} doing="Exporting" />
      {columns.length === 0 ? (
        <Empty title="No columns to show" />
      ) : (
        <Grid view={view} rows={rows} columns={columns} sorting={{ keys: sort, onChange: setSort }}>
          {partial ? `The first ${plural(rows, "row")}` : count}
        </Grid>
      )}
    </>
  );
}

interface ChoiceProps {
  columns: Column[];
  hidden: Set<string>;
  onChange: (hidden: Set<string>) => void;
}

function ColumnChoice({ columns, hidden, onChange }: ChoiceProps) {
  const [search, setSearch] = useState("");
  const found = columns.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const show = (some: Column[], shown: boolean) => {
    const next = new Set(hidden);
    for (const { name } of some) {
      if (shown) next.delete(name);
      else next.add(name);
    }
    onChange(next);
  };
  return (
    <div class="choice">
      <div class="choice-tools">
        <input
          type="search"
          aria-label="Find a column"
          placeholder="Find a column"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <button onClick={() => show(found, true)}>All</button>
        <button onClick={() => show(found, false)}>None</button>
      </div>
      <VirtualList items={found} itemHeight={30} label="Columns to show">
        {(column) => (
          <label class="item">
            <input
              type="checkbox"
              checked={!hidden.has(column.name)}
              onChange={(event) => show([column], event.currentTarget.checked)}
            />
            <span class="name">{column.name}</span>
            <span class="type">{column.type}</span>
          </label>
        )}
      </VirtualList>
    </div>
  );
}
