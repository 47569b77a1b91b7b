import { call, type RequestOf } from "../api";
import { useTask, type Task } from "../task";
import type { Download } from "../wire";
import { Menu } from "./Menu";

export const formats = {
  parquet: "Parquet",
  csv: "CSV",
  tsv: "TSV",
  json: "JSON",
  jsonl: "JSON lines",
  xlsx: "Excel",
  avro: "Avro",
  arrow: "Arrow",
};

/** The server writes the whole file before the download starts, so a failure saves nothing. */
export function useExport(): [Task<Download>, (request: RequestOf<"export">) => void] {
  const [task, start] = useTask<Download>();
  const save = (request: RequestOf<"export">) =>
    start(async (control) => {
      const download = await call("export", request, control);
      Object.assign(document.createElement("a"), { href: download.url, download: download.name }).click();
      return download;
    });
  return [task, save];
}

export function ExportMenu({ disabled, onChoose }: { disabled: boolean; onChoose: (format: string) => void }) {
  return (
    <Menu icon="download" label="Export" disabled={disabled}>
      {(close) =>
        Object.entries(formats).map(([format, label]) => (
          <button
            key={format}
            class="item"
            aria-label={label}
            onClick={() => {
              close();
              onChoose(format);
            }}
          >
            {label}
            <span class="dim">.{format}</span>
          </button>
        ))
      }
    </Menu>
  );
}
