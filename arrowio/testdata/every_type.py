"""With "write", save a table of every Arrow type in each framing. With "compare", check what came back."""

import datetime as dt
import sys
import uuid
from decimal import Decimal
from typing import Any

import pyarrow as pa

mode, folder = sys.argv[1:]
words: list[Any] = ["a", None, "", "a string too long to be inlined é"]
lists: list[Any] = [[1, None], None, [], [4]]
pairs: list[Any] = [[1, 2], None, [3, None], [5, 6]]
day, moment = dt.date(1969, 12, 31), dt.datetime(2024, 2, 29, 1, 2, 3, tzinfo=dt.UTC)
same = {
    "null": pa.nulls(4),
    "bool": pa.array([True, None, False, True]),
    **{name: pa.array([-128, None, 127, 0], name) for name in ["int8", "int16", "int32", "int64"]},
    **{f"uint{bits}": pa.array([2**bits - 1, None, 0, 1], f"uint{bits}") for bits in [8, 16, 32, 64]},
    **{name: pa.array([1.5, None, float("inf"), -2.0]).cast(name) for name in ["float16", "float32", "float64"]},
    **{name: pa.array(words, name) for name in ["string", "large_string", "string_view", "binary", "large_binary", "binary_view"]},
    "fixed": pa.array([b"ab", None, b"cd", b"ef"], pa.binary(2)),
    **{str(kind): pa.array([Decimal("-1.25"), None, Decimal("999.99"), Decimal(0)], kind) for kind in [
        pa.decimal32(5, 2), pa.decimal64(12, 2), pa.decimal128(5, 2), pa.decimal128(30, 2), pa.decimal256(20, 2), pa.decimal256(70, 2)]},
    **{name: pa.array([day, None, day, day], name) for name in ["date32", "date64"]},
    **{name: pa.array([dt.time(23, 59, 59), None, dt.time(), dt.time(1)], name) for name in ["time32[s]", "time32[ms]", "time64[ns]"]},
    **{unit: pa.array([moment, None, moment, moment], pa.timestamp(unit, "Asia/Tokyo")) for unit in ["s", "ms", "us", "ns"]},
    "duration": pa.array([1, None, -2, 3], pa.duration("s")),
    "local": pa.array([0, None, -1, 1], pa.timestamp("us")),
    "uuid": pa.array([uuid.UUID(int=5).bytes, None, bytes(16), bytes(16)], pa.uuid()),
    "json": pa.array(["{}", None, "1", "[]"], pa.json_()),
    "dictionary": pa.array(words).dictionary_encode(),
    "null_in_dictionary": pa.array(words).dictionary_encode(null_encoding="encode"),
    "runs": pa.RunEndEncodedArray.from_arrays([2, 3, 4], ["x", None, "y"]),
    **{make.__name__: pa.array(lists, make(pa.int16())) for make in [pa.list_, pa.large_list, pa.list_view, pa.large_list_view]},
    "fixed_list": pa.array(pairs, pa.list_(pa.int32(), 2)),
    "map": pa.array([[("k", [1]), ("l", None)], None, [], [("m", [])]], pa.map_(pa.string(), pa.list_(pa.int8()))),
    "struct": pa.array([{"a": [{"b": "x"}, None]}, None, {"a": None}, {"a": [{"b": None}]}]),
}
choices = pa.array([0, 1, 1, 0], pa.int8())
union = [{"n": 1, "s": None}, {"n": None, "s": None}, {"n": None, "s": "z"}, {"n": 4, "s": None}]
changed = {
    "interval": (pa.array([(1, -2, 3), None, None, (4, 5, 2**40)], pa.month_day_nano_interval()),
                 [{"months": 1, "days": -2, "nanoseconds": 3}, None, None, {"months": 4, "days": 5, "nanoseconds": 2**40}]),
    "sparse": (pa.UnionArray.from_sparse(choices, [pa.array([1, 2, 3, 4]), pa.array(["x", None, "z", "w"])], ["n", "s"]), union),
    "dense": (pa.UnionArray.from_dense(choices, pa.array([0, 0, 1, 1], pa.int32()), [pa.array([1, 4]), pa.array([None, "z"])], ["n", "s"]), union),
}
table = pa.table(same | {name: array for name, (array, _) in changed.items()})
for name, codec in [("plain.arrow", None), ("lz4.feather", "lz4"), ("zstd.arrows", "zstd")]:
    stream = name.endswith("s")
    if mode == "write":
        create = pa.ipc.new_stream if stream else pa.ipc.new_file
        with create(f"{folder}/{name}", table.schema, options=pa.ipc.IpcWriteOptions(compression=codec)) as writer:
            writer.write_table(table, max_chunksize=3)
        continue
    got = (pa.ipc.open_stream if stream else pa.ipc.open_file)(f"{folder}/back-{name}").read_all()
    got.validate(full=True)
    assert got.column_names == table.column_names
    for column in table.column_names:
        want = changed[column][1] if column in changed else table[column].to_pylist()
        assert got[column].to_pylist() == want, (name, column, got[column].to_pylist(), want)
    assert (got["uuid"].type, got["json"].type) == (pa.uuid(), pa.json_())
print("done")
