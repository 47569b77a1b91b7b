package csv

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/inlay/inlay/internal/column"
)

// nullEntry is the entry of a field that is NULL.
const nullEntry = -1

// dictionary maps the raw text of fields to parsed values, so that each is parsed once.
//
// A field of up to eight bytes is its own key, with every bit flipped. UTF-8 has no byte 0xFF,
// so the key tells its length, and its lowest byte is not zero. The key of a longer field is a
// hash with a zero there. The empty field has key 0 and so finds slot 0, which stays vacant.
type dictionary struct {
	column.Dictionary
	slots  []slot
	shift  uint
	sparse int           // the number of slots from which the table may fill up
	order  []slot        // as they came, so that frequent keys keep their first slot on growth
	long   column.Values // the text of long keys
}

type slot struct {
	key   uint64
	entry int32 // plus one, so that a vacant slot is NULL
	long  int32
}

const hashFactor = 0x9E3779B97F4A7C15

// dictionaryBudget shares memory among the dictionaries of all workers. It is 0 for so many columns
// that a block has too few rows to repay them, and their tables together would outgrow every cache.
func dictionaryBudget(memory int64, threads, columns int) int {
	const mostColumns = 512
	if columns > mostColumns {
		return 0
	}
	return min(int(memory/4)/(threads*(columns+1)), 4<<20)
}

func newDictionary(width, budget int) *dictionary {
	d := &dictionary{Dictionary: column.Dictionary{ID: column.NewDictionaryID(), Values: column.Values{Width: width}}}
	d.sparse = min(budget/64, 1<<13)
	d.resize(64)
	return d
}

func (d *dictionary) memory() int { return 16*(len(d.slots)+len(d.order)) + d.Size() + d.long.Size() }

func (d *dictionary) home(key uint64) uint64 { return key * hashFactor >> (d.shift & 63) }

func (d *dictionary) resize(size int) {
	d.slots, d.shift = make([]slot, size), uint(64-bits.TrailingZeros(uint(size)))
	clear(d.slots) // A fresh page that is read before it is written faults twice.
	for _, s := range d.order {
		d.place(s)
	}
}

func (d *dictionary) place(s slot) {
	at := d.home(s.key)
	for at == 0 || d.slots[at].key != 0 {
		at = (at + 1) & uint64(len(d.slots)-1)
	}
	d.slots[at] = s
}

// lowBytes[n] keeps the first n bytes of a word.
var lowBytes = [16]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1, 1<<64 - 1}

func keyOf(c cells, from, size int) uint64 {
	if size <= 8 {
		return ^c.word(from) & lowBytes[size&15]
	}
	return (xxh3.Hash(c.bytes(from, size)) | 1) << 8
}

// find returns the entry of a field that is not empty.
func (d *dictionary) find(key uint64, field []byte) (entry int32, found bool) {
	for at := d.home(key); ; at = (at + 1) & uint64(len(d.slots)-1) {
		s := &d.slots[at]
		if s.key == key && (len(field) <= 8 || bytes.Equal(d.long.At(int(s.long)), field)) {
			return s.entry - 1, true
		}
		if s.key == 0 && at != 0 {
			return 0, false
		}
	}
}

func (d *dictionary) add(key uint64, field []byte, entry int32) {
	s := slot{key, entry + 1, int32(d.long.Len())}
	if len(field) > 8 {
		d.long.Add(field)
	}
	d.order = append(d.order, s)
	// A key outside its first slot leaves the fast loop, so a table that fits the cache stays sparse.
	if d.place(s); 4*len(d.order) > len(d.slots) || 16*len(d.order) > len(d.slots) && len(d.slots) < d.sparse {
		d.resize(2 * len(d.slots))
	}
}

// lookupPortable sets the entries of rows while their fields are short and in their first slot.
// It returns the row that it stopped at, and the OR of the entries, which is negative after a NULL.
func (d *dictionary) lookupPortable(c cells, out []int32, row int) (_ int, all int32) {
	for ; row < len(out); row++ {
		from, size := c.span(row)
		key := ^c.word(from) & lowBytes[size&15]
		s := &d.slots[d.home(key)]
		if size > 8 || s.key != key {
			break
		}
		out[row] = s.entry - 1
		all |= s.entry - 1
	}
	return row, all
}
