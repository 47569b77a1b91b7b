"""Every peer reads what each verb writes, and every file of the corpus keeps PyArrow's values."""

import base64
import datetime as dt
import json
import math
import os
import random
import shutil
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Any

import fastparquet
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import Case, write

ROWS = 3000


def sample() -> dict[str, list[Any]]:
    rng, start = random.Random(1), dt.datetime.fromisoformat("1969-12-01")
    values = {
        "big": lambda: rng.randrange(-(2**63), 2**63),
        "x": lambda: rng.uniform(-1, 1) * 10 ** rng.randrange(-9, 9),
        "flag": lambda: rng.random() < 0.5,
        "few": lambda: rng.choice(["é", "", "a,b", 'say "x"', "two\nlines"]),
        "many": lambda: f"k{rng.getrandbits(60):x}",
        "at": lambda: start + dt.timedelta(microseconds=rng.getrandbits(45)),
    }
    return {"id": list(range(ROWS))} | {name: [None if rng.random() < 0.1 else make() for _ in range(ROWS)] for name, make in values.items()}


class Verbs(Case):
    def assert_all_read(self, path: str, want: dict[str, list[Any]]) -> None:
        with self.subTest(path):
            self.assert_rows(path, want)
            frame = fastparquet.ParquetFile(path).to_pandas()
            self.assertEqual({name: [None if pd.isna(v) else v for v in frame[name].astype(object)] for name in frame}, want)

    def test_every_peer_reads_what_each_verb_writes(self) -> None:
        want = sample()

        def rows(start: int, stop: int) -> dict[str, list[Any]]:
            return {name: values[start:stop] for name, values in want.items()}

        write("source", want, row_group_size=700)
        pl.DataFrame(want).write_csv("t.csv")
        for command in [
            "convert t.csv imported.parquet",
            "convert source recoded.parquet --compression zstd --keep-row-groups",
            "convert source gzip.parquet --compression gzip --row-group-rows 999 --bloom many",
            "convert source reversed.parquet --sort-by id:desc --compression none",
            "convert reversed.parquet sorted.parquet --sort-by id --compression snappy",
            "split imported.parquet --rows 1100 --out-dir parts",
            "merge parts merged.parquet",
            "merge parts kept.parquet --keep-row-groups",
            "append source --to appended.parquet --create --limit 2000",
            "append t.csv --to appended.parquet --offset 2000 --limit 600",
            "append source --to appended.parquet --offset 2600",
            "alter source altered.parquet --drop x --rename few=kind --add k:int32=7 --cast id:int16",
            "convert source filtered.parquet --where id>=2990",
            "convert source none.parquet --limit 0",
            "convert source lake --partition-by flag",
        ]:
            self.inlay(*command.split())
        shutil.copy("appended.parquet", "compacted.parquet")
        self.inlay("compact", "compacted.parquet")
        parts = sorted(Path("parts").iterdir())
        Path("joined").write_bytes(b"".join(part.read_bytes() for part in parts))
        self.inlay("repair", "joined", "repaired.parquet")

        for name in ["imported", "recoded", "gzip", "sorted", "merged", "kept", "appended", "compacted", "repaired"]:
            self.assert_all_read(f"{name}.parquet", want)
        for i, part in enumerate(parts):
            self.assert_all_read(str(part), rows(1100 * i, 1100 * (i + 1)))
        self.assert_all_read("filtered.parquet", rows(2990, ROWS))
        self.assert_all_read("none.parquet", rows(0, 0))
        altered = {name.replace("few", "kind"): values for name, values in want.items() if name != "x"}
        self.assert_all_read("altered.parquet", altered | {"k": [7] * ROWS})
        (part,) = Path("lake/flag=true").iterdir()
        flagged = {name: [v for v, flag in zip(values, want["flag"], strict=True) if flag] for name, values in want.items() if name != "flag"}
        self.assert_all_read(shutil.copy(part, "partition.parquet"), flagged)


