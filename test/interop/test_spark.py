"""Spark and Hive read what each verb writes, and each verb reads what Spark writes. All in one session."""

import datetime as dt
import os
import shutil
import struct
import sys
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from harness import Case, write
from pyspark.sql import SparkSession

spark: SparkSession

COLUMNS = """
    id, cast(id as int) small, concat('é', id) s, if(id % 3 = 0, null, id / 4) d, id % 2 = 0 even,
    cast(id / 100 as decimal(9, 2)) price, cast(id as decimal(30, 4)) big, date_add(date '2024-01-01', cast(id as int)) day,
    timestamp_micros(1700000000000001 + id) at, cast(string(id) as binary) raw, array(id, id + 1) required,
    array(nullif(id, 1)) optional, map('k', nullif(id, 2)) m, named_struct('a', id, 'l', array(named_struct('b', 'x'))) st
"""


def setUpModule() -> None:
    global spark
    home = tempfile.mkdtemp()
    unittest.addModuleCleanup(shutil.rmtree, home)
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    spark = (
        SparkSession.builder.master("local[2]")
        .config(
            map={
                "spark.ui.enabled": "false",
                "spark.ui.showConsoleProgress": "false",
                "spark.log.level": "ERROR",
                "spark.driver.bindAddress": "127.0.0.1",
                # The queries are tiny, so compiling them well only costs time.
                "spark.driver.extraJavaOptions": f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dderby.system.home={home}",
                "spark.sql.shuffle.partitions": "1",
                "spark.sql.session.timeZone": "UTC",
                "spark.sql.warehouse.dir": home,
                "spark.sql.hive.convertMetastoreParquet": "false",
                "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
            }
        )
        .enableHiveSupport()
        .getOrCreate()
    )
    unittest.addModuleCleanup(spark.stop)


def model(start: int, stop: int) -> list[Any]:
    return spark.sql(f"select {COLUMNS} from range({start}, {stop})").collect()


