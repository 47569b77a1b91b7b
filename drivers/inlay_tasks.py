"""What the Dask and Spark drivers share: reading a plan, and calling inlay for one task of it."""

import argparse
import json
import subprocess
import sys
from typing import Any

Json = dict[str, Any]


def call(command: list[str], job: Json, task: Json | None) -> Json:
    """Run one task on this machine, or with None, mark the job complete."""
    plan = {"job": job, "tasks": [] if task is None else [task]}
    what = "finish" if task is None else str(task["id"])
    done = subprocess.run(
        [*command, "task", "-", what, "--json"], input=json.dumps(plan), capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise RuntimeError(done.stderr.strip() or f"task {what}: inlay ended with status {done.returncode}")
    result: Json = json.loads(done.stdout)
    return result


def command(inlay: str, threads: int) -> list[str]:
    return [inlay, f"--threads={threads}"]


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("plan", type=argparse.FileType(), help="the output of `inlay plan`, or - for standard input")
    arguments.add_argument("--inlay", default="inlay", help="the program's path on the workers")
    arguments.add_argument("--threads", type=int, default=1, help="for each task")
    return arguments


def report(results: list[Json]) -> None:
    rows, files = sum(r["num_rows"] for r in results), sum(len(r["files"]) for r in results)
    json.dump({"num_tasks": len(results), "num_rows": rows, "num_files": files}, sys.stdout)
    print()