def shows(printed: Any, value: pa.Scalar) -> bool:
    """Whether JSON, parsed with its numbers left as text, is the value."""
    kind = value.type
    if not value.is_valid or printed is None:
        return not value.is_valid and printed is None
    if isinstance(value, pa.ExtensionScalar | pa.DictionaryScalar):
        return printed == str(value.as_py()) if isinstance(value.as_py(), uuid.UUID) else shows(printed, value.value)
    if pa.types.is_struct(kind):
        return list(printed) == list(value) and all(shows(printed[name], value[name]) for name in value)
    if pa.types.is_map(kind):
        entries = zip(printed.items(), value.values, strict=True)
        return all(shows(key, entry[0]) and shows(item, entry[1]) for (key, item), entry in entries)
    if isinstance(value, pa.ListScalar):
        return all(shows(item, element) for item, element in zip(printed, value.values, strict=True))
    if pa.types.is_timestamp(kind):
        return printed.endswith("Z") == bool(kind.tz) and bool(np.datetime64(printed.strip("+Z")) == np.datetime64(value.value, kind.unit))
    if pa.types.is_floating(kind):
        x, want = pa.scalar(float(printed)).cast(kind).as_py(), value.as_py()
        return x == want or math.isnan(x) and math.isnan(want)
    if isinstance(plain := value.as_py(), bytes):
        return base64.b64decode(printed) == plain
    if isinstance(plain, dt.date | dt.time):
        return type(plain).fromisoformat(printed.rstrip("Z")) == plain
    return Decimal(printed) == plain if isinstance(plain, Decimal) else str(printed).lower() == str(plain).lower()


class Corpus(Case):
    def setUp(self) -> None:
        if "INLAY_CORPUS" not in os.environ:
            self.skipTest("INLAY_CORPUS is not set")
        super().setUp()
        everything = sorted(Path(os.environ["INLAY_CORPUS"], "parquet-testing").rglob("*.parquet"))
        self.corrupt = [path for path in everything if "corrupt-checksum" in path.name]
        # PyArrow refuses one, and takes gigabytes for the other; the reader's own tests have both.
        self.files = [path for path in everything if path not in self.corrupt and not path.name.startswith(("incorrect_map_schema", "large_string_map"))]
        self.assertGreater(len(self.files), 50)

    def assert_table(self, path: str, *parts: pa.Table) -> None:
        got, want = pq.read_table(path), pa.concat_tables(parts)
        # NaN does not equal itself, but its text does.
        self.assertTrue(got.equals(want) or str(got.to_pydict()) == str(want.to_pydict()), path)

    def test_each_file_prints(self) -> None:
        for source in self.files:
            with self.subTest(source.name):
                # In nanoseconds PyArrow wraps Spark's distant years around.
                want = pq.read_table(source, coerce_int96_timestamp_unit="us")
                lines = self.inlay("convert", source, "-", "--format", "jsonl").stdout.split("\n")[:-1]
                self.assertEqual(len(lines), len(want))
                if source.name == "int96_from_spark.parquet":
                    self.assertEqual(lines[2], '{"a":"9999-12-31T03:00:00"}')
                    continue
                for row in range(0, len(want), len(want) // 200 + 1):
                    printed = json.loads(lines[row], parse_int=str, parse_float=str)
                    for name in want.column_names:
                        self.assertTrue(shows(printed[name], want[name][row]), f"{name}: {printed[name]}")

    def test_each_file_merges_appends_and_is_encoded_again(self) -> None:
        for source in self.files:
            with self.subTest(source.name):
                want = pq.read_table(source)
                self.inlay("merge", source, source, "copied.parquet", "--keep-row-groups", "--overwrite")
                self.assert_table("copied.parquet", want, want)
                self.inlay("merge", source, source, "encoded.parquet", "--row-group-rows", "1000000", "--compression", "zstd", "--overwrite")
                self.assert_table("encoded.parquet", want, want)
                # Half of the rows do not fold, so the old chunks stay beside the new ones.
                shutil.copyfile(source, "appended.parquet")
                self.inlay("append", source, "--to", "appended.parquet", "--limit", str(len(want) // 2))
                self.assert_table("appended.parquet", want, want.slice(0, len(want) // 2))

    def test_a_wrong_checksum_fails(self) -> None:
        self.assertEqual(len(self.corrupt), 2)
        for source in self.corrupt:
            self.assertRegex(self.inlay("cat", source, status=2).stderr, "CRC|checksum")
