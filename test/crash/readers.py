"""Reads a Parquet file with each peer, for the tests beside this file.

Each line of input is a path. The answer is a line of JSON that gives, for each peer, the number
of rows and the sum of the column n, or its error.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import duckdb
import fastparquet
import polars as pl
import pyarrow.parquet as pq

READERS: dict[str, Callable[[str], Any]] = {
    "duckdb": lambda path: duckdb.connect().read_parquet(path).select("n").fetchnumpy()["n"],
    "polars": lambda path: pl.read_parquet(path, columns=["n"])["n"].to_numpy(),
    "pyarrow": lambda path: pq.read_table(path, columns=["n"])["n"].to_numpy(),
    "fastparquet": lambda path: fastparquet.ParquetFile(path).to_pandas(["n"])["n"].to_numpy(),
}


def summary(read: Callable[[str], Any], path: str) -> dict[str, Any]:
    try:
        values = read(path)
        return {"rows": len(values), "sum": int(values.sum())}
    except (Exception, pl.exceptions.PanicException) as error:  # noqa: BLE001
        return {"error": f"{type(error).__name__}: {error}"}


for line in sys.stdin:
    print(json.dumps({name: summary(read, line.strip()) for name, read in READERS.items()}), flush=True)
