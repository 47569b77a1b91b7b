"""Write one table into a folder in each encoding, page version and codec, with pages that hold a few rows."""

import random
import sys
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

rng = random.Random(1)
ROWS = 1500


def column(make: Any, kind: pa.DataType, nulls: float = 0.1) -> pa.Array:
    return pa.array([None if rng.random() < nulls else make() for _ in range(ROWS)], kind)


def word() -> str:
    return "prefix/" * rng.randrange(8) + str(rng.randrange(400))


def some(make: Any) -> list[Any]:
    return [None if rng.random() < 0.2 else make() for _ in range(rng.choice([0, 1, 2, 9]))]


table = pa.table({
    "b": column(lambda: rng.random() < 0.3, pa.bool_()),
    "i": column(lambda: rng.randrange(-2**31, 2**31), pa.int32()),
    "l": column(lambda: rng.choice([-2**63, 2**63 - 1, rng.randrange(99)]), pa.int64(), 0),
    "u": column(lambda: rng.randrange(2**32), pa.uint32(), 0.99),
    "f": column(rng.random, pa.float32()),
    "d": column(rng.random, pa.float64(), 0.002),
    "s": column(word, pa.string()),
    "x": column(lambda: rng.randbytes(5), pa.binary(5)),
    "m": column(lambda: Decimal(rng.randrange(-10**20, 10**20)) / 100, pa.decimal128(25, 2)),
    "n": column(lambda: some(lambda: some(word)), pa.list_(pa.list_(pa.string()))),
    "r": column(lambda: some(lambda: {"a": rng.randrange(9), "z": some(rng.random)}),
                pa.list_(pa.struct([("a", pa.int8()), ("z", pa.list_(pa.float64()))]))),
    "k": column(lambda: [(str(i), i) for i in range(rng.randrange(3))], pa.map_(pa.string(), pa.int64())),
})
nested = "n.list.element.list.element"
variants: dict[str, dict[str, Any]] = {
    "dictionary": {"compression": "snappy", "write_page_index": True, "write_page_checksum": True},
    "fallback": {"compression": "zstd", "dictionary_pagesize_limit": 900},
    "plain": {"compression": "none", "use_dictionary": False, "write_page_index": True},
    "delta": {"compression": "gzip", "use_dictionary": False, "column_encoding": {
        "b": "RLE", "i": "DELTA_BINARY_PACKED", "l": "DELTA_BINARY_PACKED", "u": "DELTA_BINARY_PACKED",
        "s": "DELTA_BYTE_ARRAY", "x": "DELTA_BYTE_ARRAY", nested: "DELTA_LENGTH_BYTE_ARRAY"}},
    "split": {"compression": "lz4", "use_dictionary": False, "column_encoding": dict.fromkeys("ilfdxm", "BYTE_STREAM_SPLIT")},
    "brotli": {"compression": "brotli", "compression_level": 1, "row_group_size": 400},
}
for name, options in variants.items():
    for version in "12":
        pq.write_table(table, f"{sys.argv[1]}/{name}-v{version}.parquet", data_page_version=f"{version}.0",
                       data_page_size=300, write_batch_size=37, **options)
