"""Run the jobs of race.py and commands.py on unusual tables and files, and print a Markdown table, worst ratio first.

usage: width.py INLAY [--cases deep,spark-*] [--jobs import,merge] [--sizes small,usual,large] [--runs 1] [--data DIR]

small is 1,000 rows, usual about 50 MB of Parquet, and large ten times that. Times are taken and outputs
are checked as in those scripts. Exits 1 if an output is wrong, or if inlay is slower than a peer.
"""

import argparse
import fnmatch
import functools
import math
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import commands
import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import race
from shapes import SHAPES
from width_shapes import CASES, Case

SIZES = {"small": lambda rows: 1000, "usual": lambda rows: rows, "large": lambda rows: 10 * rows}
MOST_SMALL_CHUNKS = 100_000

wanted = functools.cache(race.digest)


@dataclass(order=True)
class Result:
    ratio: float
    label: str
    cells: str


def prepare(case: Case, rows: int, folder: Path) -> None:
    """Write the files that race.jobs expects."""
    if (folder / "done").exists():
        return
    (folder / "small").mkdir(parents=True, exist_ok=True)
    table = case.table(rows)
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


def jobs(name: str, folder: Path, out: Path) -> dict[str, race.Job]:
    SHAPES[name] = (lambda rng, scale: None, ["part"], "amount")
    found = race.jobs(name, folder, out)
    # Text does not say that a number is a decimal, so an import is compared after a cast.
    imported = found["import"]
    casts = [f"{column}::{kind} as {column}" for column, kind, *_ in duckdb.sql(f"describe {imported.want}").fetchall() if "DECIMAL" in kind]
    if casts:
        imported.got = f"select * replace ({', '.join(casts)}) {imported.got}"
    return {job: plan for job, plan in found.items() if job in (CASES[name].jobs or found)}


def patience(seconds: float) -> list[str]:
    """A command that stops a peer long after it has lost. Some take many minutes on 5,000 columns."""
    return ["timeout", f"{3 + 6 * seconds:.1f}"]


def measure(inlay: str, start: float, label: str, job: race.Job, out: Path, runs: int) -> Result:
    ours = race.best([sys.executable, "-S", "-c", race.MEASURE, inlay, *job.args], job, out, runs)
    if not ours or race.digest(job.got, job.ordered) != wanted(job.want, job.ordered):
        return Result(0, label, f"{'wrong rows' if ours else 'failed'} | | |")
    (seconds, rss), size = ours
    seconds = max(seconds - start, 0.001)
    peers = race.time_peers(job, out, runs, patience(seconds))
    if not peers:
        return Result(math.inf, label, f"{seconds:.3f} | none finished | {rss:.0f} |")
    peer = min(peers, key=lambda name: peers[name][0])
    against = f"{size / peers['duckdb'][1]:.2f}" if job.sized and "duckdb" in peers else ""
    return Result(peers[peer][0] / seconds, label, f"{seconds:.3f} | {peer} {peers[peer][0]:.3f} | {rss:.0f} | {against}")


def measure_command(args: argparse.Namespace, label: str, command: commands.Command, out: Path) -> Result:
    ours = commands.measure([args.inlay, *command.args], out, args.runs)
    if not ours or not commands.right(command, out):
        return Result(0, label, f"{'wrong rows' if ours else 'failed'} | | |")
    theirs = commands.measure([args.duckdb, "-csv", "-c", command.sql], out, args.runs, patience(ours[0]))
    if not theirs:
        return Result(math.inf, label, f"{ours[0]:.3f} | none finished | {ours[1]:.0f} |")
    return Result(theirs[0] / ours[0], label, f"{ours[0]:.3f} | duckdb {theirs[0]:.3f} | {ours[1]:.0f} |")


def measure_table(args: argparse.Namespace, start: float, name: str, rows: int, out: Path) -> Iterator[Result]:
    folder, chosen = args.data / f"{name}-{rows}", args.jobs.split(",")
    for file in folder.rglob("*.*"):
        file.read_bytes()  # Whoever runs first must not be the one to fill the page cache.
    for verb, job in jobs(name, folder, out).items():
        if verb in chosen:
            yield measure(args.inlay, start, f"{verb} | {name} | {rows:,}", job, out, args.runs)
    for verb, command in commands.commands(name, folder, folder / "small", out).items():
        if verb in chosen and verb in (CASES[name].jobs or chosen):
            yield measure_command(args, f"{verb} | {name} | {rows:,}", command, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inlay")
    parser.add_argument("--cases", default="*", help=", ".join(CASES))
    parser.add_argument("--duckdb", default="duckdb")
    parser.add_argument("--jobs", default=",".join(race.TARGETS | commands.TARGETS))
    parser.add_argument("--sizes", default="usual")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir()) / "inlay-width")
    args = parser.parse_args()
    names = [name for name in CASES if any(fnmatch.fnmatch(name, pattern) for pattern in args.cases.split(","))]
    tables = [(name, SIZES[size](CASES[name].rows)) for size in args.sizes.split(",") for name in names]
    for name, rows in tables:
        prepare(CASES[name], rows, args.data / f"{name}-{rows}")
    start, results = min(race.start_up(args.inlay), race.MAX_START_S), []
    with tempfile.TemporaryDirectory() as scratch:
        for name, rows in tables:
            for result in measure_table(args, start, name, rows, Path(scratch)):
                results.append(result)
                print(f"{result.ratio:5.2f}x {result.label} | {result.cells}", file=sys.stderr)
    print("| Ratio | Job | Table | Rows | inlay, s | Fastest peer, s | Peak MB | Size of DuckDB's |\n|--:|---|---|--:|--:|---|--:|--:|")
    for result in sorted(results):
        print(f"| {result.ratio:.1f} | {result.label} | {result.cells} |")
    sys.exit(any(result.ratio < 1 for result in results))


if __name__ == "__main__":
    main()
