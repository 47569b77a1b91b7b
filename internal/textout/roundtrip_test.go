package textout

import (
	"math/rand/v2"
	"testing"

	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/csv"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/textin"
)

func TestRandomTablesComeBackFromCSV(t *testing.T) {
	for seed := range columntest.Rounds(uint64(300)) {
		rng := rand.New(rand.NewPCG(seed, 2))
		s := columntest.RandomSchema(rng, int(seed%3))
		b := columntest.RandomBatch(rng, s, rng.IntN(100))
		delimiter := []string{",", "\t", ";", "|"}[rng.IntN(4)]
		text := write(t.Context(), t, NewCSVWriter, Options{Delimiter: delimiter}, b)
		in := must(textin.FromFile(storage.FromBytes("t.csv", []byte(text)), ""))
		src, err := csv.Open(t.Context(), in, textin.Options{Schema: s, Delimiter: delimiter})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		columntest.Equal(t, columntest.Collect(t, must(src.Read(t.Context(), nil))), columntest.Rows(b))
	}
}
