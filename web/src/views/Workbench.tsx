import { useEffect, useRef, useState } from "preact/hooks";
import { call } from "../api";
import { oneLine, plural, sqlName } from "../format";
import { Grid } from "../grid/Grid";
import { useTask } from "../task";
import { ExportMenu, useExport } from "../ui/Export";
import { Icon } from "../ui/Icon";
import { Menu } from "../ui/Menu";
import { Empty, Notes, Status } from "../ui/Status";
import type { QueryResult, Source } from "../wire";
import type { Catalog, Editor } from "./editor";

// Session storage ends with the tab. Local storage would hand the queries to whichever
// program listens on this port next.
const historyKey = "history";
const readHistory = () => JSON.parse(sessionStorage.getItem(historyKey) ?? "[]") as string[];

function remember(query: string): string[] {
  const history = [query, ...readHistory().filter((old) => old !== query)].slice(0, 100);
  sessionStorage.setItem(historyKey, JSON.stringify(history));
  return history;
}

/** How many sources are opened to offer their columns. */
const maxCompleted = 20;

function sample({ table }: Source): string {
  return `SELECT *\nFROM ${sqlName(table)}\nLIMIT 1000`;
}

export function Workbench({ sources, chosen }: { sources: Source[]; chosen?: Source }) {
  const host = useRef<HTMLDivElement>(null);
  const [history, setHistory] = useState(readHistory);
  const [task, start] = useTask<QueryResult & { query: string }>();
  const [exporting, save] = useExport();
  const run = (query: string) => {
    if (!query.trim()) return;
    setHistory(remember(query));
    start(async (control) => ({ ...(await call("query", { query }, control)), query }));
  };
  const editor = useEditor(host, history[0] ?? (chosen ? sample(chosen) : "SELECT 42 AS answer"), sources, run);
  const result = task.status === "failed" || task.status === "cancelled" ? undefined : task.value;
  const exportAs = (format: string) => {
    if (result)
      save({ ...(result.truncated ? { query: result.query } : { view: result.view }), format, name: "result" });
  };
  return (
    <>
      <div class="toolbar">
        <button class="primary" disabled={!editor} title="Ctrl+Enter" onClick={() => run(editor?.query() ?? "")}>
          <Icon name="play" />
          Run
        </button>
        <div class="tables">
          {sources.map((source) => (
            <button
              key={source.id}
              class="tag"
              title={`Query ${source.name}`}
              onClick={() => editor?.setText(sample(source))}
            >
              {source.table}
            </button>
          ))}
        </div>
        <Menu icon="history" label="History" disabled={history.length === 0}>
          {(close) =>
            history.map((query) => (
              <button
                key={query}
                class="item past"
                title={query}
                onClick={() => {
                  close();
                  editor?.setText(query);
                }}
              >
                <span class="name">{oneLine(query.replace(/\s+/g, " "))}</span>
              </button>
            ))
          }
        </Menu>
        <ExportMenu disabled={task.status !== "done"} onChoose={exportAs} />
      </div>
      <div class="editor" ref={host} />
      <Status task={task} doing="Running" />
      <Status task={exporting} doing="Exporting" />
      {result && <Result {...result} />}
      {task.status === "idle" && (
        <Empty title="Ask in DuckDB's SQL">
          <p>
            Each source is a table, and <code>t</code> is all of them. <kbd>Ctrl</kbd> <kbd>Enter</kbd> runs the query,
            or the selected part of it.
          </p>
        </Empty>
      )}
    </>
  );
}

function Result({ view, table, truncated, milliseconds }: QueryResult) {
  const rows = plural(table.num_rows, "row");
  const time = milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
  return (
    <>
      <Notes notes={table.notes} />
      <Grid key={view.source} view={view} rows={table.num_rows} columns={table.columns}>
        {truncated ? `First ${rows} in ${time}. Export has them all.` : `${rows} in ${time}`}
      </Grid>
    </>
  );
}

function useEditor(
  host: { current: HTMLElement | null },
  text: string,
  sources: Source[],
  run: (query: string) => void,
) {
  const [editor, setEditor] = useState<Editor>();
  const first = useRef({ text, run });
  useEffect(() => {
    let made: Editor | undefined;
    void import("./editor").then(({ createEditor }) => {
      if (!host.current) return;
      made = createEditor(host.current, first.current.text, () => first.current.run(made?.query() ?? ""));
      setEditor(made);
    });
    return () => made?.destroy();
  }, [host]);

  useEffect(() => {
    if (!editor) return;
    const controller = new AbortController();
    const catalog: Catalog = {};
    for (const { id, table } of sources.slice(0, maxCompleted)) {
      call("table", { view: { source: id } }, controller).then(
        ({ columns }) => editor.setCatalog(Object.assign(catalog, { [table]: columns.map(({ name }) => name) })),
        () => undefined, // A source that cannot be read has no completions; a query on it gives the reason.
      );
    }
    return () => controller.abort();
  }, [editor, sources]);
  return editor;
}
