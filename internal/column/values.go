package column

import (
	"slices"
	"sync/atomic"
	"unsafe"
)

// Values is a run of values of one type, none NULL. Those of a fixed width lie in Data as
// PLAIN stores them, but with a byte for each boolean. With Width 0, value i is
// Data[Offsets[i]:Offsets[i+1]]; Offsets need not start at 0, and may be empty.
type Values struct {
	Width   int
	Data    []byte
	Offsets []uint32
}

// Number is a Go type that Values can be viewed as.
type Number interface {
	~uint8 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// As views bytes as numbers, without copying. Every supported CPU is little-endian.
func As[T Number](data []byte) []T {
	var zero T
	if len(data) < int(unsafe.Sizeof(zero)) {
		return nil // A pointer to less than one number would be invalid.
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(zero)))
}

// Bytes is the reverse of As.
func Bytes[T Number](numbers []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers)*int(unsafe.Sizeof(zero)))
}

// Extend lengthens s by n elements of undefined content, and returns it and those elements.
func Extend[T any](s []T, n int) (whole, added []T) {
	whole = Grow(s, n)[:len(s)+n]
	return whole, whole[len(s):]
}

// Grow is slices.Grow, which writes to all the room that it adds. Room that is never used costs nothing here.
func Grow[T any](s []T, n int) []T {
	if n > cap(s)-len(s) {
		return regrow(s, n)
	}
	return s
}

func regrow[T any](s []T, n int) []T {
	const long = 16 << 10
	if len(s)+n < long {
		return slices.Grow(s, n)
	}
	return append(make([]T, 0, max(len(s)+n, cap(s)+cap(s)/4)), s[:cap(s)]...)[:len(s)]
}

// Reserve makes room for n more bytes by doubling. append adds only a quarter to a long
// slice, and so leaves four times its size behind as garbage.
func Reserve(data []byte, n int) []byte {
	if n > cap(data)-len(data) {
		return regrow(data, max(n, len(data)))
	}
	return data
}

// Len is the number of values.
func (v *Values) Len() int {
	if v.Width > 0 {
		return len(v.Data) / v.Width
	}
	return max(len(v.Offsets)-1, 0)
}

// At returns value i, without copying.
func (v *Values) At(i int) []byte {
	if v.Width > 0 {
		return v.Data[i*v.Width : (i+1)*v.Width]
	}
	return v.Data[v.Offsets[i]:v.Offsets[i+1]]
}

// Size is the bytes that the values take, offsets included.
func (v *Values) Size() int {
	if v.Width > 0 || len(v.Offsets) == 0 {
		return len(v.Data)
	}
	return int(v.Offsets[len(v.Offsets)-1]-v.Offsets[0]) + 4*v.Len()
}

// Reset empties the values and keeps their memory.
func (v *Values) Reset(width int) { v.Width, v.Data, v.Offsets = width, v.Data[:0], v.Offsets[:0] }

// Add appends one value.
func (v *Values) Add(value []byte) {
	v.Data = append(Reserve(v.Data, len(value)), value...)
	v.EndValue()
}

// EndValue makes a value of what was appended to Data since the last one.
func (v *Values) EndValue() {
	if v.Width == 0 {
		if len(v.Offsets) == 0 {
			v.Offsets = append(v.Offsets, 0)
		}
		v.Offsets = append(v.Offsets, uint32(len(v.Data)))
	}
}

// Slice returns a read-only view of values from up to end.
func (v *Values) Slice(from, end int) Values {
	switch {
	case from == end:
		return Values{Width: v.Width}
	case v.Width > 0:
		return Values{Width: v.Width, Data: v.Data[from*v.Width : end*v.Width : end*v.Width]}
	}
	return Values{Data: v.Data[:v.Offsets[end]:v.Offsets[end]], Offsets: v.Offsets[from : end+1 : end+1]}
}

// AddAll appends every value of src.
func (v *Values) AddAll(src *Values) {
	if v.Width > 0 {
		v.Data = append(v.Data, src.Data...)
		return
	}
	n := src.Len()
	if n == 0 {
		return
	}
	shift := uint32(len(v.Data)) - src.Offsets[0]
	ends := v.extendOffsets(n)
	for i, end := range src.Offsets[1:] {
		ends[i] = end + shift
	}
	v.Data = append(v.Data, src.Data[src.Offsets[0]:src.Offsets[n]]...)
}

