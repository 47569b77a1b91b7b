"""Run the jobs of race.py and commands.py on unusual tables and files, and print a Markdown table, worst ratio first.

usage: width.py INLAY [--cases deep,spark-*] [--jobs import,merge] [--sizes small,usual,large] [--runs 1] [--data DIR]

It also times the library, through bench/records, which it builds, and the viewer.

small is 1,000 rows, usual about 50 MB of Parquet, and large ten times that. Times are taken and outputs
are checked as in those scripts. Exits 1 if an output is wrong, or if inlay is slower than a peer.
"""

import argparse
import fnmatch
import functools
import math
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import commands
import duckdb
import interfaces
import pyarrow as pa
import pyarrow.parquet as pq
import race
from shapes import SHAPES
from width_shapes import CASES, table_of

SIZES = {"small": lambda rows: 1000, "usual": lambda rows: rows, "large": lambda rows: 10 * rows}
MOST_SMALL_CHUNKS = 100_000
QUICK_S = 0.2  # A quicker command gets three runs, since the first may be spent loading its code.
PATIENCE = 4  # times inlay's time, and two seconds more. Some peers take many minutes on 5,000 columns.

wanted = functools.cache(race.digest)


@dataclass
class Result:
    ratio: float  # 0 if inlay failed or was wrong, and infinite if no peer finished
    detail: str


Results = dict[tuple[str, str], dict[str, float]]  # the ratios of a job on a table, by size


