package write

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/encoding/rle"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
)

// runsAndNoise returns numbers below limit, in runs of many lengths.
func runsAndNoise(rng *rand.Rand, limit int) []int32 {
	var values []int32
	for range rng.IntN(12) + 1 {
		values = append(values, slices.Repeat([]int32{int32(rng.IntN(limit))}, rng.IntN(1<<rng.IntN(11)))...)
		for range rng.IntN(40) {
			values = append(values, int32(rng.IntN(limit)))
		}
	}
	return append(values, 0)
}

func TestAnotherDecoderReadsHybridRuns(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		width := rng.IntN(24) + 1
		want, decoder := runsAndNoise(rng, 1<<width), rle.Encoding{BitWidth: width}
		got, err := decoder.DecodeInt32(nil, appendIndices(nil, want, width)[1:])
		if err != nil || len(got) >= len(want)+8 || !slices.Equal(got[:len(want)], want) {
			t.Fatalf("indices of %d bits: %v", width, err)
		}
		if width > 8 {
			continue
		}
		levels := make([]uint8, len(want))
		for i, v := range want {
			levels[i] = uint8(v)
		}
		read, err := decoder.DecodeLevels(nil, appendLevels(nil, levels, len(levels), uint8(1<<width-1)))
		if err != nil || !bytes.Equal(read[:len(levels)], levels) {
			t.Fatalf("levels of %d bits: %v", width, err)
		}
	}
}

func TestDictionaryNumbersValuesByFirstUse(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, kind := range columntest.Types() {
		schema := column.NewSchema([]*column.Field{column.Optional("x", kind)})
		d, numbers := dictionary{values: column.Values{Width: kind.Width()}}, map[string]int32{}
		for range 12 {
			v := &columntest.RandomBatch(rng, schema, 300).Columns[0]
			got := make([]int32, v.NumValues())
			d.encode(got, v)
			for i, entry := range got {
				if _, known := numbers[string(v.Value(i))]; !known {
					numbers[string(v.Value(i))] = int32(len(numbers))
				}
				if entry != numbers[string(v.Value(i))] || !bytes.Equal(d.values.At(int(entry)), v.Value(i)) {
					t.Fatalf("%s: value %x got entry %d", kind, v.Value(i), entry)
				}
			}
		}
		if d.count != len(numbers) {
			t.Errorf("%s: %d entries for %d values", kind, d.count, len(numbers))
		}
	}
}

func valuesOf(t column.Type, each ...[]byte) *column.Values {
	v := &column.Values{Width: t.Width()}
	for _, value := range each {
		v.Add(value)
	}
	return v
}

func double(f float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(f)) }

func TestFloatBounds(t *testing.T) {
	o, minusZero := orderOf(column.DoubleType), math.Copysign(0, -1)
	for _, zero := range []float64{0, minusZero} {
		if b := o.of(valuesOf(o.t, double(zero))); !bytes.Equal(b.min, double(minusZero)) || !bytes.Equal(b.max, double(0)) {
			t.Errorf("the bounds of %v are %x and %x", zero, b.min, b.max)
		}
	}
	for at := range 3 {
		each := slices.Insert([][]byte{double(8), double(9)}, at, double(math.NaN()))
		if b := o.of(valuesOf(o.t, each...)); b.state != unbounded {
			t.Errorf("NaN at %d: bounds %x and %x", at, b.min, b.max)
		}
	}
}

