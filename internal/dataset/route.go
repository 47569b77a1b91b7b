package dataset

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// numbering gives each distinct 64-bit key the next number. A small table in front of the
// map makes the usual case, a few distinct keys, cost a multiplication and a comparison.
type numbering struct {
	recent [1024]struct {
		key    uint64
		number int32 // plus one
	}
	numbers map[uint64]int32
	keys    []uint64
}

func (n *numbering) of(key uint64) int32 {
	if slot := &n.recent[recentSlot(key)]; slot.key == key && slot.number > 0 {
		return slot.number - 1
	}
	return n.find(key)
}

func recentSlot(key uint64) uint64 { return key * 0x9e3779b97f4a7c15 >> 54 }

func (n *numbering) find(key uint64) int32 {
	number, known := n.numbers[key]
	if !known {
		if n.numbers == nil {
			n.numbers = map[uint64]int32{}
		}
		number = int32(len(n.keys))
		n.numbers[key], n.keys = number, append(n.keys, key)
	}
	slot := &n.recent[recentSlot(key)]
	slot.key, slot.number = key, number+1
	return number
}

// keyColumn gives each distinct value of a key a code, from 1. NULL is 0.
type keyColumn struct {
	field  *column.Field
	values column.Values // by code, less one
	words  numbering     // of values of 4 or 8 bytes
	codes  map[string]int32
	// entries holds the code of each entry of a dictionary, or 0 until a row uses it.
	entries column.DictionaryCache[[]int32]
	// paths numbers the pairs of a path so far and a code.
	paths numbering
}

func (k *keyColumn) code(value []byte) int32 {
	var code int32
	if width := k.values.Width; width == 4 || width == 8 {
		code = k.words.of(uint64(column.IntOf(value))) + 1
	} else if code = k.codes[string(value)]; code == 0 {
		code = int32(len(k.codes) + 1)
		k.codes[string(value)] = code
	}
	if int(code) > k.values.Len() {
		k.values.Add(value)
	}
	return code
}

// encode sets the code of each row.
func (k *keyColumn) encode(codes []int32, v *column.Vector) {
	present := codes[:v.NumValues()]
	if v.Coded() {
		k.encodeIndices(present, v)
	} else {
		for i := range present {
			present[i] = k.code(v.Values.At(i))
		}
	}
	// Spread the codes over the NULLs, from the end so that none is overwritten too soon.
	for row, next := len(codes)-1, len(present)-1; row > next; row-- {
		if v.Def[row] == k.field.Def {
			codes[row] = codes[next]
			next--
		} else {
			codes[row] = 0
		}
	}
}

func (k *keyColumn) encodeIndices(codes []int32, v *column.Vector) {
	slot, known := k.entries.Get(v.Dict.ID)
	if !known {
		*slot = (*slot)[:0]
	}
	*slot = append(*slot, make([]int32, max(v.Dict.Len()-len(*slot), 0))...)
	entries := *slot
	for i, index := range v.Index[:len(codes)] {
		code := entries[index]
		if code == 0 {
			code = k.code(v.Dict.At(int(index)))
			entries[index] = code
		}
		codes[i] = code
	}
}

// router gives each distinct combination of keys a path number.
type router struct {
	keys         []*keyColumn
	paths, codes []int32
}

func newRouter(keys []*column.Field) *router {
	r := &router{}
	for _, f := range keys {
		r.keys = append(r.keys, &keyColumn{field: f, values: column.Values{Width: f.Type.Width()}, codes: map[string]int32{}})
	}
	return r
}

// route returns the path of each of some rows. vector gives those rows of the ith key.
func (r *router) route(rows int, vector func(i int) *column.Vector) []int32 {
	r.paths, _ = column.Extend(r.paths[:0], rows)
	r.codes, _ = column.Extend(r.codes[:0], rows)
	paths, codes := r.paths, r.codes[:len(r.paths)]
	r.keys[0].encode(paths, vector(0))
	for i, k := range r.keys[1:] {
		k.encode(codes, vector(i+1))
		for row, code := range codes {
			paths[row] = k.paths.of(uint64(paths[row])<<32 | uint64(code))
		}
	}
	return paths
}

// count is one more than the highest path so far.
func (r *router) count() int {
	if len(r.keys) == 1 {
		return r.keys[0].values.Len() + 1
	}
	return len(r.keys[len(r.keys)-1].paths.keys)
}

// spell returns the keys of a path.
func (r *router) spell(path int32) []Key {
	keys := make([]Key, len(r.keys))
	for i, k := range slices.Backward(r.keys) {
		code := path
		if i > 0 {
			pair := k.paths.keys[path]
			path, code = int32(pair>>32), int32(pair)
		}
		var value []byte
		if code > 0 {
			value = append([]byte{}, k.values.At(int(code-1))...)
		}
		keys[i] = keyOf(k.field, value)
	}
	return keys
}
