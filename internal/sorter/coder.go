package sorter

import "github.com/inlay/inlay/internal/column"

const (
	maxEntries    = 1 << 16 // so that an index spills as two bytes
	maxEntryBytes = 256     // bounds how much a block grows if its column is expanded later
	entryOverhead = 48      // of the map
)

// coder keeps one dictionary for a column over the whole sort, so that its values move as small
// indices and reach the writer as such. It gives up for good at the first batch that has no
// dictionary or overfills this one.
type coder struct {
	dict    column.Dictionary
	entries map[string]int32 // nil once it has given up
	room    int              // in bytes
	remaps  column.DictionaryCache[[]int32]
	index   []int32
	plain   column.Values
}

func newCoder(leaf *column.Field, room int) coder {
	c := coder{entries: map[string]int32{}, room: room}
	c.dict.ID, c.dict.Width = column.NewDictionaryID(), leaf.Type.Width()
	return c
}

func (c *coder) active() bool { return c.entries != nil }

// learn takes in the entries of v's dictionary, and reports whether that made the coder give up.
func (c *coder) learn(v *column.Vector) (gaveUp bool) {
	if !c.active() || v.NumValues() == 0 {
		return false
	}
	if !v.Coded() || v.Dict.Len() > maxEntries || !c.extendRemap(&v.Dict) {
		c.entries, c.remaps = nil, column.DictionaryCache[[]int32]{}
	}
	return !c.active()
}

func (c *coder) extendRemap(dict *column.Dictionary) bool {
	remap, known := c.remaps.Get(dict.ID)
	if !known {
		*remap = (*remap)[:0]
	}
	for i := len(*remap); i < dict.Len(); i++ {
		entry := dict.At(i)
		index, found := c.entries[string(entry)]
		if !found {
			if c.room -= 2*len(entry) + entryOverhead; c.room < 0 || len(entry) > maxEntryBytes || len(c.entries) == maxEntries {
				return false
			}
			index = int32(len(c.entries))
			c.entries[string(entry)] = index
			c.dict.Add(entry)
		}
		*remap = append(*remap, index)
	}
	return true
}

// size is the bytes that v takes once it is recoded.
func (c *coder) size(v *column.Vector) int {
	if c.active() || !v.Coded() {
		return v.Size()
	}
	return len(v.Def) + len(v.Rep) + v.PlainSize()
}

// recode returns a vector that was learnt, in this dictionary or in none. It is valid until the next call.
func (c *coder) recode(v column.Vector) column.Vector {
	switch {
	case !v.Coded() || v.NumValues() == 0:
	case c.active():
		remap, _ := c.remaps.Get(v.Dict.ID)
		c.index, _ = column.Extend(c.index[:0], len(v.Index))
		index, to := c.index[:len(v.Index)], *remap
		for i, entry := range v.Index {
			index[i] = to[entry]
		}
		v.Dict, v.Index = c.dict, index
	default:
		v.Values, v.Dict, v.Index = *v.Plain(&c.plain), column.Dictionary{}, nil
	}
	return v
}
