"""With "write", save one annotated table as Arrow and as Parquet. With "compare", check what inlay made of them."""

import sys

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq


def save(table: pa.Table, path: str) -> None:
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)


mode, folder = sys.argv[1:]
schema = pa.schema([
    pa.field("at", pa.timestamp("us", "Asia/Tokyo"), metadata={"about": "arrival"}),
    ("took", pa.duration("ms")),
    ("laps", pa.list_(pa.struct([("took", pa.duration("ns")), ("at", pa.timestamp("ms", "Asia/Kolkata"))]))),
    ("flag", pa.bool8()),
], {"owner": "ops"})
storage = pa.table({"at": [1], "took": [2], "laps": [[{"took": 3, "at": 4}]], "flag": pa.array([1], pa.int8())})
table = storage.cast(schema)
if mode == "write":
    save(table, f"{folder}/t.arrow")
    pq.write_table(table, f"{folder}/t.parquet")
    save(pa.table({"took": pa.array([1], pa.duration("s"))}), f"{folder}/seconds.arrow")
    sys.exit()
for source in ["arrow", "parquet"]:
    for target, read in [("arrow", lambda path: pa.ipc.open_file(path).read_all()), ("parquet", pq.read_table)]:
        got = read(f"{folder}/{source}-to.{target}")
        assert got.equals(table), (source, target, got)
        assert (got.schema.metadata, got.field("at").metadata) == (schema.metadata, schema.field("at").metadata), got.schema
        got = read(f"{folder}/{source}-altered.{target}")
        assert got.schema.types[:2] == [pa.timestamp("ns", "Asia/Tokyo"), pa.duration("ms")], got.schema
        assert got.column_names == ["at", "lasted", "flag"], got.schema
assert pl.read_parquet(f"{folder}/arrow-to.parquet", columns=["at", "took", "laps"]).equals(pl.DataFrame(table.drop_columns("flag")))
print("done")
