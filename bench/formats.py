"""Time inlay on awkward text and on the other formats, beside the fastest peer that can do each.

usage: formats.py INLAY [--shape taxi] [--cases gzip,pipe] [--scale 0.25] [--runs 3] [--data DIR]

The method is that of race.py. Peers get the options that they need for the right result; inlay gets none.
Peers write with inlay's default codec for the format.
Inputs are written by peers, and inlay's output is read back by one. Exits 1 if an output is wrong.
"""

import argparse
import gzip
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb
import fastavro
import openpyxl
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import race
from pyarrow import feather

AIM = 2
SHEET_CELLS = 500_000  # openpyxl needs seconds for these

race.IMPORTS |= {
    "pyarrow": race.IMPORTS["pyarrow"] + ", pyarrow.feather",
    "openpyxl": "import openpyxl, pyarrow as pa, pyarrow.parquet as pq",
}


@dataclass
class Case:
    source: Path
    peers: dict[str, str]
    want: str  # query for the right rows
    output: str = "o.parquet"
    read_back: Callable[[Path], pa.Table] = pq.read_table
    piped: bool = False


class Cases:
    """A method for each case. An input is written once and kept beside the race's."""

    def __init__(self, data: Path, out: Path) -> None:
        self.data, self.out, self.parquet = data, out, data / "t.parquet"
        self.rows = f"from '{self.parquet}'"
        self.schema = pq.read_schema(self.parquet)
        self.save = f"'{out}/o.parquet'"

    def input(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.data / name
        if not path.exists():
            draft = path.with_name("draft-" + name)
            write(draft)
            draft.rename(path)
        return path

    def exported(self, name: str, query: str, options: str) -> Path:
        return self.input(name, lambda path: duckdb.sql(f"copy ({query}) to '{path}' ({options})"))

    def csv_peers(self, path: Path | str, duck: str = "", polars: str = "", delimiter: str = ",", point: str = ".") -> dict[str, str]:
        options = (f"parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True, delimiter='{delimiter}'),"
                   f" convert_options=pyarrow.csv.ConvertOptions(decimal_point='{point}')")
        return {
            "duckdb": f'sql("""copy (from read_csv(\'{path}\' {duck})) to {self.save} (compression zstd)""")',
            "polars": f"pl.scan_csv('{path}', try_parse_dates=True {polars}).sink_parquet({self.save})",
            "pyarrow": f"pq.write_table(pyarrow.csv.read_csv('{path}', {options}), {self.save}, compression='zstd')",
        }

    def gzip(self) -> Case:
        def write(path: Path) -> None:
            with (self.data / "t.csv").open("rb") as plain, gzip.open(path, "wb", compresslevel=6) as packed:
                shutil.copyfileobj(plain, packed)

        path = self.input("t.csv.gz", write)
        return Case(path, self.csv_peers(path), self.rows)

    def pipe(self) -> Case:
        path = self.data / "t.csv"
        feed = f"import os, subprocess; cat = subprocess.Popen(['cat', '{path}'], stdout=subprocess.PIPE); os.dup2(cat.stdout.fileno(), 0)\n"
        peers = self.csv_peers("/dev/stdin")
        peers["polars"] = f"pl.read_csv(cat.stdout.read(), try_parse_dates=True).write_parquet({self.save})"
        peers["pyarrow"] = peers["pyarrow"].replace("'/dev/stdin'", "cat.stdout")
        return Case(path, {peer: feed + code for peer, code in peers.items()}, self.rows, piped=True)

    def quoted(self) -> Case:
        path = self.exported("quoted.csv", self.rows, "force_quote *")
        return Case(path, self.csv_peers(path), self.rows)

    def semicolons(self) -> Case:
        columns = [f"replace({f.name}::varchar, '.', ',') as {f.name}" if pa.types.is_floating(f.type) else f.name for f in self.schema]
        path = self.exported("semicolons.csv", f"select {', '.join(columns)} {self.rows}", r"delimiter ';', new_line '\r\n'")
        peers = self.csv_peers(path, ", delim=';', decimal_separator=','", ", separator=';', decimal_comma=True", ";", ",")
        return Case(path, peers, self.rows)

    def late_type(self) -> Case:
        """The last line turns a column of integers into doubles."""
        name = next(f.name for f in self.schema if pa.types.is_integer(f.type))

        def rows(kind: str) -> str:
            return f"select * replace ({name}::{kind} as {name}) {self.rows} union all (select * replace (2.5::{kind} as {name}) {self.rows} limit 1)"

        path = self.exported("late.csv", rows("varchar"), "format csv")
        return Case(path, self.csv_peers(path, ", sample_size=-1", ", infer_schema_length=None"), rows("double"))

    def json_array(self) -> Case:
        path = self.exported("t.json", self.rows, "format json, array true")
        return Case(path, {
            "duckdb": f'sql("""copy (from \'{path}\') to {self.save} (compression zstd)""")',
            "polars": f"pl.read_json('{path}').write_parquet({self.save})",
        }, self.rows)

    def avro_in(self) -> Case:
        def write(path: Path) -> None:
            # Polars writes the schema, but only fastavro writes blocks of a usual size.
            polars.read_parquet(self.parquet, n_rows=1).write_avro(path, name="t")
            with path.open("rb") as file:
                schema = fastavro.reader(file).writer_schema
            batches = pq.ParquetFile(self.parquet).iter_batches()
            with path.open("wb") as file:
                fastavro.writer(file, schema, (row for batch in batches for row in batch.to_pylist()), "snappy", sync_interval=64_000)

        path = self.input("t.avro", write)
        return Case(path, {"polars": f"pl.read_avro('{path}').write_parquet({self.save})"}, self.rows)

    def avro_out(self) -> Case:
        def read(path: Path) -> pa.Table:
            with path.open("rb") as file:
                return pa.concat_tables(pa.Table.from_pylist(list(block), self.schema) for block in fastavro.block_reader(file))

        peers = {"polars": f"pl.read_parquet('{self.parquet}').rechunk().write_avro('{self.out}/o.avro', 'deflate', name='t')"}
        return Case(self.parquet, peers, self.rows, "o.avro", read)

    def arrow_in(self) -> Case:
        path = self.input("t.arrow", lambda path: feather.write_feather(pq.read_table(self.parquet), path))
        return Case(path, {
            "polars": f"pl.scan_ipc('{path}').sink_parquet({self.save})",
            "pyarrow": f"pq.write_table(pyarrow.feather.read_table('{path}'), {self.save}, compression='zstd')",
        }, self.rows)

    def arrow_out(self) -> Case:
        return Case(self.parquet, {
            "polars": f"pl.scan_parquet('{self.parquet}').sink_ipc('{self.out}/o.arrow', compression='uncompressed')",
            "pyarrow": f"pyarrow.feather.write_feather(pq.read_table('{self.parquet}'), '{self.out}/o.arrow', 'uncompressed')",
        }, self.rows, "o.arrow", feather.read_table)

    def sheet(self) -> Path:
        """Rows that fit a sheet, which keeps milliseconds and, as openpyxl writes it, 16 digits."""
        def fit(f: pa.Field) -> str:
            if pa.types.is_timestamp(f.type):
                return f"date_trunc('second', {f.name}) as {f.name}"
            return f"round({f.name}, 6) as {f.name}" if pa.types.is_floating(f.type) else f.name

        query = f"select {', '.join(map(fit, self.schema))} {self.rows} limit {SHEET_CELLS // len(self.schema)}"
        return self.exported("sheet.parquet", query, "format parquet")

    def xlsx_in(self) -> Case:
        rows = self.sheet()
        path = self.input("t.xlsx", lambda path: subprocess.check_call([sys.executable, "-c", f"{race.IMPORTS['openpyxl']}\n{write_sheet(rows, path)}"]))
        return Case(path, {"openpyxl": (
            f"names, *rows = openpyxl.load_workbook('{path}', read_only=True).active.iter_rows(values_only=True)\n"
            f"pq.write_table(pa.Table.from_pylist([dict(zip(names, row)) for row in rows]), {self.save}, compression='zstd')"
        )}, f"from '{rows}'")

    def xlsx_out(self) -> Case:
        def read(path: Path) -> pa.Table:
            names, *rows = openpyxl.load_workbook(path, read_only=True).active.iter_rows(values_only=True)
            return pa.Table.from_pylist([dict(zip(names, row, strict=False)) for row in rows])

        rows = self.sheet()
        return Case(rows, {"openpyxl": write_sheet(rows, self.out / "o.xlsx")}, f"from '{rows}'", "o.xlsx", read)


def write_sheet(rows: Path, path: Path) -> str:
    return (f"table, book = pq.read_table('{rows}'), openpyxl.Workbook(write_only=True)\n"
            "sheet = book.create_sheet()\nsheet.append(table.column_names)\n"
            "for row in zip(*table.to_pydict().values()): sheet.append(row)\n"
            f"book.save('{path}')")


CASES = ["gzip", "pipe", "quoted", "semicolons", "late-type", "json-array", "avro-in", "avro-out", "arrow-in", "arrow-out", "xlsx-in", "xlsx-out"]


def run(inlay: str, label: str, case: Case, out: Path, runs: int) -> bool:
    """Print the case's line, and return whether inlay wrote the right rows."""
    job, output = race.Job([], case.peers, case.want, "from written"), out / case.output
    command = [inlay, "convert", str(case.source), str(output)]
    if case.piped:
        command = ["sh", "-c", f"cat {shlex.quote(str(case.source))} | {shlex.join([inlay, 'convert', '-', str(output)])}"]
    ours = race.best([sys.executable, "-S", "-c", race.MEASURE, *command], job, out, runs)
    if ours:
        duckdb.register("written", case.read_back(output))
    if not ours or race.digest(job.got, True) != race.digest(job.want, True):
        print(f"{label:12} {'wrote wrong rows' if ours else 'failed'}")
        return False
    (seconds, rss), size = ours
    seconds = max(seconds - min(race.start_up(inlay), race.MAX_START_S), 0.001)
    peers = race.time_peers(job, out, runs)
    ratio = min((s for s, _ in peers.values()), default=float("nan")) / seconds
    others = ", ".join(f"{peer} {s:.3f} s {b / 1e6:.0f} MB" for peer, (s, b) in peers.items())
    print(f"{label:12} {ratio:5.1f}x{' ' if ratio >= AIM else '!'} inlay {seconds:.3f} s {size / 1e6:.0f} MB, {rss:.0f} MB RSS | {others}", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inlay")
    parser.add_argument("--shape", default="taxi", choices=["taxi", "logs", "wide"])
    parser.add_argument("--cases", default=",".join(CASES))
    parser.add_argument("--scale", type=float, default=0.25)
    parser.add_argument("--runs", type=int, default=3, help="0 only writes the inputs")
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir()) / "inlay-race")
    args = parser.parse_args()
    if unknown := set(args.cases.split(",")) - set(CASES):
        parser.error(f"no case {', '.join(sorted(unknown))}; choose from {', '.join(CASES)}")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        cases = Cases(race.prepare(args.shape, args.scale, args.data), out)
        chosen = {name: getattr(cases, name.replace("-", "_"))() for name in args.cases.split(",")}
        right = [run(args.inlay, name, case, out, args.runs) for name, case in chosen.items() if args.runs]
    sys.exit(not all(right))


if __name__ == "__main__":
    main()
