"""pandas, PyArrow and Polars trust a file's metadata over its data, so it must stay true."""

import datetime as dt
import json
import shutil
from decimal import Decimal
from pathlib import Path
from typing import Literal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import Case, write
from polars.testing import assert_frame_equal

ENGINES: list[Literal["pyarrow", "fastparquet"]] = ["pyarrow", "fastparquet"]

# fastparquet cannot write the strings that pandas infers by default.
pd.set_option("future.infer_string", False)


def frame(labels: list[str]) -> pd.DataFrame:
    rows = len(labels)
    return pd.DataFrame(
        {
            "n": range(rows),
            "kind": pd.Categorical(labels, categories=sorted(set(labels), reverse=True), ordered=True),
            "maybe": pd.array([None, *range(1, rows)], dtype="Int64"),
            "when": pd.date_range("2024-03-30", periods=rows, tz="Europe/Paris"),
        },
        index=pd.RangeIndex(10, 10 + 2 * rows, 2, name="label"),
    )


class Pandas(Case):
    def assert_frame(self, path: str, want: pd.DataFrame) -> None:
        """Both engines give the index, the values and the dtypes, but perhaps not the categories."""
        for reader in ENGINES:
            got = pd.read_parquet(path, engine=reader)
            plain: dict[str, object] = dict.fromkeys(want.select_dtypes("category").columns.union(got.select_dtypes("category").columns), object)
            if reader == "pyarrow" and b"ARROW:schema" not in pq.read_metadata(path).metadata:
                plain["maybe"] = "Int64"  # PyArrow never understands fastparquet's word for it.
            with self.subTest(reader=reader, path=path):
                pd.testing.assert_frame_equal(got.astype(plain), want.astype(plain))

    def test_a_copy_keeps_everything(self) -> None:
        for writer in ENGINES:
            frame(list("abca")).to_parquet("t.parquet", engine=writer)
            self.inlay("convert", "t.parquet", "copy.parquet", "--overwrite")
            self.inlay("alter", "t.parquet", "less.parquet", "--drop", "n", "--rename", "kind=sort", "--overwrite")
            for reader in ENGINES:
                want = pd.read_parquet("t.parquet", engine=reader)
                pd.testing.assert_frame_equal(pd.read_parquet("copy.parquet", engine=reader), want)
                want = want.drop(columns="n").rename(columns={"kind": "sort"})
                pd.testing.assert_frame_equal(pd.read_parquet("less.parquet", engine=reader), want)

    def test_appending_other_categories(self) -> None:
        old, new = frame(list("abc" * 200)), frame([f"k{i}" for i in range(200)])
        want = pd.concat([old, new]).set_axis(pd.RangeIndex(10, 1610, 2, name="label"))
        for writer in ENGINES:
            old.to_parquet("t.parquet", engine=writer)
            new.to_parquet("new.parquet", engine=writer)
            self.inlay("append", "new.parquet", "--to", "t.parquet")
            self.assertEqual(pq.read_metadata("t.parquet").num_row_groups, 2)
            self.assert_frame("t.parquet", want)

    def test_appending_text_with_nulls(self) -> None:
        Path("new.csv").write_text("n,kind,maybe,when\n,z,7,2024-01-01T00:00:00Z\n")
        for writer in ENGINES:
            frame(list("abc")).to_parquet("t.parquet", engine=writer)
            self.inlay("append", "new.csv", "--to", "t.parquet")
            for reader in ENGINES:
                got = pd.read_parquet("t.parquet", engine=reader)
                self.assertEqual(list(got.index), [10, 12, 14, 16])
                self.assertEqual(list(got["n"].fillna(-1)), [0, 1, 2, -1])
                self.assertEqual(list(got["kind"]), list("abcz"))
                self.assertEqual(str(got["when"].iloc[3]), "2024-01-01 01:00:00+01:00")

    def test_cutting_and_joining_again(self) -> None:
        whole = frame(list("abcabcd"))
        for writer in ENGINES:
            whole.to_parquet(f"{writer}.parquet", engine=writer)
            parts = json.loads(self.inlay("split", f"{writer}.parquet", "--rows", "3", "--json").stdout)["outputs"]
            for i, part in enumerate(parts):
                self.assert_frame(part["path"], whole.iloc[3 * i : 3 * i + 3])
            self.inlay("merge", *(part["path"] for part in parts), "all.parquet", "--keep-row-groups", "--overwrite")
            self.assert_frame("all.parquet", whole)
            self.inlay("convert", "all.parquet", "some.parquet", "--where", "n > 3", "--overwrite")
            self.assert_frame("some.parquet", whole[whole["n"] > 3].reset_index(drop=True))

    def test_a_stored_index_and_new_columns(self) -> None:
        indexed = frame(list("abc")).set_index("when")
        for writer in ENGINES:
            indexed.to_parquet("t.parquet", engine=writer)
            changes = ["--rename", "when=at", "--add", "seen:timestamp(us)=2024-01-01", "--add", "day:date=2024-01-02"]
            self.inlay("alter", "t.parquet", "a.parquet", *changes, "--cast", "maybe:string", "--overwrite")
            self.inlay("alter", "t.parquet", "b.parquet", "--drop", "when", "--overwrite")
            self.assert_frame("b.parquet", indexed.reset_index(drop=True))
            self.assertNotIn(b"when", Path("b.parquet").read_bytes())
            for reader in ENGINES:
                got = pd.read_parquet("a.parquet", engine=reader)
                self.assertEqual((got.index.name, list(got.index)), ("at", list(indexed.index)))
                last = got.iloc[2]
                self.assertEqual((last["maybe"], str(last["seen"]), str(last["day"])[:10]), ("2", "2024-01-01 00:00:00", "2024-01-02"))


