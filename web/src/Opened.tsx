import { useState } from "preact/hooks";
import { Panel, type Tab } from "./Tabs";
import { useCall } from "./task";
import { Empty, Status } from "./ui/Status";
import { Columns } from "./views/Columns";
import { Converter } from "./views/Converter";
import { Layout } from "./views/Layout";
import { ReadingMenu } from "./views/Reading";
import { Rows } from "./views/Rows";
import type { Reading, Source } from "./wire";

interface Props {
  source: Source;
  tab: Tab;
  onReading: (reading: Reading) => void;
}

/** The views of one source, which share a filter. */
export function Opened({ source, tab, onReading }: Props) {
  const task = useCall("table", { view: { source: source.id } });
  const table = task.value;
  // A hidden view keeps the filter that it last showed, so that it does no work unseen.
  const [where, onWhere] = useState("");
  const [shown, setShown] = useState<Partial<Record<Tab, string>>>({});
  if (shown[tab] !== where) setShown({ ...shown, [tab]: where });

  const options = <ReadingMenu reading={source.reading} onReading={onReading} />;
  if (!table) {
    return (
      <section class="panel" inert={tab === "workbench"}>
        <Status task={task} doing={`Opening ${source.name}`} />
        {task.status === "failed" && (
          <Empty title={`${source.name} cannot be read`}>{!/\.parquet$/i.test(source.name) && options}</Empty>
        )}
      </section>
    );
  }
  const props = (view: Tab) => ({ source, table, onWhere, where: view === tab ? where : (shown[view] ?? "") });
  return (
    <>
      <Panel tab="rows" current={tab}>
        <Rows {...props("rows")} />
      </Panel>
      <Panel tab="columns" current={tab}>
        <Columns {...props("columns")} />
      </Panel>
      <Panel tab="layout" current={tab}>
        <Layout {...props("layout")} />
      </Panel>
      <Panel tab="converter" current={tab}>
        <Converter source={source} table={table} options={options} />
      </Panel>
    </>
  );
}
