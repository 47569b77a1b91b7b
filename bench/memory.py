"""Run inlay's jobs on a table far larger than memory, and on tables of extreme shapes.

usage: memory.py INLAY [--gigabytes 1] [--jobs convert,sort] [--cap 512] [--data DIR]

Prints each job's time and peak resident memory, and exits 1 if a job fails, gives the wrong number of
rows or passes --cap megabytes. The cap is checked, not enforced: to enforce it, run this script in a
container with that limit. Jobs need disk space of about three times the table, in --data and in TMPDIR.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from race import MEASURE

BLOCK_ROWS = 200_000
BLOCK_MARK = b"@@@@@@"
BUDGET = ["--memory", "170MB"]  # the default in a container of 512 MB


@dataclass
class Step:
    args: list[str]
    output: str = ""  # whose rows are counted
    rows: int = 0


def write_orders(path: Path, gigabytes: float) -> None:
    """One block of rows again and again, with new ids and tokens each time."""
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(3, 9))) for _ in range(3000)]
    mark = BLOCK_MARK.decode()
    block = "".join(
        f"1{mark}{i:06},2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02},shop{rng.randrange(200)},{rng.randrange(10**6) / 100},"
        f"{rng.choice(['', 1, 2, 3])},x{rng.getrandbits(96):024x}{mark},{' '.join(rng.choices(words, k=8))}\n"
        for i in range(BLOCK_ROWS)).encode()
    with path.open("wb") as out:
        out.write(b"id,day,shop,amount,items,token,note\n")
        for n in range(max(round(gigabytes * 1e9 / len(block)), 1)):
            out.write(block.replace(BLOCK_MARK, b"%06d" % n))


def write_wide(path: Path) -> None:
    rng = random.Random(2)
    lines = [",".join(str(rng.randrange(10**(1 + c % 6))) for c in range(10_000)) + "\n" for _ in range(500)]
    path.write_text(",".join(f"c{c}" for c in range(10_000)) + "\n" + "".join(lines) * 20)


def count(inlay: str, path: Path | str) -> int:
    return int(subprocess.check_output([inlay, "count", "--quiet", str(path)]))


def jobs(data: Path, out: Path, rows: int) -> dict[str, list[Step]]:
    """Each job's steps share the folder out."""
    csv, table, wide = str(data / "orders.csv"), str(data / "orders.parquet"), str(data / "wide.csv")
    first, second, parts = str(out / "a.parquet"), str(out / "b.parquet"), str(out / "parts")

    def rework(n: int) -> list[Step]:
        return [
            Step(["convert", first, "-", "--format", "csv"]),
            Step(["convert", first, second, "--compression", "snappy"], second, n),
            Step(["merge", first, first, second, "--overwrite"], second, 2 * n),
            Step(["split", first, "--parts", "3", "--out-dir", parts], parts, n),
            Step(["check", first]),
        ]

    tiny = min(rows, 1_000_000)
    return {
        "convert": [Step(["convert", csv, first], first, rows), Step(["convert", table, "-", "--format", "csv"])],
        "merge": [Step(["merge", table, table, first], first, 2 * rows)],
        "split": [Step(["split", table, "--parts", "7", "--out-dir", parts], parts, rows)],
        "partition": [Step(["convert", table, parts, "--partition-by", "shop", *BUDGET], parts, rows)],
        "sort": [Step(["convert", table, first, "--sort-by", "amount", *BUDGET], first, rows),
                 Step(["diff", table, first, "--data", "--key", "id", *BUDGET])],
        "diff": [Step(["diff", table, csv, "--data", *BUDGET])],
        "one-row-group": [Step(["convert", csv, first, "--row-group-rows", str(rows), "--compression", "none"], first, rows), *rework(rows)],
        "10000-columns": [Step(["convert", wide, first], first, 10_000), *rework(10_000)],
        "100000-row-groups": [Step(["convert", table, first, "--limit", str(tiny), "--row-group-rows", "10"], first, tiny), *rework(tiny)],
    }


def run(inlay: str, job: str, step: Step, cap: float) -> bool:
    done = subprocess.run([sys.executable, "-S", "-c", MEASURE, inlay, "--quiet", *step.args], capture_output=True, text=True, check=False)
    seconds, megabytes = (float(figure) for figure in done.stdout.split())
    fault = ""
    if done.returncode:
        fault = f"failed: {done.stderr.strip()[-200:]}"
    elif step.output and count(inlay, step.output) != step.rows:
        fault = "wrong number of rows"
    elif megabytes > cap:
        fault = "over the cap"
    command = " ".join(Path(word).name if "/" in word else word for word in step.args)
    print(f"{job:18} {seconds:7.2f} s {megabytes:5.0f} MB  {command}  {fault.upper()}".rstrip(), flush=True)
    return not fault


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inlay")
    parser.add_argument("--gigabytes", type=float, default=1)
    parser.add_argument("--jobs", default=",".join(jobs(Path(), Path(), 0)))
    parser.add_argument("--cap", type=float, default=512)
    parser.add_argument("--data", type=Path, default=Path(tempfile.gettempdir()) / "inlay-memory")
    args = parser.parse_args()
    data = args.data / f"{args.gigabytes:g}"
    if not (data / "orders.parquet").exists():
        data.mkdir(parents=True, exist_ok=True)
        write_orders(data / "orders.csv", args.gigabytes)
        write_wide(data / "wide.csv")
        subprocess.run([args.inlay, "convert", "--quiet", data / "orders.csv", data / "orders.parquet"], check=True)
    out, passed = data / "out", True
    plans = jobs(data, out, count(args.inlay, data / "orders.parquet"))
    for job in args.jobs.split(","):
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        for step in plans[job]:
            passed &= run(args.inlay, job, step, args.cap)
    shutil.rmtree(out)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
