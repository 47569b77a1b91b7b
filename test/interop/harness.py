"""What the tests share: a scratch directory, the program, and the peers' readers."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

INLAY = os.environ["INLAY_BINARY"]


class Case(unittest.TestCase):
    """Runs each test in an empty directory."""

    def setUp(self) -> None:
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.dir)

    def inlay(self, *args: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([INLAY, *args], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, f"{args}: {done.stderr}")
        return done

    def refused(self, *args: str) -> str:
        """The error of a command that must fail and leave every file as it was."""
        before = {path: path.read_bytes() for path in self.dir.iterdir()}
        error = self.inlay(*args, status=2).stderr
        self.assertEqual({path: path.read_bytes() for path in self.dir.iterdir()}, before)
        return error

    def assert_rows(self, path: str, want: dict[str, list[Any]]) -> None:
        self.assertEqual(pq.read_table(path).to_pydict(), want)
        self.assertEqual(pl.read_parquet(path).to_dict(as_series=False), want)
        self.assertEqual(duckdb.read_parquet(path).fetchall(), list(zip(*want.values(), strict=True)))


def write(path: str, columns: dict[str, Any], schema: pa.Schema | None = None, **options: Any) -> None:
    pq.write_table(pa.table(columns, schema=schema), path, **options)
