import type { FilterProps } from "../ui/Filter";
import type { Source, Table } from "../wire";

/** What every view of the chosen source is given. */
export interface ViewProps extends FilterProps {
  source: Source;
  table: Table;
}
