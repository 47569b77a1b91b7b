package profile

import (
	"bytes"
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/inlay/inlay/internal/column"
)

const (
	entryOverhead = 32   // bytes of an entry besides its value
	watched       = 1024 // values that are still counted once the table has overflowed
	sketchBits    = 14   // gives a standard error of 0.8%
)

// tally counts every distinct value until they pass its budget. From then on it estimates their
// number with a HyperLogLog sketch, and goes on counting only those that were commonest until then.
type tally struct {
	typ  column.Type
	room int64
	// byHash is set when a hash stands for one value only.
	byHash bool

	slots  []int32 // open addressing; an entry's number plus one
	hashes []uint64
	counts []int64
	values column.Values

	sketch []uint8 // nil until it overflows
	least  int64   // distinct values that are certain
}

func newTally(t column.Type, memory int64) tally {
	width := t.Width()
	return tally{
		typ: t, room: memory, byHash: width == 1 || width == 4 || width == 8 || t.IsFloat(),
		slots: make([]int32, 16), values: column.Values{Width: width},
	}
}

// mix spreads a word's bits, and gives different words different results.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func mixAll[T uint8 | uint32 | uint64](hashes []uint64, words []T) {
	for i, word := range words {
		hashes[i] = mix(uint64(word))
	}
}

func (t *tally) hash(hashes []uint64, values *column.Values, s *scratch) {
	switch {
	case t.typ.IsFloat():
		for i, x := range s.floatsOf(values) {
			if math.IsNaN(x) {
				x = math.NaN()
			}
			hashes[i] = mix(math.Float64bits(x + 0)) // -0 is 0
		}
	case values.Width == 1:
		mixAll(hashes, values.Data)
	case values.Width == 4:
		mixAll(hashes, column.As[uint32](values.Data))
	case values.Width == 8:
		mixAll(hashes, column.As[uint64](values.Data))
	default:
		for i := range hashes {
			hashes[i] = xxh3.Hash(values.At(i))
		}
	}
}

func (t *tally) add(values *column.Values, weights []int64, s *scratch) {
	s.hashes, _ = column.Extend(s.hashes[:0], len(weights))
	t.hash(s.hashes, values, s)
	if len(t.hashes) > 0 || t.sketch == nil {
		t.count(values, weights, s.hashes)
	}
	if t.sketch == nil && t.room < 0 {
		t.overflow()
	}
	if t.sketch != nil {
		t.sketchAll(s.hashes)
	}
}

func (t *tally) count(values *column.Values, weights []int64, hashes []uint64) {
	for i, hash := range hashes {
		mask := uint64(len(t.slots) - 1)
		for slot := hash & mask; ; slot = (slot + 1) & mask {
			entry := t.slots[slot] - 1
			if entry < 0 {
				if t.room >= 0 {
					t.insert(hash, values.At(i), weights[i])
				}
				break
			}
			if t.hashes[entry] == hash && (t.byHash || bytes.Equal(t.values.At(int(entry)), values.At(i))) {
				t.counts[entry] += weights[i]
				break
			}
		}
	}
}

func (t *tally) insert(hash uint64, value []byte, count int64) {
	const mostBytes = 1 << 30 // keeps offsets and slots within 32 bits
	t.room -= int64(len(value)) + entryOverhead
	t.hashes, t.counts = append(t.hashes, hash), append(t.counts, count)
	if t.values.Add(value); len(t.values.Data) > mostBytes {
		t.room = -1
	}
	if 2*len(t.hashes) > len(t.slots) {
		t.index(2 * len(t.slots))
	} else {
		t.place(len(t.hashes) - 1)
	}
}

func (t *tally) index(slots int) {
	t.slots = make([]int32, slots)
	for entry := range t.hashes {
		t.place(entry)
	}
}

func (t *tally) place(entry int) {
	mask := uint64(len(t.slots) - 1)
	slot := t.hashes[entry] & mask
	for t.slots[slot] != 0 {
		slot = (slot + 1) & mask
	}
	t.slots[slot] = int32(entry + 1)
}

func (t *tally) overflow() {
	t.sketch, t.least = make([]uint8, 1<<sketchBits), int64(len(t.hashes))
	t.sketchAll(t.hashes)
	kept, all := t.commonest(watched), *t
	t.hashes, t.counts, t.values = nil, nil, column.Values{Width: all.values.Width}
	for _, entry := range kept {
		t.hashes, t.counts = append(t.hashes, all.hashes[entry]), append(t.counts, all.counts[entry])
	}
	t.values.Gather(&all.values, kept)
	t.index(16 << bits.Len(uint(len(kept)))) // sparse, since most look-ups now miss
}

func (t *tally) sketchAll(hashes []uint64) {
	sketch := (*[1 << sketchBits]uint8)(t.sketch)
	for _, hash := range hashes {
		register := &sketch[hash>>(64-sketchBits)]
		*register = max(*register, uint8(bits.LeadingZeros64(hash<<sketchBits|1<<(sketchBits-1))+1))
	}
}

// estimate is Ertl's estimator, which needs no correction for small or middling counts.
func (t *tally) estimate() float64 {
	m := float64(len(t.sketch))
	empty := float64(column.CountLevel(t.sketch, 0)) / m
	sum := empty * m
	for weight := m; empty > 0 && empty < 1; weight *= 2 {
		empty *= empty
		sum += empty * weight
	}
	for _, rank := range t.sketch {
		if rank > 0 {
			sum += math.Ldexp(1, -int(rank))
		}
	}
	return m * m / (2 * math.Ln2) / sum
}

// commonest returns up to n entries that occur more than once, by falling count and then by value.
func (t *tally) commonest(n int) (entries []int32) {
	for entry, count := range t.counts {
		if count > 1 {
			entries = append(entries, int32(entry))
		}
	}
	if len(entries) > n && n > 0 { // sorting counts alone is far cheaper
		counts := slices.Clone(t.counts)
		slices.Sort(counts)
		entries = slices.DeleteFunc(entries, func(entry int32) bool { return t.counts[entry] < counts[len(counts)-n] })
	}
	order := column.Comparer(t.typ)
	slices.SortFunc(entries, func(a, b int32) int {
		if byCount := cmp.Compare(t.counts[b], t.counts[a]); byCount != 0 {
			return byCount
		}
		return order(t.values.At(int(a)), t.values.At(int(b)))
	})
	return entries[:min(n, len(entries))]
}

func (t *tally) summarise(s *Summary, common int) {
	if s.Distinct, s.Estimated = int64(len(t.hashes)), t.sketch != nil; s.Estimated {
		s.Distinct = min(max(int64(math.Round(t.estimate())), t.least), s.Count)
	}
	for _, entry := range t.commonest(common) {
		if s.Estimated && t.counts[entry] < s.Count/watched {
			break // it stood out among the first rows only by chance
		}
		s.Common = append(s.Common, Frequency{Value{t.typ, t.values.At(int(entry))}, t.counts[entry]})
	}
}
