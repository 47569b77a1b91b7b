import { useEffect, useState } from "preact/hooks";
import { sqlName } from "../format";
import type { Column } from "../wire";
import { Icon, IconButton } from "./Icon";

export interface FilterProps {
  where: string;
  onWhere: (where: string) => void;
}

function example(columns: Column[]): string {
  const column = columns.find(({ kind }) => kind === "number") ?? columns[0];
  if (!column) return "Filter";
  const name = /^[a-z_]\w*$/i.test(column.name) ? column.name : sqlName(column.name);
  return `Filter, such as ${name} ${column.kind === "number" ? "> 10" : "IS NOT NULL"}`;
}

/** The condition that the Rows, Columns and Layout views share. It applies on Enter. */
export function Filter({ where, onWhere, columns }: FilterProps & { columns: Column[] }) {
  const [draft, setDraft] = useState(where);
  useEffect(() => setDraft(where), [where]);
  const apply = (text: string) => {
    setDraft(text);
    onWhere(text);
  };
  return (
    <form
      class={where ? "filter applied" : "filter"}
      onSubmit={(event) => {
        event.preventDefault();
        apply(draft.trim());
      }}
    >
      <Icon name="filter" />
      <input
        aria-label="Filter"
        data-key="/"
        placeholder={example(columns)}
        spellcheck={false}
        autocapitalize="off"
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
      {draft !== where ? <kbd>Enter</kbd> : !where && <kbd>/</kbd>}
      {where && <IconButton icon="close" label="Clear the filter" onClick={() => apply("")} />}
    </form>
  );
}
