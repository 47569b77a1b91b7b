import { useMemo, useState } from "preact/hooks";
import { bytes, digits, largest, percent, plural, share, sum } from "../format";
import { useCall } from "../task";
import { Filter } from "../ui/Filter";
import { Command, Empty, Facts, Notes, Status } from "../ui/Status";
import { VirtualList } from "../ui/VirtualList";
import type { DataFile, RowGroup } from "../wire";
import { ChunkCard } from "./ChunkCard";
import type { ViewProps } from "./props";
import { colourOf, ColumnSizes, RowGroups } from "./RowGroups";

export function Layout({ source, table, where, onWhere }: ViewProps) {
  const listing = useCall("files", { source: source.id });
  const [file, setFile] = useState(0);
  const files = listing.value?.files;
  if (files?.length === 0) {
    return (
      <Empty title="Only Parquet has a layout">
        <p>This source has no row groups or column chunks. The Converter turns it into a file that does.</p>
      </Empty>
    );
  }
  return (
    <>
      <div class="toolbar">
        <Filter where={where} onWhere={onWhere} columns={table.columns} />
      </div>
      <div class="sheet layout">
        <Status task={listing} doing="Listing files" />
        {files && (files.length > 1 || files[0]?.partition) && <Files files={files} chosen={file} onChoose={setFile} />}
        {files && <FileLayout key={file} source={source.id} file={files[file]?.path ?? ""} where={where} />}
        {files && <Check source={source.id} />}
      </div>
    </>
  );
}

function Files({ files, chosen, onChoose }: { files: DataFile[]; chosen: number; onChoose: (file: number) => void }) {
  const partitions = useMemo(() => new Set(files.map(({ partition }) => partition).filter(Boolean)).size, [files]);
  const biggest = useMemo(() => largest(files.map(({ size_bytes }) => size_bytes)), [files]);
  return (
    <section class="card files">
      <header>
        <h2>{plural(files.length, "file")}</h2>
        {partitions > 0 && <span class="dim">in {plural(partitions, "partition")}</span>}
      </header>
      <VirtualList items={files} itemHeight={28} label="Files">
        {({ path, partition, size_bytes, num_rows }, i) => (
          <button class="item" aria-pressed={i === chosen} title={path} onClick={() => onChoose(i)}>
            {partition && <span class="tag">{partition}</span>}
            <span class="name">{path.split(/[/\\]/).at(-1)}</span>
            <span class="dim">{plural(num_rows, "row")}</span>
            <span class="meter" style={{ "--share": share(size_bytes, biggest) }} />
            <span class="figure">{bytes(size_bytes)}</span>
          </button>
        )}
      </VirtualList>
    </section>
  );
}

function skipping(groups: RowGroup[]): string {
  const skipped = groups.filter((group) => group.skipped);
  const size = (some: RowGroup[]) => sum(some.map(({ sizes }) => sum(sizes)));
  return `The filter skips ${digits(skipped.length)} of ${digits(groups.length)}, or ${percent(size(skipped), size(groups))} of the bytes`;
}

function FileLayout({ source, file, where }: { source: string; file: string; where: string }) {
  const [{ group, column }, setChoice] = useState({ group: 0, column: 0 });
  const task = useCall("layout", { source, file, column, where });
  const layout = task.value;
  const name = layout?.columns[column]?.name;
  return (
    <>
      <Status task={task} doing="Reading the footer" />
      {layout && (
        <section class="card summary" aria-label="Summary">
          <Facts
            facts={{
              Size: bytes(layout.size_bytes),
              Rows: digits(layout.num_rows),
              "Row groups": digits(layout.row_groups.length),
              Footer: bytes(layout.footer_bytes),
              Compression: layout.codecs.join(", ") || "–",
              "Written by": layout.created_by || "not recorded",
            }}
          />
          {layout.metadata?.map(({ key, value }, i) => (
            <details key={i}>
              <summary>{key}</summary>
              <pre>{value}</pre>
            </details>
          ))}
        </section>
      )}
      {layout && layout.row_groups.length > 0 && name !== undefined && (
        <>
          <section class="card picture">
            <header>
              <h2>Row groups</h2>
              <span class={layout.request.where ? "accent" : "dim"}>
                {layout.request.where ? skipping(layout.row_groups) : "Set a filter to see which ones it skips"}
              </span>
            </header>
            <RowGroups
              layout={layout}
              column={layout.request.column}
              group={group}
              onChoose={(group, column) => setChoice({ group, column })}
            />
          </section>
          <section class="card sizes">
            <header>
              <h2>Columns</h2>
              <span class="dim">Choose one for its ranges and pages</span>
            </header>
            <ColumnSizes layout={layout} column={column} onChoose={(column) => setChoice({ group, column })} />
          </section>
          <ChunkCard
            request={{ source, row_group: layout.row_groups[group]?.index ?? 0, column: name }}
            colour={colourOf(column)}
          />
        </>
      )}
    </>
  );
}

function Check({ source }: { source: string }) {
  const [pages, setPages] = useState(false);
  const task = useCall("check", { source, pages });
  const found = task.value;
  return (
    <section class="card check" aria-label="Check">
      <header>
        <h2>Check</h2>
        {!pages && <button onClick={() => setPages(true)}>Check every page</button>}
      </header>
      <Status task={task} doing="Checking" />
      {found && (
        <>
          <Notes notes={found.problems} tone="failure" />
          {found.advice.map(({ message, command }, i) => (
            <div key={i} class="advice">
              <p>{message}</p>
              {command && <Command text={command} />}
            </div>
          ))}
          {found.problems.length === 0 && (
            <p class="dim">No damage found in {found.request.pages ? "any page" : "the footer"}.</p>
          )}
        </>
      )}
    </section>
  );
}
