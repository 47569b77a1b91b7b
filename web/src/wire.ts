// The shapes of the server's requests and answers. Values of a table travel as text, because
// a JavaScript number cannot hold long integers, decimals or nanoseconds.

export interface Source {
  id: string;
  name: string;
  /** What names it on a command line. */
  paths: string[];
  /** Its table name in SQL. */
  table: string;
  /** How it is read, as a command line says it. */
  flags: string[];
  reading: Reading;
}

/** Options for text and spreadsheets. What is empty or null is guessed. */
export interface Reading {
  delimiter: string;
  charset: string;
  date_format: string;
  sheet: string;
  skip_rows: number | null;
  decimal_comma: boolean | null;
  no_header: boolean;
}

/** A source as it is filtered, sorted and typed. The server computes each view once. */
export interface View {
  source: string;
  where?: string;
  sort?: SortKey[];
  limit?: number;
  types?: Record<string, string>;
}

export interface SortKey {
  column: string;
  descending: boolean;
}

export type Kind = "number" | "time" | "bool" | "nested" | "other";

export interface Column {
  name: string;
  type: string;
  kind: Kind;
}

export interface Table {
  format: string;
  size_bytes: number;
  num_rows: number;
  columns: Column[];
  notes: string[];
}

export type Cell = string | null;

export interface Bin {
  label: string;
  count: number;
}

export interface ColumnProfile {
  name: string;
  type: string;
  count: number;
  null_count: number;
  nan_count: number;
  distinct_count: number | null;
  distinct_estimated: boolean;
  min: Cell;
  max: Cell;
  histogram: Bin[];
  common: Bin[];
}

export interface DataFile {
  path: string;
  partition: string;
  size_bytes: number;
  num_rows: number;
}

export interface RowGroup {
  /** Counted through all the files of the source. */
  index: number;
  num_rows: number;
  /** Stored bytes of each of Layout.columns. */
  sizes: number[];
  skipped: boolean;
  min: Cell;
  max: Cell;
}

export interface Layout {
  size_bytes: number;
  footer_bytes: number;
  metadata: { key: string; value: string }[] | null;
  num_rows: number;
  created_by: string;
  codecs: string[];
  columns: Column[];
  row_groups: RowGroup[];
}

export interface Page {
  type: string;
  encoding: string;
  num_values: number;
  compressed_bytes: number;
}

export interface Chunk {
  codec: string;
  compressed_bytes: number;
  uncompressed_bytes: number;
  null_count: number | null;
  min: Cell;
  max: Cell;
  has_column_index: boolean;
  has_offset_index: boolean;
  has_bloom_filter: boolean;
  pages?: Page[];
}

export interface Findings {
  problems: string[];
  advice: { message: string; command: string }[];
}

export interface QueryResult {
  view: View;
  table: Table;
  truncated: boolean;
  milliseconds: number;
}

export interface Download {
  url: string;
  name: string;
  size_bytes: number;
  num_rows: number;
}

/** What to export: a view with some of its columns, or the whole result of a query. */
export type Exported = { view: View; columns?: string[] } | { query: string };

type Route<Request, Answer> = [Request, Answer];

export interface Routes {
  sources: Route<object, { sources: Source[]; sql_error: string }>;
  reread: Route<{ source: string; reading: Reading }, Source>;
  table: Route<{ view: View; columns?: string[] }, Table>;
  rows: Route<{ view: View; columns: string[]; offset: number; limit: number; whole?: boolean }, { rows: Cell[][] }>;
  describe: Route<{ view: View; columns: string[] }, { columns: ColumnProfile[] }>;
  files: Route<{ source: string }, { files: DataFile[] }>;
  layout: Route<{ source: string; file: string; column: number; where: string }, Layout>;
  chunk: Route<{ source: string; row_group: number; column: string }, Chunk>;
  check: Route<{ source: string; pages: boolean }, Findings>;
  query: Route<{ query: string }, QueryResult>;
  export: Route<Exported & { name: string; format: string; compression?: string }, Download>;
}
