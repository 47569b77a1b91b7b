"""Jobs for the library and the viewer, which width.py times beside those of the command line."""

import http.client
import json
import subprocess
import time
import urllib.parse
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from race import Job

LIBRARY = ("read-records", "write-records")
VIEWER = ("view-open", "view-jump", "view-sort")
TILE_ROWS, TILE_COLUMNS = 200, 24  # as the page asks for them
FIRST_ROWS = 1000  # of a sorted view, which the page shows before the rest
READY = "\n# ready\n"  # What comes before this in a peer's code is not timed.


def library_job(name: str, src: Path, out: Path) -> Job:
    """The arguments are those of bench/records."""
    dst = out / "o.parquet"
    if name == "read-records":
        return Job([str(src)], {
            "polars": f"pl.read_parquet('{src}')",
            "pyarrow": f"for _ in pq.ParquetFile('{src}').iter_batches(): pass",
        }, "", "")
    return Job([str(src), str(dst)], {
        "polars": f"rows = pl.read_parquet('{src}'){READY}rows.write_parquet('{dst}')",
        "pyarrow": f"rows = pq.read_table('{src}'){READY}pq.write_table(rows, '{dst}', compression='zstd')",
    }, f"from '{src}'", f"from '{dst}'")


def tile(name: str, src: Path) -> tuple[list[str], int]:
    """The columns and the first row that a job of the viewer shows."""
    file = pq.ParquetFile(src)
    return file.schema_arrow.names[:TILE_COLUMNS], file.metadata.num_rows * 2 // 3 if name == "view-jump" else 0


def viewer_job(name: str, src: Path) -> Job:
    """What a peer would do to fill the same tile. `want` gives the tile's ids."""
    columns, offset = tile(name, src)
    order, by = ("order by amount, id", ".sort('amount', maintain_order=True)") if name == "view-sort" else ("", "")
    rest = f"from '{src}' {order} limit {TILE_ROWS} offset {offset}"
    texts = ", ".join(f"{column}::varchar" for column in columns)
    opens = name == "view-open"
    return Job([], {
        "duckdb": opens * f"sql(\"describe from '{src}'\").fetchall(); sql(\"select count(*) from '{src}'\").fetchall(); "
        + f'sql("select {texts} {rest}").fetchall()',
        "polars": f"scan = pl.scan_parquet('{src}'); " + opens * "scan.collect_schema(); scan.select(pl.len()).collect(); "
        + f"scan{by}.select({columns}).slice({offset}, {TILE_ROWS}).collect().write_json()",
    }, f"select id::varchar {rest}", "")


def call(url: str, name: str, request: dict[str, Any]) -> Any:
    address = urllib.parse.urlsplit(url)
    with closing(http.client.HTTPConnection(address.netloc)) as server:
        server.request("POST", f"{address.path}api/{name}", json.dumps(request).encode())
        return json.loads(server.getresponse().readlines()[-1])["result"]


def time_viewer(inlay: str, name: str, src: Path) -> tuple[float, list[str]]:
    """The seconds of the calls that the page makes to a new server, and the ids that it gets."""
    columns, offset = tile(name, src)
    with subprocess.Popen([inlay, "view", "--no-open", "--quiet", src], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            view: dict[str, Any] = {"source": call(url, "sources", {})["sources"][0]["id"]}
            if name != "view-open":
                call(url, "table", {"view": view})
            if name == "view-sort":
                large = pq.read_metadata(src).num_rows > 200_000 or src.stat().st_size > 2e6  # by the page's rule
                view |= {"sort": [{"column": "amount"}], "limit": FIRST_ROWS if large else None}
            start = time.perf_counter()
            if name != "view-jump":
                call(url, "table", {"view": view, "columns": columns})
            rows = call(url, "rows", {"view": view, "columns": columns, "offset": offset, "limit": TILE_ROWS})["rows"]
            return time.perf_counter() - start, [row[0] for row in rows]
        finally:
            server.terminate()
