package sql

import (
	"path/filepath"
	"testing"

	"github.com/inlay/inlay/internal/testenv"
)

const writePolars = `
import sys
from decimal import Decimal
import polars as pl

rest = range(4997)
fractions = [n / 5000 for n in rest]
decimals = lambda first: pl.Series([Decimal(n) for n in [first, 1, 2, *rest]], dtype=pl.Decimal(30, 2))
for name, values in {
    "nan": [None, float("nan"), 500.0, *fractions],
    "nested-nan": [{"y": y} for y in [None, float("nan"), 500.0, *fractions]],
    "unsigned": pl.Series([2**32 - 1, 1, 2, *rest], dtype=pl.UInt32),
    "negative": decimals(-1),
    "coded": [None] * 200 + ["a"] * 4800,
    "floats": [None, 500.0, *fractions],
    "null-pages": [None] * 2500 + fractions,
    "small-unsigned": pl.Series(rest, dtype=pl.UInt32),
    "positive": decimals(0),
    "other-count": [None] * 300 + ["a"] * 4700,
}.items():
    pl.DataFrame({"x": values}).write_parquet(f"{sys.argv[1]}/{name}.parquet", data_page_size=1000)
`

func TestPolarsFilesAreCopiedOnlyIfTheirStatisticsMislead(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, writePolars, dir)
	for _, c := range []struct {
		name, where string
		copies      int
	}{
		{"nan", "x = 500", 1},
		{"nested-nan", "x.y = 500", 1},
		{"unsigned", "x > 5000", 1},
		{"negative", "x < 0", 1},
		{"coded", "x IS NULL", 1},
		{"coded", "x = 'a'", 1},
		{"floats", "x = 500", 0},
		{"null-pages", "x > 0.999", 0},
		{"small-unsigned", "x > 4990", 0},
		{"positive", "x < 1", 0},
		{"other-count", "x IS NULL", 0},
		{"other-count", "x = 'a'", 0},
	} {
		agree(t, c.where, c.copies, filepath.Join(dir, c.name+".parquet"))
	}
}
