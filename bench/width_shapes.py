"""Tables and file layouts that lie far from those of shapes.py. Each has the columns id, part and amount."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from shapes import hex_ids, join, pick, text, vocabulary

Columns = dict[str, Any]


def long_strings(rng: np.random.Generator, n: int) -> Columns:
    """Documents of about 6 KB."""
    ends = np.concatenate([[0], np.cumsum(rng.integers(200, 1600, n))]).astype("i4")
    words = pa.ListArray.from_arrays(ends, pick(rng, vocabulary(rng, 20_000), int(ends[-1])))
    return {"body": pc.binary_join(words, " ")}


def unique_keys(rng: np.random.Generator, n: int) -> Columns:
    return {"token": hex_ids(rng, n), "hash": rng.integers(-(2**62), 2**62, n), "mail": join("u", text(rng.permutation(n)), "@example.org")}


def mostly_null(rng: np.random.Generator, n: int) -> Columns:
    """60 columns with a value in one row of 50."""
    words = vocabulary(rng, 3000)
    kinds = [pa.array(rng.integers(0, 10**6, n)), pa.array(rng.normal(size=n)), pick(rng, words, n)]
    return {f"c{i}": pc.if_else(rng.random(n) < 0.02, kinds[i % 3], None) for i in range(60)}


def decimals(rng: np.random.Generator, n: int) -> Columns:
    def column(digits: int, precision: int, scale: int) -> pa.Array:
        low = rng.integers(-(10**digits), 10**digits, n)
        return pa.Array.from_buffers(pa.decimal128(precision, scale), n, [None, pa.py_buffer(np.stack([low, low >> 63], axis=1))])

    return {"price": column(4, 9, 2), "total": column(9, 18, 4), "rate": column(12, 28, 10), "balance": column(14, 38, 6)}


def deep(rng: np.random.Generator, n: int) -> Columns:
    """Four lists of structs inside one another."""
    ends = [np.concatenate([[0], np.cumsum(rng.integers(0, 4, n))])]
    for _ in range(3):
        ends.append(np.concatenate([[0], np.cumsum(rng.integers(0, 4, ends[-1][-1]))]))
    words = vocabulary(rng, 500)
    inner = pa.array(rng.integers(0, 1000, ends[-1][-1]))
    for offsets in reversed(ends):
        size = len(inner)
        node = pa.StructArray.from_arrays([pick(rng, words, size), inner], ["name", "child"], mask=pa.array(rng.random(size) < 0.05))
        inner = pa.ListArray.from_arrays(offsets.astype("i4"), node)
    return {"tree": inner}


def many_columns(rng: np.random.Generator, n: int) -> Columns:
    return {f"c{i}": rng.integers(0, 1000, n) if i % 2 else rng.normal(size=n) for i in range(4997)}


def orders(rng: np.random.Generator, n: int) -> Columns:
    """An ordinary table, for the cases that differ only in their files."""
    words = vocabulary(rng, 8000)
    return {
        "day": np.datetime64("2020-01-01") + np.sort(rng.integers(0, 1500, n)).astype("m8[D]"),
        "customer": rng.integers(0, 200_000, n),
        "product": pick(rng, words, n),
        "note": join(pick(rng, words, n), " ", pick(rng, words, n), " ", text(rng.integers(0, 10**5, n))),
        "weight": rng.gamma(2, 3, n),
        "paid": rng.random(n) < 0.9,
    }


def by_duckdb(table: pa.Table, path: Path, codec: str) -> None:
    duckdb.from_arrow(table).write_parquet(str(path), compression=codec)


def by_polars(table: pa.Table, path: Path, codec: str) -> None:
    pl.DataFrame(table).write_parquet(path, compression=codec.removesuffix("_raw"))


@cache
def spark() -> Any:
    from pyspark.sql import SparkSession  # It takes seconds to start, and only some cases need it.

    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").config("spark.log.level", "ERROR")
    return builder.config("spark.driver.host", "127.0.0.1").config("spark.driver.bindAddress", "127.0.0.1").getOrCreate()


def by_spark(table: pa.Table, path: Path, codec: str) -> None:
    folder = path.with_suffix(".spark")
    pq.write_table(table, path)
    spark().read.parquet(str(path)).coalesce(1).write.mode("overwrite").parquet(str(folder), compression=codec)
    next(folder.glob("*.parquet")).replace(path)
    shutil.rmtree(folder)


@dataclass
class Case:
    columns: Callable[[np.random.Generator, int], Columns]
    rows: int  # that make about 50 MB of Parquet
    write: Callable[[pa.Table, Path], None] = pq.write_table
    jobs: tuple[str, ...] = ()  # all of them if empty


@lru_cache(maxsize=1)  # The cases that differ only in their files follow one another.
def table_of(columns: Callable[[np.random.Generator, int], Columns], n: int) -> pa.Table:
    rng = np.random.default_rng(1)
    return pa.table({"id": np.arange(n), "part": rng.integers(0, 6, n), "amount": np.round(rng.gamma(2, 40, n), 2)} | columns(rng, n))


# Importing and compacting never see the file, so the cases that differ only in it leave them out.
STORED = ("export", "recode", "merge", "split", "drop", "append", "partition", "filter", "count", "head", "describe", "top", "diff", "check",
          "read-records", "view-open", "view-jump", "view-sort")
CODECS = ("uncompressed", "snappy", "gzip", "zstd", "lz4_raw", "brotli")

CASES = {
    "long-strings": Case(long_strings, 15_000),
    "unique-keys": Case(unique_keys, 900_000),
    "mostly-null": Case(mostly_null, 2_000_000),
    "decimals": Case(decimals, 1_500_000),
    "deep": Case(deep, 1_000_000),
    "5000-columns": Case(many_columns, 1200),
    "one-group": Case(orders, 1_500_000, partial(pq.write_table, row_group_size=64 << 20)),
    "tiny-groups": Case(orders, 1_000_000, partial(pq.write_table, row_group_size=250), STORED),
} | {
    f"{name}-{codec}": Case(orders, 1_500_000, partial(write, codec=codec), ("recode", "split", "filter"))
    for name, write in (("duckdb", by_duckdb), ("polars", by_polars), ("spark", by_spark))
    for codec in CODECS
    if (name, codec) != ("spark", "brotli")  # Spark ships without it.
}
