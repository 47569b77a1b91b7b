import { useState } from "preact/hooks";
import { digits, largest, percent, plural, share } from "../format";
import { Value } from "../grid/Value";
import { useCall } from "../task";
import { Filter } from "../ui/Filter";
import { Empty, Status } from "../ui/Status";
import type { Bin, ColumnProfile, View } from "../wire";
import type { ViewProps } from "./props";

/** Columns are profiled some at a time, so that a wide table shows its first ones early. */
const groupSize = 24;

export function Columns({ source, table, where, onWhere }: ViewProps) {
  const [search, setSearch] = useState("");
  const [groups, setGroups] = useState(1);
  const names = table.columns.map(({ name }) => name).filter((name) => name.toLowerCase().includes(search));
  const left = names.length - groups * groupSize;
  return (
    <>
      <div class="toolbar">
        <Filter where={where} onWhere={onWhere} columns={table.columns} />
        <input
          type="search"
          aria-label="Find a column"
          placeholder="Find a column"
          onInput={(event) => setSearch(event.currentTarget.value.toLowerCase())}
        />
      </div>
      {names.length === 0 && <Empty title="No such column" />}
      <div class="sheet" hidden={names.length === 0}>
        <div class="profiles">
          {Array.from({ length: Math.min(groups, Math.ceil(names.length / groupSize)) }, (_, i) => (
            <Group
              key={i}
              view={{ source: source.id, where }}
              columns={names.slice(i * groupSize, (i + 1) * groupSize)}
            />
          ))}
        </div>
        {left > 0 && (
          <button class="more" onClick={() => setGroups(groups + 1)}>
            Show more ({plural(left, "column")} left)
          </button>
        )}
      </div>
    </>
  );
}

function Group({ view, columns }: { view: View; columns: string[] }) {
  const task = useCall("describe", { view, columns });
  return (
    <>
      <Status task={task} doing="Reading the columns" />
      {task.status === "done" &&
        task.value?.columns.filter(isTelling).map((profile) => <Profile key={profile.name} {...profile} />)}
    </>
  );
}

/** The members of a struct or list have their own cards, so its own could only tell of its NULLs. */
const isTelling = ({ type, null_count }: ColumnProfile) => null_count > 0 || !type.endsWith(">");

function Profile({ name, type, count, null_count, min, max, histogram, common, ...profile }: ColumnProfile) {
  const distinct = profile.distinct_count;
  const entries = count + null_count;
  return (
    <article class="card profile" aria-label={name}>
      <header>
        <h2 title={name}>{name}</h2>
        <span class="type" title={type}>
          {type}
        </span>
      </header>
      {histogram.length > 0 && <Histogram bins={histogram} />}
      {histogram.length === 0 && common.length > 0 && <Frequent bins={common} total={count} />}
      {histogram.length + common.length === 0 && (
        <p class="chart nothing">
          {count === 0 ? "No values" : distinct === null ? "Its members follow" : "No value repeats"}
        </p>
      )}
      <dl>
        <dt>Min</dt>
        <dd title={min ?? undefined}>{min === null ? "–" : <Value cell={min} />}</dd>
        <dt>Max</dt>
        <dd title={max ?? undefined}>{max === null ? "–" : <Value cell={max} />}</dd>
        <dt>Distinct</dt>
        <dd>{distinct === null ? "–" : (profile.distinct_estimated ? "about " : "") + digits(distinct)}</dd>
        <dt>NULL</dt>
        <dd class={null_count > 0 ? "some-null" : undefined}>
          {null_count > 0 ? `${digits(null_count)} (${percent(null_count, entries)})` : "0"}
        </dd>
        {profile.nan_count > 0 && (
          <>
            <dt>NaN</dt>
            <dd class="some-null">{digits(profile.nan_count)}</dd>
          </>
        )}
      </dl>
    </article>
  );
}

function Histogram({ bins }: { bins: Bin[] }) {
  const tallest = largest(bins.map(({ count }) => count));
  return (
    <div class="chart histogram" role="img" aria-label="Histogram">
      {bins.map(({ label, count }, i) => (
        <div key={i} title={`${label}: ${plural(count, "value")}`}>
          {count > 0 && <div style={{ height: share(count, tallest) }} />}
        </div>
      ))}
    </div>
  );
}

function Frequent({ bins, total }: { bins: Bin[]; total: number }) {
  return (
    <ol class="chart frequent" aria-label="Most frequent values">
      {bins.slice(0, 5).map(({ label, count }) => (
        <li key={label} title={`${label}: ${plural(count, "value")}`} style={{ "--share": share(count, total) }}>
          <span>
            <Value cell={label} />
          </span>
          <span>{percent(count, total)}</span>
        </li>
      ))}
    </ol>
  );
}
