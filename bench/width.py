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
from width_shapes import CASES

SIZES = {"small": lambda rows: 1000, "usual": lambda rows: rows, "large": lambda rows: 10 * rows}
MOST_SMALL_CHUNKS = 100_000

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
    return folder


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


def measure(inlay: str, start: float, job: race.Job, out: Path, runs: int) -> Result:
    ours = race.best([sys.executable, "-S", "-c", race.MEASURE, inlay, *job.args], job, out, runs)
    if not ours or race.digest(job.got, job.ordered) != wanted(job.want, job.ordered):
        return Result(0, "wrong rows" if ours else "failed")
    (seconds, rss), size = ours
    seconds = max(seconds - start, 0.001)
    peers = race.time_peers(job, out, runs, patience(seconds))
    result = against(seconds, rss, {name: taken for name, (taken, _) in peers.items()})
    if job.sized and "duckdb" in peers:
        result.detail += f" | {size / peers['duckdb'][1]:.2f} of DuckDB's size"
    return result


def measure_command(args: argparse.Namespace, command: commands.Command, out: Path) -> Result:
    ours = commands.measure([args.inlay, *command.args], out, args.runs)
    if not ours or not commands.right(command, out):
        return Result(0, "wrong rows" if ours else "failed")
    theirs = commands.measure([args.duckdb, "-csv", "-c", command.sql], out, args.runs, patience(ours[0]))
    return against(*ours, {"duckdb": theirs[0]} if theirs else {})


def against(seconds: float, rss: float, peers: dict[str, float]) -> Result:
    fastest, peer = min(((taken, name) for name, taken in peers.items()), default=(math.inf, "no peer"))
    return Result(fastest / seconds, f"inlay {seconds:.3f} s, {rss:.0f} MB RSS | {peer} {fastest:.3f} s")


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


def print_ranked(results: Results) -> None:
    def cell(ratio: float | None) -> str:
        return "" if ratio is None else "over 6" if math.isinf(ratio) else f"{ratio:.1f}"

    print(f"| Job | Table | {' | '.join(SIZES)} |\n|---|---|{'--:|' * len(SIZES)}")
    for (verb, name), ratios in sorted(results.items(), key=lambda item: min(item[1].values())):
        print(f"| {verb} | {name} | {' | '.join(cell(ratios.get(size)) for size in SIZES)} |")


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
    tables = [(name, size, prepare(name, size, args.data)) for size in args.sizes.split(",") for name in names]
    start = min(race.start_up(args.inlay), race.MAX_START_S)
    results: Results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, size, folder in tables:
            for verb, result in measure_table(args, start, name, folder, Path(scratch)):
                results.setdefault((verb, name), {})[size] = result.ratio
                print(f"{result.ratio:5.2f}x {verb} {name} {size} | {result.detail}", file=sys.stderr)
    print_ranked(results)
    sys.exit(any(min(ratios.values()) < 1 for ratios in results.values()))


if __name__ == "__main__":
    main()
