package inlay

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/inlay/inlay/internal/column/columntest"
)

func partPaths(result *SplitResult) (paths []string) {
	for _, part := range result.Outputs {
		paths = append(paths, part.Path)
	}
	return paths
}

func TestSplitThenMergeGivesTheSameRows(t *testing.T) {
	for seed := range columntest.Rounds(uint64(40)) {
		rng := rand.New(rand.NewPCG(seed, 7))
		batch := columntest.RandomBatch(rng, columntest.RandomSchema(rng, 2), 1+rng.IntN(600))
		want := columntest.Rows(batch)
		path := storeBatch(t, batch, WriteOptions{RowGroupRows: 1 + rng.Int64N(400), PageSize: 64 << rng.IntN(8)})
		options := SplitOptions{Rows: 10 + rng.Int64N(300), Write: WriteOptions{KeepRowGroups: seed%2 == 0}}
		if seed%3 == 0 {
			options.Rows, options.Parts = 0, 1+rng.IntN(40)
		}
		split, err := Split(t.Context(), Files(path), options)
		if err != nil {
			t.Fatal(err)
		}
		rest := want
		for _, part := range split.Outputs {
			columntest.Equal(t, spelledRows(t, Files(part.Path), ReadOptions{}), rest[:part.NumRows])
			rest = rest[part.NumRows:]
		}
		merged := filepath.Join(t.TempDir(), "all.parquet")
		if _, err := Merge(t.Context(), Files(partPaths(split)...), ToFile(merged), MergeOptions{}); err != nil {
			t.Fatal(err)
		}
		columntest.Equal(t, spelledRows(t, Files(merged), ReadOptions{}), want)
		offset, limit := rng.IntN(len(want)), rng.IntN(len(want))
		window := ReadOptions{Offset: int64(offset), Limit: new(int64(limit))}
		columntest.Equal(t, spelledRows(t, Files(partPaths(split)...), window), want[offset:min(offset+limit, len(want))])
	}
}

func TestAPartHoldsNoValueOfAnother(t *testing.T) {
	const parts, each = 3, 100_000
	text := []byte("owner\n")
	for row := range parts * each {
		text = fmt.Appendf(text, "secret-%d-%d\n", row/each, row%50)
	}
	path := filepath.Join(t.TempDir(), "t.parquet")
	plain := WriteOptions{Compression: "none", Bloom: []string{"owner"}}
	if _, err := Convert(t.Context(), Files(storeCSV(t, text)), ToFile(path), ConvertOptions{Write: plain}); err != nil {
		t.Fatal(err)
	}
	result, err := Split(t.Context(), Files(path), SplitOptions{Parts: parts})
	if err != nil {
		t.Fatal(err)
	}
	for i, part := range result.Outputs {
		for owner := range parts {
			if holds := bytes.Contains(contentOf(t, part.Path), fmt.Appendf(nil, "secret-%d", owner)); holds != (owner == i) {
				t.Errorf("part %d holds values of part %d: %v", i, owner, holds)
			}
		}
	}
}

func TestSplitBySizeStaysWithinIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 8))
	text := []byte("n,word,blob\n")
	for row := range 120_000 {
		text = fmt.Appendf(text, "%d,w%d,x%x\n", row, rng.IntN(20_000), rng.Uint64()>>(60-row/2000))
	}
	csv, stored := storeCSV(t, text), filepath.Join(t.TempDir(), "t.parquet")
	if _, err := Convert(t.Context(), Files(csv), ToFile(stored), ConvertOptions{}); err != nil {
		t.Fatal(err)
	}
	want := spelledRows(t, Files(stored), ReadOptions{})
	const size = 300_000
	for _, c := range [][2]string{{stored, ""}, {csv, "parquet"}, {stored, "jsonl"}, {stored, "avro"}} {
		result, err := Split(t.Context(), Files(c[0]), SplitOptions{Size: size, OutDir: t.TempDir(), Write: WriteOptions{Format: c[1]}})
		if err != nil {
			t.Fatal(err)
		}
		paths, total := partPaths(result), 0
		for _, path := range paths {
			n := len(contentOf(t, path))
			if total += n; n > size {
				t.Errorf("%s has %d bytes", path, n)
			}
		}
		if total < (len(paths)-1)*size*6/10 || !slices.IsSorted(paths) {
			t.Errorf("%v: %d bytes in %d parts", c, total, len(paths))
		}
		columntest.Equal(t, spelledRows(t, Files(paths...), ReadOptions{}), want)
	}
}