def prepare(name: str, size: str, root: Path) -> Path:
    """Write the files that race.jobs expects."""
    case = CASES[name]
    rows = SIZES[size](case.rows)
    folder = root / f"{name}-{rows}"
    if (folder / "done").exists():
        return folder
    (folder / "small").mkdir(parents=True, exist_ok=True)
    table = table_of(case.columns, rows)
    case.write(table, folder / "t.parquet")
    pq.write_table(table.slice(0, 1000), folder / "batch.parquet")
    nested = any(pa.types.is_nested(t) for t in table.schema.types)
    text = folder / ("t.jsonl" if nested else "t.csv")
    if case.jobs:
        text.touch()  # Its name tells race.jobs whether the table is flat.
    else:
        duckdb.sql(f"copy (from '{folder}/t.parquet') to '{text}' (format {'json' if nested else 'csv'})")
        step = math.ceil(rows / 10_000)
        for i in range(min(1000, MOST_SMALL_CHUNKS // table.num_columns)):
            pq.write_table(table.slice(i * step, step), folder / "small" / f"{i:04}.parquet")
    (folder / "done").touch()
    return folder


def jobs(name: str, folder: Path, out: Path) -> dict[str, race.Job]:
    SHAPES[name] = (lambda rng, scale: None, ["part"], "amount")
    found = race.jobs(name, folder, out)
    imported, exported = found["import"], found.get("export")
    decimals = {column: kind for column, kind, *_ in duckdb.sql(f"describe {imported.want}").fetchall() if "DECIMAL" in kind}
    if decimals and exported:
        # Text does not say that a number is a decimal, and DuckDB takes minutes to parse wide ones.
        imported.got = f"select * replace ({', '.join(f'{column}::{kind} as {column}' for column, kind in decimals.items())}) {imported.got}"
        exported.want = f"select * replace ({', '.join(f'{column}::varchar as {column}' for column in decimals)}) {exported.want}"
        exported.got = re.sub(r"DECIMAL\(.*?\)", "VARCHAR", exported.got)
    # inlay keeps a file's codec as it splits it, so the peers write that codec too.
    codec = pq.read_metadata(folder / "t.parquet").row_group(0).column(0).compression.lower().removesuffix("_raw")
    split = found["split"].peers
    split["polars"] = split["polars"].replace("'snappy'", repr(codec))
    options = f"file_options=ds.ParquetFileFormat().make_write_options(compression={codec.replace('uncompressed', 'none')!r}),"
    split["pyarrow"] = split["pyarrow"].replace("preserve_order=True,", f"preserve_order=True, {options}")
    return {job: plan for job, plan in found.items() if job in (CASES[name].jobs or found)}


def time_peers(job: race.Job, out: Path, runs: int, ours: float) -> dict[str, tuple[float, int]]:
    """The seconds and the output size of each peer that finishes before it has clearly lost."""
    peers, limit = {}, 2 + PATIENCE * ours
    for peer in sorted(job.peers, key=lambda peer: peer != "polars"):  # It is most often the fastest.
        setup, _, code = job.peers[peer].rpartition(interfaces.READY)
        script = (f"{race.IMPORTS[peer]}\n{setup}\nimport signal, time; signal.setitimer(signal.ITIMER_REAL, {limit})\n"
                  f"t = time.perf_counter()\n{code}\nprint(time.perf_counter() - t); signal.alarm(0)")
        if result := race.best([sys.executable, "-c", script], job, out, runs):
            peers[peer] = (result[0][0], result[1])
            limit = min(limit, max(result[0][0], 2))
    return peers


def beside_peers(seconds: float, job: race.Job, out: Path, runs: int, size: int = 0) -> Result:
    peers = time_peers(job, out, runs, seconds)
    result = against(seconds, {name: taken for name, (taken, _) in peers.items()})
    if job.sized and "duckdb" in peers:
        result.detail += f" | {size / peers['duckdb'][1]:.2f} of DuckDB's size"
    return result


def wrote_right_rows(job: race.Job) -> bool:
    return not job.want or race.digest(job.got, job.ordered) == wanted(job.want, job.ordered)


def measure(inlay: str, start: float, job: race.Job, out: Path, runs: int) -> Result:
    ours = race.best([sys.executable, "-S", "-c", race.MEASURE, inlay, *job.args], job, out, runs)
    if not ours or not wrote_right_rows(job):
        return Result(0, "wrong rows" if ours else "failed")
    (seconds, rss), size = ours
    result = beside_peers(max(seconds - start, 0.001), job, out, runs, size)
    result.detail += f" | {rss:.0f} MB RSS"
    return result


def measure_library(args: argparse.Namespace, name: str, src: Path, out: Path) -> Result:
    job = interfaces.library_job(name, src, out)
    ours = race.best([args.records, *job.args], job, out, args.runs)
    if not ours or ours[0][1] != pq.read_metadata(src).num_rows or not wrote_right_rows(job):
        return Result(0, "wrong rows" if ours else "failed")
    return beside_peers(ours[0][0], job, out, args.runs)


def measure_viewer(args: argparse.Namespace, name: str, src: Path, out: Path) -> Result:
    job = interfaces.viewer_job(name, src)
    seconds, ids = min(interfaces.time_viewer(args.inlay, name, src) for _ in range(args.runs))
    if ids != [row[0] for row in duckdb.sql(job.want).fetchall()]:
        return Result(0, "wrong rows")
    return beside_peers(seconds, job, out, args.runs)


def measure_command(args: argparse.Namespace, command: commands.Command, out: Path) -> Result:
    ours, runs = commands.measure([args.inlay, *command.args], out, args.runs), args.runs
    if ours and ours[0] < QUICK_S:
        runs = max(runs, 3)
        ours = commands.measure([args.inlay, *command.args], out, runs)
    if not ours or not commands.right(command, out):
        return Result(0, "wrong rows" if ours else "failed")
    timeout = ["timeout", f"{2 + PATIENCE * ours[0]:.1f}"]
    theirs = commands.measure([args.duckdb, "-csv", "-c", command.sql], out, runs, timeout)
    result = against(ours[0], {"duckdb": theirs[0]} if theirs else {})
    result.detail += f" | {ours[1]:.0f} MB RSS"
    return result


def against(seconds: float, peers: dict[str, float]) -> Result:
    fastest, peer = min(((taken, name) for name, taken in peers.items()), default=(math.inf, "no peer"))
    return Result(fastest / seconds, f"inlay {seconds:.4f} s | {peer} {fastest:.4f} s")


def measure_table(args: argparse.Namespace, start: float, name: str, folder: Path, out: Path) -> Iterator[tuple[str, Result]]:
    chosen = args.jobs.split(",")
    for file in folder.rglob("*.*"):
        file.read_bytes()  # Whoever runs first must not be the one to fill the page cache.
    for verb, job in jobs(name, folder, out).items():
        if verb in chosen:
            yield verb, measure(args.inlay, start, job, out, args.runs)
    for verb, command in commands.commands(name, folder, folder / "small", out).items():
        if verb in chosen and verb in (CASES[name].jobs or chosen):
            yield verb, measure_command(args, command, out)
    for verb in interfaces.LIBRARY + interfaces.VIEWER:
        if verb in chosen and verb in (CASES[name].jobs or chosen):
            yield verb, (measure_library if verb in interfaces.LIBRARY else measure_viewer)(args, verb, folder / "t.parquet", out)


def print_ranked(results: Results) -> None:
    def cell(ratio: float | None) -> str:
        return "" if ratio is None else f"over {PATIENCE}" if math.isinf(ratio) else f"{ratio:.1f}"

    print(f"| Job | Table | {' | '.join(SIZES)} |\n|---|---|{'--:|' * len(SIZES)}")
    for (verb, name), ratios in sorted(results.items(), key=lambda item: min(item[1].values())):
        print(f"| {verb} | {name} | {' | '.join(cell(ratios.get(size)) for size in SIZES)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inlay")
    parser.add_argument("--cases", default="*", help=", ".join(CASES))
    parser.add_argument("--duckdb", default="duckdb")
    parser.add_argument("--jobs", default=",".join([*race.TARGETS, *commands.TARGETS, *interfaces.LIBRARY, *interfaces.VIEWER]))
    parser.add_argument("--sizes", default="usual")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir()) / "inlay-width")
    args = parser.parse_args()
    names = [name for name in CASES if any(fnmatch.fnmatch(name, pattern) for pattern in args.cases.split(","))]
    tables = [(name, size, prepare(name, size, args.data)) for size in args.sizes.split(",") for name in names]
    start = min(race.start_up(args.inlay), race.MAX_START_S)
    results: Results = {}
    with tempfile.TemporaryDirectory() as scratch:
        args.records, out = f"{scratch}/records", Path(scratch) / "out"
        out.mkdir()
        if any(job in args.jobs for job in interfaces.LIBRARY):
            subprocess.run(["go", "build", "-o", args.records, "./records"], cwd=Path(__file__).parent, check=True)
        for name, size, folder in tables:
            for verb, result in measure_table(args, start, name, folder, out):
                results.setdefault((verb, name), {})[size] = result.ratio
                print(f"{result.ratio:5.2f}x {verb} {name} {size} | {result.detail}", file=sys.stderr)
    print_ranked(results)
    sys.exit(any(min(ratios.values()) < 1 for ratios in results.values()))


if __name__ == "__main__":
    main()
