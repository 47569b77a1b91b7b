import type { RequestOf } from "../api";
import { bytes, digits, plural } from "../format";
import { Value } from "../grid/Value";
import { useCall } from "../task";
import { Facts, Status } from "../ui/Status";
import { VirtualList } from "../ui/VirtualList";
import type { Chunk } from "../wire";

/** One column chunk, down to its pages. */
export function ChunkCard({ request, colour }: { request: RequestOf<"chunk">; colour: string }) {
  const task = useCall("chunk", request);
  return (
    <section class="card chunk" aria-label="Column chunk" style={{ "--colour": colour }}>
      <header>
        <h2>{request.column}</h2>
        <span class="dim">in row group {request.row_group}</span>
      </header>
      <Status task={task} doing="Reading pages" />
      {task.value && task.status !== "failed" && <Pages {...task.value} />}
    </section>
  );
}

function Pages({ pages = [], ...chunk }: Chunk) {
  const indexes = [
    chunk.has_column_index && "column",
    chunk.has_offset_index && "offset",
    chunk.has_bloom_filter && "bloom",
  ];
  return (
    <>
      <Facts
        facts={{
          Stored: `${bytes(chunk.compressed_bytes)}, ${chunk.codec}`,
          Uncompressed: bytes(chunk.uncompressed_bytes),
          NULL: chunk.null_count === null ? "not recorded" : digits(chunk.null_count),
          Min: chunk.min === null ? "not recorded" : <Value cell={chunk.min} />,
          Max: chunk.max === null ? "not recorded" : <Value cell={chunk.max} />,
          Indexes: indexes.filter(Boolean).join(", ") || "none",
        }}
      />
      <h3>{plural(pages.length, "page")}</h3>
      <div class="pages" aria-hidden="true">
        {pages.slice(0, 2000).map(({ type, compressed_bytes }, i) => (
          <span
            key={i}
            class={type === "dictionary" ? "dictionary" : undefined}
            style={{ flexGrow: compressed_bytes }}
          />
        ))}
      </div>
      <VirtualList items={pages} itemHeight={26} label="Pages">
        {(page) => (
          <div class="item">
            <span class="name">
              {page.type.replace("_", " ")} <span class="type">{page.encoding}</span>
            </span>
            <span class="dim">{plural(page.num_values, "value")}</span>
            <span class="figure">{bytes(page.compressed_bytes)}</span>
          </div>
        )}
      </VirtualList>
    </>
  );
}
