"""Files whose schemas differ in the ways that libraries and time make them differ."""

import datetime as dt
import itertools
import json
import os
import shutil
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import Case, write

NOON = dt.datetime.fromisoformat("2024-01-01T12:00:00")


class MergeAndAppend(Case):
    def both(self, first: str, second: str, *flags: str) -> list[str]:
        """Joins two files by merge and by append, and returns the results."""
        self.inlay("merge", first, second, "merged.parquet", "--overwrite", *flags)
        shutil.copy(first, "appended.parquet")
        self.inlay("append", second, "--to", "appended.parquet", *flags)
        return ["merged.parquet", "appended.parquet"]

    def test_one_table_written_by_several_libraries(self) -> None:
        row: dict[str, Any] = {"s": ["a"], "l": [[1, None]], "d": [Decimal("1.50")], "m": [{"x": [2]}]}
        write("item.parquet", row, use_compliant_nested_type=False, version="1.0")
        write("element.parquet", row)
        duckdb.sql("copy (from 'element.parquet') to 'duckdb.parquet'")
        pl.read_parquet("element.parquet").write_parquet("polars.parquet")
        for first, second in itertools.permutations(["item", "element", "duckdb", "polars"], 2):
            for path in self.both(f"{first}.parquet", f"{second}.parquet"):
                with self.subTest(first=first, second=second, path=path):
                    self.assert_rows(path, {name: values * 2 for name, values in row.items()})

    def test_required_and_optional(self) -> None:
        write("required.parquet", {"n": [1, 2]}, pa.schema([pa.field("n", pa.int64(), nullable=False)]))
        write("optional.parquet", {"n": [None, 3]})
        for path in self.both("required.parquet", "optional.parquet"):
            self.assert_rows(path, {"n": [1, 2, None, 3]})
        for path in self.both("optional.parquet", "required.parquet"):
            self.assert_rows(path, {"n": [None, 3, 1, 2]})

        Path("null.csv").write_text("n\n4\n\n5\n")
        self.assertIn("null.csv", self.refused("append", "null.csv", "--to", "required.parquet"))
        write("full.parquet", {"n": [3]})
        before = Path("required.parquet").read_bytes()
        self.inlay("append", "full.parquet", "--to", "required.parquet")
        self.assertTrue(Path("required.parquet").read_bytes().startswith(before))
        self.inlay("append", "null.csv", "--to", "required.parquet", "--by-name")
        self.assert_rows("required.parquet", {"n": [1, 2, 3, 4, None, 5]})

    def test_widening_in_any_order(self) -> None:
        fine = NOON.replace(microsecond=1)
        narrow = {"t": [NOON], "n": [1], "z": [None], "s": [{"a": 1}]}
        types = {"t": pa.timestamp("ms"), "n": pa.int32(), "z": pa.null(), "s": pa.struct({"a": pa.int8()})}
        write("narrow.parquet", narrow, pa.schema(types))
        write("wide.parquet", {"t": [fine], "n": [2**40], "z": ["x"], "s": [{"a": 300, "b": True}]})
        error = self.refused("merge", "narrow.parquet", "wide.parquet", "out.parquet")
        self.assertRegex(error, "schema mismatch between narrow.parquet and wide.parquet")
        want: dict[str, Any] = {"t": [NOON, fine], "n": [1, 2**40], "z": [None, "x"], "s": [{"a": 1, "b": None}, {"a": 300, "b": True}]}
        for path in self.both("narrow.parquet", "wide.parquet", "--by-name"):
            self.assert_rows(path, want)
        for path in self.both("wide.parquet", "narrow.parquet", "--by-name"):
            self.assert_rows(path, {name: values[::-1] for name, values in want.items()})

    def test_types_that_nothing_unites(self) -> None:
        for a, b in [(NOON, NOON.replace(tzinfo=dt.UTC)), ("7", 7)]:
            write("a.parquet", {"c": [a]})
            write("b.parquet", {"c": [b]})
            for args in ["merge a.parquet b.parquet c.parquet", "append b.parquet --to a.parquet"]:
                error = self.refused(*args.split(), "--by-name")
                self.assertRegex(error, r"(?s)c: .* in a.parquet, .* in b.parquet.*--type")
            self.refused("append", "b.parquet", "--to", "a.parquet")
        for path in self.both("a.parquet", "b.parquet", "--by-name", "--type", "c=string"):
            self.assert_rows(path, {"c": ["7", "7"]})

    def test_a_batch_that_does_not_fit(self) -> None:
        write("t.parquet", {"n": pa.array([1], pa.int32()), "s": ["a"]})
        cases: list[tuple[dict[str, Any], str]] = [
            ({"n": [1.7], "s": ["b"]}, "1.7"),
            ({"n": [2**40], "s": ["b"]}, str(2**40)),
            ({"n": [2]}, "s: only in t.parquet"),
            ({"n": [2], "s": ["b"], "x": [0]}, "x: only in batch"),
        ]
        for batch, cause in cases:
            write("batch.parquet", batch)
            pl.DataFrame(batch).write_csv("batch.csv")
            for source in ["batch.parquet", "batch.csv"]:
                self.assertIn(cause, self.refused("append", source, "--to", "t.parquet"))

    def test_metadata_indexes_blooms_and_order_are_kept(self) -> None:
        def ids(path: str, start: int, stop: int) -> None:
            table = pa.table({"n": range(2 * start, 2 * stop, 2)}, metadata={"owner": "ops"})
            pq.write_table(table, path, write_page_index=True, sorting_columns=[pq.SortingColumn(0)])

        ids("plain.parquet", 0, 200_000)
        self.inlay("convert", "plain.parquet", "a.parquet", "--bloom", "n")
        ids("b.parquet", 200_000, 200_100)
        self.inlay("convert", "b.parquet", "b.parquet", "--bloom", "n", "--overwrite")
        for path in self.both("a.parquet", "b.parquet"):
            footer = pq.read_metadata(path)
            self.assertEqual(pq.read_schema(path).metadata[b"owner"], b"ops")
            for group in map(footer.row_group, range(footer.num_row_groups)):
                self.assertTrue(group.column(0).has_column_index and group.column(0).has_offset_index)
                self.assertEqual(group.sorting_columns, (pq.SortingColumn(0),))
            probe = f"select bloom_filter_excludes from parquet_bloom_probe('{path}', 'n', 400100::bigint)"
            self.assertEqual(duckdb.sql(probe).fetchall(), [(True,), (False,)])
            self.assertTrue(json.loads(self.inlay("check", path, "--json").stdout)["ok"])

    def test_a_thousand_small_files(self) -> None:
        os.mkdir("small")
        for i in range(1000):
            write(f"small/{i:04}.parquet", {"n": range(10 * i, 10 * i + 10)})
        self.inlay("merge", "small", "all.parquet")
        self.assertEqual(pq.read_metadata("all.parquet").num_row_groups, 1)
        self.assert_rows("all.parquet", {"n": list(range(10_000))})