class Spark(Case):
    def read(self, path: str, where: str = "true") -> list[Any]:
        return sorted(spark.read.parquet(str(self.dir / path)).where(where).collect(), key=lambda row: row["id"])

    def spark_writes(self, path: str, start: int, stop: int, *keys: str) -> list[Path]:
        rows = spark.sql(f"select {COLUMNS} from range({start}, {stop}, 1, 2)")
        rows.write.partitionBy(*keys).parquet(str(self.dir / path))
        return sorted(Path(path).rglob("*.parquet"))

    def test_spark_reads_what_each_verb_writes(self) -> None:
        self.spark_writes("source", 0, 40)
        self.inlay("convert", "source", "t.jsonl")
        self.inlay("convert", "t.jsonl", "converted.parquet", "--schema", "source")
        self.inlay("split", "converted.parquet", "--rows", "15", "--out-dir", "parts")
        self.inlay("merge", "parts", "merged.parquet", "--compression", "lz4")
        self.inlay("convert", "merged.parquet", "v2.parquet", "--page-version", "2", "--encoding", "id=delta,s=delta")
        self.inlay("append", "parts/converted.part0000.parquet", "--to", "appended.parquet", "--create")
        self.inlay("append", "t.jsonl", "--to", "appended.parquet", "--offset", "15", "--limit", "20")
        self.inlay("append", "merged.parquet", "--to", "appended.parquet", "--offset", "35")
        shutil.copy("appended.parquet", "compacted.parquet")
        self.inlay("compact", "compacted.parquet")
        Path("joined").write_bytes(b"".join(part.read_bytes() for part in sorted(Path("parts").iterdir())))
        self.inlay("repair", "joined", "repaired.parquet")
        want = model(0, 40)
        for path in ["parts", *(p.name for p in self.dir.glob("*.parquet"))]:
            with self.subTest(path):
                self.assertEqual(self.read(path), want)

        self.inlay("alter", "source", "altered.parquet", "--columns", "id,small,s", "--rename", "s=t", "--cast", "small:int64", "--add", "k:date=2024-01-01")
        self.assertEqual(self.read("altered.parquet")[7].asDict(), {"id": 7, "small": 7, "t": "é7", "k": dt.date(2024, 1, 1)})
        self.inlay("convert", "source", "lake", "--partition-by", "even")
        self.assertEqual([row["id"] for row in self.read("lake", "even = 'true'")], list(range(0, 40, 2)))

    def test_filters_skip_row_groups_and_pages_and_lose_no_row(self) -> None:
        def rows(start: int, stop: int) -> dict[str, Any]:
            ids = range(start, stop)
            return {"id": ids, "s": [f"é{i:07}" for i in ids], "price": [Decimal(i - 1000) / 100 for i in ids]}

        write("a.parquet", rows(0, 110_000))
        self.inlay("convert", "a.parquet", "a.csv")
        self.inlay("convert", "a.csv", "a.parquet", "--schema", "a.parquet", "--page-size", "8KiB", "--encoding", "id=plain,s=plain,price=plain", "--overwrite")
        write("b.parquet", rows(110_000, 220_000), write_page_index=True, max_rows_per_page=1000)
        self.inlay("merge", "a.parquet", "b.parquet", "t.parquet")
        write("c.parquet", rows(220_000, 220_010))
        self.inlay("append", "c.parquet", "--to", "t.parquet")
        for where, want in [("id = 5000", 5000), ("s = 'é0150000'", 150_000), ("price = -0.01", 999), ("id > 220008", 220_009)]:
            query = spark.read.parquet(str(self.dir / "t.parquet")).where(where)
            self.assertEqual([row["id"] for row in query.collect()], [want])
            scan = query._jdf.queryExecution().executedPlan().collectLeaves().head()
            self.assertLess(scan.metrics().apply("numOutputRows").value(), 10_000, where)

    def test_a_killed_append(self) -> None:
        write("t.parquet", {"id": [1, 2, 3]})
        old = Path("t.parquet").read_bytes()
        write("new.parquet", {"id": [4]})
        self.inlay("append", "new.parquet", "--to", "t.parquet")
        # All is written but the last eight bytes, which still lead to the old footer.
        data = Path("t.parquet").read_bytes()
        (footer,) = struct.unpack("<I", old[-8:-4])
        Path("killed.parquet").write_bytes(data[:-8] + struct.pack("<I", len(data) - len(old) + footer) + b"PAR1")
        self.assertEqual([row["id"] for row in self.read("killed.parquet")], [1, 2, 3])
        self.inlay("append", "new.parquet", "--to", "killed.parquet")
        self.assertEqual([row["id"] for row in self.read("killed.parquet")], [1, 2, 3, 4])

    def test_what_spark_writes_is_merged_appended_to_and_compacted(self) -> None:
        modern = self.spark_writes("modern", 20, 24)
        spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
        self.addCleanup(spark.conf.unset, "spark.sql.parquet.writeLegacyFormat")
        legacy = self.spark_writes("legacy", 0, 20)
        self.assertEqual(pq.read_metadata(legacy[0]).schema.column(8).physical_type, "INT96")
        self.assertTrue(Path("legacy/_SUCCESS").exists() and list(Path("legacy").glob(".*.crc")))
        want = model(0, 24)

        self.inlay("merge", "legacy", "modern", "merged.parquet")
        self.assertEqual(self.read("merged.parquet"), want)
        self.inlay("append", modern[0], "--to", legacy[1])
        self.inlay("append", modern[1], "--to", "legacy")
        self.assertEqual(self.read("legacy"), want)
        self.inlay("compact", "legacy")
        self.assertEqual(len(list(Path("legacy").glob("*.parquet"))), 1)
        self.assertEqual(self.read("legacy"), want)

        self.spark_writes("lake", 0, 20, "even")
        self.inlay("append", "modern", "--to", "lake")
        self.inlay("compact", "lake")
        self.assertEqual(len(list(Path("lake").rglob("*.parquet"))), 2)
        self.assertEqual([row.asDict() for row in self.read("lake")], [row.asDict() | {"even": str(row["even"]).lower()} for row in want])

    def test_the_legacy_calendar_and_comments_survive(self) -> None:
        spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
        self.addCleanup(spark.conf.unset, "spark.sql.parquet.datetimeRebaseModeInWrite")
        rows = spark.sql("select id, date '1000-01-01' day, 0 gone from range(0, 2, 1, 2)")
        rows.withMetadata("day", {"comment": "founded"}).write.parquet(str(self.dir / "old"))
        self.inlay("alter", "old", "t.parquet", "--drop", "gone", "--rename", "day=since")
        got = spark.read.parquet(str(self.dir / "t.parquet"))
        self.assertEqual(got.schema["since"].metadata, {"comment": "founded"})
        self.assertEqual({row[0] for row in got.selectExpr("string(since)").collect()}, {"1000-01-01"})

    def test_hive_reads_a_table_made_from_our_ddl(self) -> None:
        self.spark_writes("source", 0, 10)
        os.mkdir("events")
        self.inlay("convert", "source", "t.jsonl")
        # Hive 2, which Spark embeds, reads timestamps only as INT96, and decimals only as bytes.
        self.inlay("convert", "t.jsonl", "events/t.parquet", "--schema", "source", "--type", "at=int96,price=decimal(19,2)", "--limit", "8")
        self.inlay("append", "source", "--to", "events/t.parquet", "--offset", "8")
        spark.sql(self.inlay("schema", self.dir / "events", "--format", "hive").stdout.strip().rstrip(";"))
        query = spark.table("events")
        self.assertIn("Scan hive", query._jdf.queryExecution().executedPlan().toString())
        self.assertEqual(query.collect(), model(0, 10))
