package pagezstd

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/inlay/inlay/internal/testenv"
)

// randomPage joins stretches of the kinds of data that pages hold.
func randomPage(rng *rand.Rand, size int) (page []byte) {
	words := make([]string, 1+rng.IntN(300))
	for i := range words {
		words[i] = fmt.Sprintf("%x ", rng.Uint64()>>rng.IntN(60))
	}
	for len(page) < size {
		kind, end := rng.IntN(9), len(page)+1+rng.IntN(2*size)
		spread, counter := uint64(1)<<rng.IntN(50), rng.Uint64()
		for len(page) < min(end, size) {
			switch kind {
			case 0:
				page = littleEndian.AppendUint64(page, rng.Uint64())
			case 1:
				page = littleEndian.AppendUint64(page, counter+rng.Uint64N(spread))
			case 2:
				page = littleEndian.AppendUint64(page, counter+rng.Uint64N(spread%999+1)*1e6)
			case 3:
				page = littleEndian.AppendUint64(page, math.Float64bits(math.Round(rng.NormFloat64()*1e3)/100))
			case 4:
				page = append(page, words[rng.IntN(len(words))]...)
			case 5:
				page = fmt.Appendf(littleEndian.AppendUint32(page, 16), "%016x", rng.Uint64N(spread))
			case 6:
				page = append(page, byte(rng.ExpFloat64()*float64(spread%37)))
			case 7:
				page = append(page, byte(counter))
			case 8:
				page = append(page, page[rng.IntN(len(page)+1):]...)
				page = append(page, byte(rng.Uint32()))
			}
		}
	}
	return page[len(page)-size:]
}

func randomSize(rng *rand.Rand) int {
	if rng.IntN(8) == 0 {
		return (1+rng.IntN(3))*blockSize + rng.IntN(40) - 20
	}
	return rng.IntN(1 << rng.IntN(19))
}

type checker struct {
	decoder     *zstd.Decoder
	fast, plain *encoder
}

func newChecker(t testing.TB) *checker {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(decoder.Close)
	return &checker{decoder, &encoder{kernels: fastest, base: math.MaxUint32 - 3*MaxSize}, &encoder{kernels: &portable}}
}

func (c *checker) check(t testing.TB, page []byte, width int) {
	t.Helper()
	frame := c.fast.appendFrame(nil, page, width)
	if got, err := c.decoder.DecodeAll(frame, nil); err != nil || !bytes.Equal(got, page) {
		t.Fatalf("a page of %d bytes and width %d did not come back: %v", len(page), width, err)
	}
	// The two encoders have seen different bases, so this also shows that earlier pages leave no trace.
	if !bytes.Equal(frame, c.plain.appendFrame(nil, page, width)) {
		t.Fatalf("the kernels disagree on a page of %d bytes and width %d", len(page), width)
	}
}

func TestPagesComeBack(t *testing.T) {
	c := newChecker(t)
	for seed := range uint64(1200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		c.check(t, randomPage(rng, randomSize(rng)), 8*rng.IntN(2))
	}
	rng := rand.New(rand.NewPCG(1, 1))
	c.check(t, randomPage(rng, MaxSize), 0)
	c.check(t, make([]byte, MaxSize), 8)
}

func TestTheReferenceDecoderReadsThem(t *testing.T) {
	testenv.Need(t, "INLAY_PYTHON")
	dir := t.TempDir()
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 2))
		page := randomPage(rng, randomSize(rng))
		for name, data := range map[string][]byte{"": page, ".zst": Append(nil, page, 8*rng.IntN(2))} {
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(seed, name)), data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	got := testenv.Python(t, `
import sys, pathlib, pyarrow
pairs = [(p.read_bytes(), p.with_suffix("").read_bytes()) for p in pathlib.Path(sys.argv[1]).glob("*.zst")]
print(sum(pyarrow.decompress(frame, len(page), "zstd", asbytes=True) == page for frame, page in pairs))`, dir)
	if got != "300" {
		t.Fatalf("%s of 300 pages came back", got)
	}
}

func TestSizeIsNearThatOfAGeneralEncoder(t *testing.T) {
	general, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	ours, theirs := 0, 0
	for seed := range uint64(100) {
		page := randomPage(rand.New(rand.NewPCG(seed, 3)), 100_000)
		ours, theirs = ours+len(Append(nil, page, 0)), theirs+len(general.EncodeAll(page, nil))
	}
	if ours > theirs*110/100 {
		t.Errorf("%d bytes against %d", ours, theirs)
	}
}

func FuzzAppend(f *testing.F) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 4))
		f.Add(randomPage(rng, rng.IntN(3000)), seed%2 == 0)
	}
	c := newChecker(f)
	f.Fuzz(func(t *testing.T, page []byte, words bool) {
		c.check(t, page, map[bool]int{true: 8}[words])
	})
}
