import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import { call, upload } from "./api";
import { Opened } from "./Opened";
import { toggleTheme, useDrop } from "./shell";
import { Panel, tabInAddress, Tabs } from "./Tabs";
import { useCall, useTask } from "./task";
import { Icon, IconButton } from "./ui/Icon";
import { Empty, Status } from "./ui/Status";
import { Workbench } from "./views/Workbench";
import type { Reading, Source } from "./wire";

export function App() {
  const listing = useCall("sources", {});
  const [added, setAdded] = useState<Source[]>([]);
  const sources = useMemo(() => {
    // A source that is read anew takes the place of its earlier self.
    const all = [...(listing.value?.sources ?? []), ...added];
    return [...new Map(all.map((source) => [source.id, source])).values()];
  }, [listing.value, added]);
  const shared = useMemo(() => repeated(sources.map(({ name }) => name)), [sources]);
  const [chosen, setChosen] = useState<string>();
  const source = sources.find(({ id }) => id === chosen) ?? sources[0];
  const [tab, setTab] = useState(tabInAddress);
  useEffect(() => {
    document.title = source ? `${source.name} · inlay` : "inlay";
  }, [source]);

  const [adding, start] = useTask();
  const add = useCallback(
    (files: File[]) =>
      start(async (control) => {
        for (const file of files) {
          const dropped = await upload(file, control);
          setAdded((old) => [...old, dropped]);
          setChosen(dropped.id);
        }
      }),
    [start],
  );
  const reread = (id: string, reading: Reading) =>
    start(async (control) => {
      const changed = await call("reread", { source: id, reading }, control);
      setAdded((old) => [...old, changed]);
    });
  const dragging = useDrop(add);
  const picker = useRef<HTMLInputElement>(null);
  const pick = () => picker.current?.click();
  const sqlError = listing.value?.sql_error;

  return (
    <>
      <header class="bar">
        <h1>
          <img src="icon.svg" alt="" />
          <span>inlay</span>
        </h1>
        <div class="sources">
          {source && (
            <select aria-label="Source" value={source.id} onChange={(event) => setChosen(event.currentTarget.value)}>
              {sources.map(({ id, name, table }) => (
                <option key={id} value={id}>
                  {shared.has(name) ? `${name} (${table})` : name}
                </option>
              ))}
            </select>
          )}
          <IconButton icon="plus" label="Open a file" onClick={pick} />
        </div>
        <Tabs current={tab} onChoose={setTab} />
        <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget: input }) => {
            add([...(input.files ?? [])]);
            input.value = "";
          }}
        />
      </header>
      <Status task={listing} doing="Starting" />
      <Status task={adding} doing="Adding" />
      <main>
        {source && (
          <Opened
            key={JSON.stringify(source)}
            source={source}
            tab={tab}
            onReading={(reading) => reread(source.id, reading)}
          />
        )}
        {listing.value && !source && tab !== "workbench" && <Welcome onPick={pick} />}
        {listing.value && (
          <Panel tab="workbench" current={tab}>
            {sqlError ? <Empty title="No SQL">{sqlError}</Empty> : <Workbench sources={sources} chosen={source} />}
          </Panel>
        )}
      </main>
      {dragging && <div class="dropping">Drop to open</div>}
    </>
  );
}

function repeated(names: string[]): Set<string> {
  return new Set(names.toSorted().filter((name, i, sorted) => name === sorted[i + 1]));
}

function Welcome({ onPick }: { onPick: () => void }) {
  return (
    <section class="panel welcome">
      <Empty title="Drop a file anywhere">
        <p>Parquet, CSV, JSON, Excel, Avro or Arrow, of any size. It stays on this machine.</p>
        <button class="primary" onClick={onPick}>
          <Icon name="plus" />
          Choose a file
        </button>
        <p>
          A dropped file is copied first. <code>inlay view PATH</code> opens a large file, a folder or a URL where it
          is.
        </p>
      </Empty>
    </section>
  );
}
