"""Time whole inlay processes beside the DuckDB command line, on the data of race.py.

usage: commands.py INLAY [--duckdb duckdb] [--shapes taxi,logs] [--jobs count,sort] [--scale 1] [--runs 3] [--data DIR]

Start-up counts on both sides. Each figure is the best of --runs. Exits 1 if a command fails, a sorted
file is wrong, or a target is missed on any shape.
"""

import argparse
import math
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from race import MEASURE, Job, best, digest, prepare
from shapes import SHAPES

MEMORY = "256MiB"

# job: times as fast as DuckDB; 0 is measured without a target
TARGETS = {
    "count": 2, "schema": 2, "head": 2, "describe": 2, "sort": 1,
    "top": 0, "count-files": 0, "sql": 0, "diff": 0, "check": 0,
}


@dataclass
class Command:
    args: list[str]
    sql: str
    want: str = ""  # query for the rows of the output, in order


def many_files(data: Path, folder: Path) -> Path:
    """10,000 files, as ten links to each small one."""
    folder.mkdir()
    for copy in range(10):
        for file in (data / "small").iterdir():
            os.symlink(file.resolve(), folder / f"{copy}-{file.name}")
    return folder


def commands(shape: str, data: Path, many: Path, out: Path) -> dict[str, Command]:
    _, keys, number = SHAPES[shape]
    src, dst = str(data / "t.parquet"), str(out / "o.parquet")
    grouping = f"select {keys[0]}, avg({number}) from {{}} group by 1 order by 1"
    return {
        "count": Command(["count", src], f"select count(*) from '{src}'"),
        "schema": Command(["schema", src], f"describe from '{src}'"),
        "head": Command(["head", "-n", "10", src], f"from '{src}' limit 10"),
        "describe": Command(["describe", src], f"summarize from '{src}'"),
        "sort": Command(
            ["convert", src, dst, "--sort-by", number, "--memory", MEMORY],
            f"set memory_limit='{MEMORY}'; set temp_directory='{out}/spill';"
            f" copy (from '{src}' order by {number}) to '{dst}' (compression zstd)",
            f"select * exclude (file_row_number) from read_parquet('{src}', file_row_number=true)"
            f" order by {number}, file_row_number"),
        "top": Command(["head", "-n", "10", src, "--sort-by", f"{number}:desc"], f"from '{src}' order by {number} desc limit 10"),
        "count-files": Command(["count", str(many)], f"select count(*) from '{many}/*.parquet'"),
        "sql": Command(["sql", grouping.format("t"), src], grouping.format(f"'{src}'")),
        "diff": Command(
            ["diff", src, src, "--data"],
            f"select count(*) from '{src}' a positional join '{src}' b where a is distinct from b"),
        "check": Command(["check", src], f"select max(hash(t)) from '{src}' t"),
    }


def measure(command: list[str], out: Path, runs: int, wrapper: Sequence[str] = ()) -> tuple[float, float] | None:
    """Seconds and peak MB; None if the command fails."""
    result = best([*wrapper, sys.executable, "-S", "-c", MEASURE, *command], Job([], {}, "", ""), out, runs)
    return (result[0][0], result[0][1]) if result else None


def right(command: Command, out: Path) -> bool:
    return not command.want or digest(f"from '{out}/o.parquet'", True) == digest(command.want, True)


def compare(args: argparse.Namespace, label: str, command: Command, out: Path) -> float | None:
    """How many times faster inlay is: 0 if it fails, and None if only DuckDB does."""
    ours = measure([args.inlay, *command.args], out, args.runs)
    if not ours or not right(command, out):
        print(f"{label:20} inlay {'wrote wrong rows' if ours else 'failed'}", flush=True)
        return 0
    theirs = measure([args.duckdb, "-csv", "-c", command.sql], out, args.runs)
    ratio = theirs[0] / ours[0] if theirs else None
    peer = f"{theirs[0]:.3f} s, {theirs[1]:.0f} MB RSS" if theirs else "failed"
    print(f"{label:20} {ratio or math.nan:5.1f}x  inlay {ours[0]:.3f} s, {ours[1]:.0f} MB RSS | duckdb {peer}", flush=True)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inlay")
    parser.add_argument("--duckdb", default="duckdb")
    parser.add_argument("--shapes", default=",".join(SHAPES))
    parser.add_argument("--jobs", default=",".join(TARGETS))
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir()) / "inlay-race")
    args = parser.parse_args()
    faults = []
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        out.mkdir()
        for shape in args.shapes.split(","):
            data, many = prepare(shape, args.scale, args.data), Path(scratch) / shape
            if "count-files" in args.jobs:
                many_files(data, many)
            for name in args.jobs.split(","):
                ratio = compare(args, f"{name} {shape}", commands(shape, data, many, out)[name], out)
                if ratio == 0:
                    faults.append(f"{name} {shape} failed")
                elif ratio and ratio < TARGETS[name]:
                    faults.append(f"{name} {shape} is under {TARGETS[name]}x")
    print("; ".join(faults) or "every target is met")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
