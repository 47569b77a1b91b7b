package scan

import (
	"fmt"
	"slices"
	"testing"

	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet/write"
)

func TestLeadersEqualThoseOfAFullSort(t *testing.T) {
	for seed := range columntest.Rounds(uint64(60)) {
		p := newPuzzle(t, 2000+seed)
		for range 5 {
			options := Options{Limit: new(1 + p.rng.Int64N(6)), Offset: p.rng.Int64N(3)}
			for range 1 + p.rng.IntN(2) {
				options.SortBy = append(options.SortBy, p.leaf().Path()+p.pick("", ":desc"))
			}
			got := rowsWhere(t, options, p.file, p.file)
			options.NoSkipping = true
			if want := rowsWhere(t, options, p.file, p.file); !slices.Equal(got, want) {
				t.Fatalf("seed %d, by %v: got %q, want %q", seed, options.SortBy, got, want)
			}
		}
	}
}

func TestLeadersReadLittleOfOtherColumns(t *testing.T) {
	file := sortedFile(t, 1<<18, write.Options{PageBytes: 64 << 10})
	var last string
	rows := rowsWhere(t, Options{SortBy: []string{"id:desc"}, Limit: new(int64(3)), Explain: func(line string) { last = line }}, file)
	var read int
	if _, err := fmt.Sscanf(last, "bytes read: %d", &read); err != nil || len(rows) != 3 || read > len(file)/2 {
		t.Errorf("%d rows, after %d of %d bytes: %v", len(rows), read, len(file), err)
	}
}
