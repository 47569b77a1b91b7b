import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { bytes, commandLine, plural, stem } from "../format";
import { Grid } from "../grid/Grid";
import { useCall } from "../task";
import { formats, useExport } from "../ui/Export";
import { Icon } from "../ui/Icon";
import { Command, Notes, Status } from "../ui/Status";
import { VirtualList } from "../ui/VirtualList";
import type { Column, Source, Table } from "../wire";

const codecs = ["zstd", "snappy", "gzip", "brotli", "lz4", "none"];
const commonTypes = [
  ...["string", "int32", "int64", "double", "decimal(18,2)", "decimal(38,9)", "bool", "date"],
  ...["timestamp(us)", "timestamp(us,utc)", "timestamp(ns)", "time(us)", "uuid", "json"],
];

type Types = Record<string, string>;

function equivalent(source: Source, output: string, types: Types, compression?: string): string {
  const asPath = (path: string) => (/^-./.test(path) ? `./${path}` : path);
  return commandLine([
    ...["inlay", "convert", ...source.paths.map(asPath), asPath(output), ...source.flags],
    ...Object.entries(types).flatMap(([name, type]) => ["--type", `${name}=${type}`]),
    ...(compression ? ["--compression", compression] : []),
  ]);
}

interface Props {
  source: Source;
  table: Table;
  /** The control for how the source is read. */
  options: ComponentChildren;
}

export function Converter({ source, table, options }: Props) {
  const [types, setTypes] = useState<Types>({});
  const [format, setFormat] = useState(table.format === "parquet" ? "csv" : "parquet");
  const [codec, setCodec] = useState("");
  const task = useCall("table", { view: { source: source.id, types } });
  const [exporting, save] = useExport();
  const compression = format === "parquet" && codec ? codec : undefined;
  const name = stem(source.name) + (format === table.format ? ".converted" : "");
  const command = equivalent(source, `${name}.${format}`, types, compression);
  const typed = ["parquet", "avro", "arrow"].includes(table.format);
  const preview = task.value;
  return (
    <div class="converter">
      <aside>
        <header>
          <h2>
            Types <span class="dim">{typed ? "as stored" : "as inferred"}</span>
          </h2>
          {!typed && options}
        </header>
        <TypeEditor columns={table.columns} types={types} onChange={setTypes} />
        <div class="output">
          <Select label="Format" value={format} options={Object.entries(formats)} onChange={setFormat} />
          {format === "parquet" && (
            <Select
              label="Compression"
              value={codec}
              options={[["", "default"], ...codecs.map((codec): [string, string] => [codec, codec])]}
              onChange={setCodec}
            />
          )}
          <button
            class="primary"
            disabled={task.status !== "done"}
            onClick={() => save({ view: { source: source.id, types }, name, format, compression })}
          >
            <Icon name="download" />
            <span>
              Download {name}.{format}
            </span>
          </button>
          {exporting.status === "done" && exporting.value && (
            <p class="dim" role="status">
              Wrote {plural(exporting.value.num_rows, "row")} in {bytes(exporting.value.size_bytes)}, from{" "}
              {bytes(table.size_bytes)}.
            </p>
          )}
        </div>
      </aside>
      <div class="preview">
        <Command text={command} />
        <Status task={task} doing="Applying the types" />
        <Status task={exporting} doing="Converting" />
        {preview && <Notes notes={preview.notes} />}
        {preview && (
          <Grid view={preview.request.view} rows={preview.num_rows} columns={preview.columns}>
            {plural(preview.num_rows, "row")}
          </Grid>
        )}
      </div>
    </div>
  );
}

interface SelectProps {
  label: string;
  value: string;
  options: [value: string, text: string][];
  onChange: (value: string) => void;
}

function Select({ label, value, options, onChange }: SelectProps) {
  return (
    <label>
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

function TypeEditor({
  columns,
  types,
  onChange,
}: {
  columns: Column[];
  types: Types;
  onChange: (types: Types) => void;
}) {
  const change = (column: Column, type: string) => {
    const others = Object.entries(types).filter(([name]) => name !== column.name);
    onChange(Object.fromEntries(type && type !== column.type ? [...others, [column.name, type]] : others));
  };
  return (
    <>
      <datalist id="types">
        {commonTypes.map((type) => (
          <option key={type} value={type} />
        ))}
      </datalist>
      <VirtualList items={columns} itemHeight={36} label="Types">
        {(column) => (
          <label class="item">
            <span class="name" title={column.name}>
              {column.name}
            </span>
            <input
              list="types"
              aria-label={`Type of ${column.name}`}
              spellcheck={false}
              placeholder={column.type}
              defaultValue={Object.hasOwn(types, column.name) ? types[column.name] : ""}
              onChange={(event) => change(column, event.currentTarget.value.trim())}
            />
          </label>
        )}
      </VirtualList>
    </>
  );
}