func TestLongBoundsAreCutAndStillHold(t *testing.T) {
	for _, unit := range []string{"a", "é", "€", "\U0010ffff", "\ud7ff", "\x7f", "\ufffd"} {
		for _, prefix := range []string{"", "x", "xy"} {
			value := []byte(prefix + strings.Repeat(unit, 100))
			b := orderOf(column.StringType).between(value, value)
			if bytes.Compare(b.min, value) >= 0 || !b.minLoose || len(b.min) > boundBytes || !utf8.Valid(b.min) {
				t.Errorf("%q: min %q", value, b.min)
			}
			if c := bytes.Compare(b.max, value); c < 0 || b.maxLoose != (c > 0) || !utf8.Valid(b.max) {
				t.Errorf("%q: max %q", value, b.max)
			}
		}
	}
	document := []byte(`"` + strings.Repeat("a", 100) + `"`)
	if b := orderOf(column.JSONType).between(document, document); !bytes.Equal(b.min, document) || !bytes.Equal(b.max, document) {
		t.Errorf("the bounds of JSON are %s and %s", b.min, b.max)
	}
	highest := bytes.Repeat([]byte{0xff}, 5000)
	if b := orderOf(column.BinaryType).between(highest, highest); b.state != unbounded {
		t.Errorf("a bound of %d bytes", len(b.max))
	}
}

func TestBloomFilterHoldsItsValuesAndFitsThem(t *testing.T) {
	for _, distinct := range []int{1, 1000, 50_000} {
		numbers := make([]uint64, 100_000)
		for i := range numbers {
			numbers[i] = uint64(i % distinct)
		}
		var builder bloomBuilder
		builder.add(&column.Values{Width: 8, Data: column.Bytes(numbers)})
		bits := builder.finish()
		filter, passed := bloom.MakeSplitBlockFilter(bits), 0
		for i := range distinct + 20_000 {
			switch has := filter.Check(xxhash.Sum64(column.Bytes([]uint64{uint64(i)}))); {
			case i < distinct && !has:
				t.Fatalf("%d of %d is missing", i, distinct)
			case i >= distinct && has:
				passed++
			}
		}
		if passed > 250 || len(bits) > 32+3*distinct {
			t.Errorf("%d values: %d bytes, and %d of 20000 others pass", distinct, len(bits), passed)
		}
	}
}

func TestBlocksMapAsSingleIndicesDo(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 2000 {
		remap := make([]int32, rng.IntN(1<<rng.IntN(8))+1)
		for i := range remap {
			remap[i] = rng.Int32N(100) - 1
		}
		in := runsAndNoise(rng, len(remap))
		got, want := make([]int32, len(in)), make([]int32, len(in))
		if mapKnown(got, in, remap) != mapEach(want, in, remap) || !slices.Equal(got, want) {
			t.Fatalf("%v through %v gave %v", in, remap, got)
		}
		bad := rng.IntN(len(in))
		if in[bad] = pick(rng, -1, int32(len(remap))); mapBlocks(got, in, remap) > bad {
			t.Fatalf("index %d passed for %d entries", in[bad], len(remap))
		}
	}
}

func TestNarrowedDoublesKeepTheirExtremes(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for range 2000 {
		all := make([]float64, rng.IntN(200)+1)
		for i := range all {
			all[i] = rng.NormFloat64()
		}
		all[rng.IntN(len(all))] = pick(rng, math.NaN(), math.Inf(1), -9, 0)
		few := column.As[float64](narrowDoubles(&column.Values{Width: 8, Data: column.Bytes(all)}).Data)
		if cmp.Compare(slices.Min(few), slices.Min(all)) != 0 || cmp.Compare(slices.Max(few), slices.Max(all)) != 0 {
			t.Fatalf("%v came to %v", all, few)
		}
	}
}

func TestExtremesOfEveryFixedWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for round := range 2000 {
		o := orderOf(column.Type{Physical: column.FixedLenByteArray, Length: round%20 + 1, Logical: pick(rng, column.None, column.Decimal)})
		each := make([][]byte, rng.IntN(9)+1)
		for i := range each {
			each[i] = bytes.Repeat([]byte{pick[byte](rng, 0, 0xff)}, o.t.Length)
			each[i][rng.IntN(o.t.Length)] = pick[byte](rng, 0, 0x7f, 0x80, 0xff)
		}
		if b := o.of(valuesOf(o.t, each...)); !bytes.Equal(b.min, slices.MinFunc(each, o.compare)) || !bytes.Equal(b.max, slices.MaxFunc(each, o.compare)) {
			t.Fatalf("%s: %x have the bounds %x and %x", o.t, each, b.min, b.max)
		}
	}
}