class Arrow(Case):
    def test_types_that_only_arrow_has_survive_a_change_of_columns(self) -> None:
        table = pa.table(
            {
                "gone": [1],
                "span": pa.array([dt.timedelta(seconds=1)], pa.duration("ms")),
                "zone": pa.array([0], pa.timestamp("s", "Asia/Tokyo")),
                "large": pa.array([["a"]], pa.large_list(pa.large_string())),
                "pair": pa.array([[1.0, 2.0]], pa.list_(pa.float32(), 2)),
                "tags": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
                "inner": pa.array([{"code": "x"}], pa.struct({"code": pa.dictionary(pa.int8(), pa.string())})),
                "money": pa.array([Decimal("1.5")], pa.decimal128(20, 2)),
            }
        )
        schema = table.schema.set(1, table.schema.field(1).with_metadata({"unit": "lap"}))
        pq.write_table(table.cast(schema), "t.parquet")
        self.inlay("alter", "t.parquet", "a.parquet", "--drop", "gone", "--meta", "owner=ops")
        got, want = pq.read_table("a.parquet"), pq.read_table("t.parquet").drop_columns("gone")
        self.assertEqual(got, want)
        self.assertEqual((got.schema.metadata, got.field("span").metadata), ({b"owner": b"ops"}, {b"unit": b"lap"}))
        assert_frame_equal(pl.read_parquet("a.parquet"), pl.read_parquet("t.parquet").drop("gone"))

    def test_a_new_column_of_any_type_is_described_as_arrow_would_infer_it(self) -> None:
        write("t.parquet", {"n": [1]})
        types = ["bool", "int8", "uint16", "uint64", "float16", "float", "double", "string", "binary", "binary(3)", "date", "int96"]
        types += ["time(ms)", "time(ns)", "timestamp(ms)", "timestamp(ns,utc)", "decimal(9,2)", "decimal(30,2)", "null"]
        types += ["list<struct<a: int32, b: list<string>>>", "map<string, double>"]
        self.inlay("alter", "t.parquet", "a.parquet", *(f"--add=c{i}:{name}" for i, name in enumerate(types)))
        write("bare.parquet", {"n": [1]}, store_schema=False)
        self.inlay("alter", "bare.parquet", "b.parquet", *(f"--add=c{i}:{name}" for i, name in enumerate(types)))
        self.assertEqual(pq.read_table("a.parquet"), pq.read_table("b.parquet"))
        assert_frame_equal(pl.read_parquet("a.parquet"), pl.from_arrow(pq.read_table("b.parquet")))

    def test_the_same_bytes_with_another_meaning_are_refused(self) -> None:
        for unit in ["s", "ms"]:
            write(f"{unit}.parquet", {"c": pa.array([1], pa.duration(unit))})
        for code in [3857, 2154]:
            geo = {"primary_column": "c", "columns": {"c": {"encoding": "WKB", "crs": {"id": {"authority": "EPSG", "code": code}}}}}
            write(f"{code}.parquet", {"c": [b""]}, pa.schema({"c": pa.binary()}, {"geo": json.dumps(geo)}))
        for a, b, cause in [("s.parquet", "ms.parquet", "different units"), ("3857.parquet", "2154.parquet", "reference systems")]:
            self.assertIn(cause, self.refused("append", b, "--to", a))
            self.assertIn(cause, self.refused("merge", a, b, "out.parquet"))

    def test_a_file_keeps_its_time_zone(self) -> None:
        write("t.parquet", {"c": pa.array([1], pa.timestamp("us", "Asia/Tokyo"))})
        write("new.parquet", {"c": pa.array([2], pa.timestamp("ms", "UTC"))})
        self.inlay("append", "new.parquet", "--to", "t.parquet")
        self.assertEqual(pq.read_table("t.parquet")["c"].combine_chunks(), pa.array([1, 2000], pa.timestamp("us", "Asia/Tokyo")))

    def test_appended_rows_may_break_what_the_schema_promised(self) -> None:
        types = {"level": pl.Enum(["low", "high"]), "pair": pl.Array(pl.Int64, 2)}
        pl.DataFrame({"level": ["low"] * 3, "pair": [[1, 2]] * 3}, schema_overrides=types).write_parquet("t.parquet")
        shutil.copy("t.parquet", "same.parquet")
        self.inlay("append", "same.parquet", "--to", "t.parquet")
        self.assertEqual(pl.read_parquet_schema("t.parquet"), types)
        Path("new.jsonl").write_text('{"level": "other", "pair": [1, 2, 3]}\n')
        self.inlay("append", "new.jsonl", "--to", "t.parquet")
        self.assert_rows("t.parquet", {"level": ["low"] * 6 + ["other"], "pair": [[1, 2]] * 6 + [[1, 2, 3]]})
