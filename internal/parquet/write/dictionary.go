package write

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/inlay/inlay/internal/column"
)

// dictionary holds the distinct values of one chunk, in the order of their first use.
type dictionary struct {
	values column.Values
	// slots is an open hash table of entry numbers plus one, kept sparse
	// so that nearly every probe hits at once.
	slots []int32
	count int
	// remaps give the entry here for each entry of a batch's dictionary, or unmapped.
	remaps *column.DictionaryCache[[]int32]
	// pooled lists the remaps, to recycle them.
	pooled []*[]int32
}

const unmapped = -1

// burst is how many indices are searched for new entries at once, as those seldom come alone.
const burst = 64

// size is the bytes of the dictionary's page.
func (d *dictionary) size() int { return d.values.Size() }

// memory is an estimate from the values alone: row groups are cut by it, and must not depend
// on how batches were coded.
func (d *dictionary) memory() int { return d.size() + 32*d.count }

// freeze gives back what only adding needs.
func (d *dictionary) freeze() {
	recycle(d.slots)
	for _, remap := range d.pooled {
		recycle(*remap)
	}
	*d = dictionary{values: d.values, count: d.count}
}

func (d *dictionary) reset() {
	d.freeze()
	recycleValues(&d.values)
	d.count = 0
}

// encode sets out to the entry of each value of v, adding those that are new.
func (d *dictionary) encode(out []int32, v *column.Vector) {
	if d.slots == nil {
		d.rehash(4 * burst)
	}
	switch {
	case v.Coded():
		d.translate(out, v)
	case v.Values.Width == 8:
		encodeNumbers(d, out, column.As[uint64](v.Values.Data))
	case v.Values.Width == 4:
		encodeNumbers(d, out, column.As[uint32](v.Values.Data))
	default:
		for i := range out {
			out[i] = d.entry(v.Values.At(i))
		}
	}
}

// translate hashes each entry of the vector's dictionary once, when a row first uses it.
func (d *dictionary) translate(out []int32, v *column.Vector) {
	remap, in := d.remap(&v.Dict), v.Index[:len(out)]
	var fresh, entries [burst]int32
	for i := mapKnown(out, in, remap); i < len(in); i += mapKnown(out[i:], in[i:], remap) {
		n := 0
		for _, index := range in[i:min(i+burst, len(in))] {
			fresh[n%burst] = index
			n += int(uint32(remap[index]) >> 31)
		}
		switch source := &v.Dict.Values; source.Width {
		case 8:
			encodeChosen(d, entries[:n], column.As[uint64](source.Data), fresh[:n])
		case 4:
			encodeChosen(d, entries[:n], column.As[uint32](source.Data), fresh[:n])
		default:
			for j, index := range fresh[:n] {
				if entries[j] = remap[index]; entries[j] == unmapped {
					entries[j] = d.entry(source.At(int(index)))
					remap[index] = entries[j]
				}
			}
		}
		for j, index := range fresh[:n] {
			remap[index] = entries[j]
		}
	}
}

func encodeChosen[T uint32 | uint64](d *dictionary, out []int32, source []T, chosen []int32) {
	var keys [burst]T
	for i, index := range chosen {
		keys[i] = source[index]
	}
	encodeNumbers(d, out, keys[:len(chosen)])
}

func (d *dictionary) remap(source *column.Dictionary) []int32 {
	if d.remaps == nil {
		d.remaps = new(column.DictionaryCache[[]int32])
	}
	remap, known := d.remaps.Get(source.ID)
	if *remap == nil {
		d.pooled = append(d.pooled, remap)
	}
	if !known {
		*remap = (*remap)[:0]
	}
	*remap = growRemap(*remap, source.Len())
	return *remap
}

// growRemap lengthens a remap to at least n entries.
func growRemap(remap []int32, n int) []int32 {
	if n <= len(remap) {
		return remap
	}
	remap, added := extend(remap, n-len(remap))
	column.AppendLevel(column.Bytes(added)[:0], 0xff, 4*len(added))
	return remap
}

func encodeNumbers[T uint32 | uint64](d *dictionary, out []int32, keys []T) {
	for len(keys) > 0 {
		// Room comes first, so that the loop makes no calls.
		n := min(len(keys), max(d.count, burst))
		reserveValues(&d.values, n, n*d.values.Width)
		if 2*(d.count+n) > len(d.slots) {
			d.rehash(4 * len(d.slots))
		}
		entries := column.As[T](d.values.Data[:cap(d.values.Data)])
		d.count = probe(out[:n], keys[:n], d.slots, entries, d.count)
		d.values.Data = column.Bytes(entries)[:d.count*d.values.Width]
		out, keys = out[n:], keys[n:]
	}
}

// probe finds or adds each key, and returns the new number of entries.
func probe[T uint32 | uint64](out []int32, keys []T, slots []int32, entries []T, count int) int {
	mask := uint64(len(slots) - 1)
	for i, key := range keys[:len(out)] {
		for at := hashNumber(uint64(key)) & mask; ; at = (at + 1) & mask {
			entry := slots[at] - 1
			if entry < 0 {
				out[i], entries[count] = int32(count), key
				count++
				slots[at] = int32(count)
				break
			}
			if entries[entry] == key {
				out[i] = entry
				break
			}
		}
	}
	return count
}

// entry finds or adds one value.
func (d *dictionary) entry(value []byte) int32 {
	mask := uint64(len(d.slots) - 1)
	for at := d.hash(value) & mask; ; at = (at + 1) & mask {
		entry := d.slots[at] - 1
		if entry < 0 {
			return d.insert(at, value)
		}
		if bytes.Equal(d.values.At(int(entry)), value) {
			return entry
		}
	}
}

func (d *dictionary) insert(slot uint64, value []byte) int32 {
	reserveValues(&d.values, 1, len(value))
	d.values.Add(value)
	d.count++
	d.slots[slot] = int32(d.count)
	if 4*d.count > len(d.slots) {
		d.rehash(4 * len(d.slots))
	}
	return int32(d.count - 1)
}

func (d *dictionary) rehash(size int) {
	recycle(d.slots)
	d.slots = borrow[int32](size)
	clear(d.slots)
	mask := uint64(size - 1)
	for i := range d.count {
		at := d.hash(d.values.At(i)) & mask
		for d.slots[at] != 0 {
			at = (at + 1) & mask
		}
		d.slots[at] = int32(i + 1)
	}
}

func (d *dictionary) hash(value []byte) uint64 {
	switch d.values.Width {
	case 8:
		return hashNumber(column.As[uint64](value)[0])
	case 4:
		return hashNumber(uint64(column.As[uint32](value)[0]))
	}
	return xxh3.Hash(value)
}

// hashNumber mixes both ends of a key into the low bits: round doubles differ only at the top.
func hashNumber(key uint64) uint64 {
	high, low := bits.Mul64(key^key>>32, 0x9e3779b97f4a7c15)
	return high ^ low>>32
}