func (v *Values) extendOffsets(n int) (ends []uint32) {
	if len(v.Offsets) == 0 {
		v.Offsets = append(v.Offsets, 0)
	}
	v.Offsets, ends = Extend(v.Offsets, n)
	return ends
}

// Gather appends the values of src at the given positions.
func (v *Values) Gather(src *Values, positions []int32) {
	if v.Width == 0 {
		ends, data, from := v.extendOffsets(len(positions)), v.Data, src.Data
		if cap(data) == 0 {
			data = slices.Grow(data, src.SizeOf(positions))
		}
		for i, p := range positions {
			start, end, at := int(src.Offsets[p]), int(src.Offsets[p+1]), len(data)
			// A short value is one move of a fixed width, with no call and no branch on its length.
			if end-start <= 16 && start+16 <= len(from) && at+16 <= cap(data) {
				*(*[16]byte)(data[at : at+16]) = [16]byte(from[start:])
				data = data[:at+end-start]
			} else {
				data = append(Reserve(data, end-start), from[start:end]...)
			}
			ends[i] = uint32(len(data))
		}
		v.Data = data
		return
	}
	var out []byte
	v.Data, out = Extend(v.Data, len(positions)*v.Width)
	switch v.Width {
	case 1:
		gather(out, src.Data, positions)
	case 4:
		gather(As[uint32](out), As[uint32](src.Data), positions)
	case 8:
		gather(As[uint64](out), As[uint64](src.Data), positions)
	case 9, 10, 11, 12, 13, 14, 15, 16: // decimals and UUIDs, as two words that may overlap
		for i, p := range positions {
			to, from := out[i*v.Width:][:v.Width], src.Data[int(p)*v.Width:][:v.Width]
			*(*[8]byte)(to), *(*[8]byte)(to[len(to)-8:]) = [8]byte(from), [8]byte(from[len(from)-8:])
		}
	default:
		for i, p := range positions {
			copy(out[i*v.Width:], src.At(int(p)))
		}
	}
}

// SizeOf is the bytes of the values at the given positions, without offsets.
func (v *Values) SizeOf(positions []int32) (size int) {
	if v.Width > 0 {
		return v.Width * len(positions)
	}
	for _, p := range positions {
		size += int(v.Offsets[p+1] - v.Offsets[p])
	}
	return size
}

func gather[T any](dst, src []T, positions []int32) {
	dst = dst[:len(positions)]
	for i, p := range positions {
		dst[i] = src[p]
	}
}

// Dictionary is a snapshot of entries that vectors refer to by index. Of two snapshots with
// one ID, the shorter is a prefix of the longer, so work done for an entry can be kept by ID.
// Entries never change. They may repeat, and some may belong to no row.
type Dictionary struct {
	ID uint64 // from NewDictionaryID; 0 means no dictionary
	Values
}

var lastDictionaryID atomic.Uint64

// NewDictionaryID returns an ID that no other dictionary has.
func NewDictionaryID() uint64 { return lastDictionaryID.Add(1) }

// DictionaryCache keeps work on the dictionaries that one column alternates between
// when several workers produce its batches. The zero value is ready.
type DictionaryCache[T any] struct {
	slots []*cacheSlot[T] // the one used last comes first
	// gone are the IDs evicted last. If one comes back, there are more workers than slots.
	gone []uint64
	room int
}

type cacheSlot[T any] struct {
	id    uint64
	value T
}

// maxCachedDictionaries bounds a cache's growth.
const maxCachedDictionaries = 64

// Get returns the slot for a dictionary. If it is not known, the slot holds what an evicted
// dictionary left there, whose memory the caller may reuse.
func (c *DictionaryCache[T]) Get(id uint64) (slot *T, known bool) {
	i := slices.IndexFunc(c.slots, func(s *cacheSlot[T]) bool { return s.id == id })
	if known = i >= 0; !known {
		if slices.Contains(c.gone, id) {
			c.room++
		}
		if len(c.slots) < min(2+c.room, maxCachedDictionaries) {
			c.slots = append(c.slots, new(cacheSlot[T]))
		} else {
			c.gone = append(c.gone[max(len(c.gone)-maxCachedDictionaries+1, 0):], c.slots[len(c.slots)-1].id)
		}
		i = len(c.slots) - 1
	}
	found := c.slots[i]
	copy(c.slots[1:i+1], c.slots[:i])
	c.slots[0], found.id = found, id
	return &found.value, known
}
