"""Write beside each Parquet file's name, in a folder, the rows that PyArrow reads, spelled as the Go tests spell them."""

import math
import struct
import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq


def spell(value: Any) -> str:
    kind = value.type
    if not value.is_valid:
        return "null"
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_dictionary(kind):
        return spell(value.value)
    if pa.types.is_struct(kind):
        return "{" + " ".join(spell(value[i]) for i in range(kind.num_fields)) + "}"
    if pa.types.is_nested(kind):
        return "[" + " ".join(spell(item) for item in value.values) + "]"
    if pa.types.is_temporal(kind):
        return str(value.value)
    plain = value.as_py()
    if pa.types.is_floating(kind):
        return "nan" if math.isnan(plain) else struct.pack(">d", plain).hex()
    if pa.types.is_decimal(kind):
        return str(int(f"{plain:.{kind.scale}f}".replace(".", "")))
    if isinstance(plain, int):
        return str(int(plain))
    return "x" + (plain.encode() if isinstance(plain, str) else plain).hex()


for name in sys.argv[2:]:
    table = pq.ParquetFile(name).read()
    columns = [[spell(value) for value in column] for column in table.columns]
    (Path(sys.argv[1]) / Path(name).name).write_text("".join(" ".join(row) + "\n" for row in zip(*columns, strict=True)))
