package render

import (
	"bytes"

	"github.com/inlay/inlay/internal/column"
)

// leaf formats a leaf column. The entries of a dictionary that is used often enough to repay it
// are formatted once, and kept.
type leaf struct {
	place
	null string
	fill filler

	pieces       table
	gathered     column.Values
	dictionaries column.DictionaryCache[dictionary]
}

type dictionary struct {
	table
	uses    int
	longest int // piece
	charged int // to the budget
}

// A larger dictionary falls out of the cache, where a look-up costs as much as formatting.
const maxDictionaryEntries = 1 << 16

func (l *leaf) format(runs []run, strip []column.Vector) []run {
	v := l.vector(strip)
	values := &v.Values
	if v.Coded() {
		if d := l.dictionary(v); d != nil {
			return append(runs, d.run(l.spread(v, v.Index)))
		}
		values = v.Plain(&l.gathered)
	}
	l.pieces.reset(l.null)
	l.fill(&l.pieces, values)
	return append(runs, l.pieces.choose(l.spread(v, l.sequence(values.Len()))))
}

// dictionary returns the formatted entries of v's dictionary, or nil if they are not worth it.
func (l *leaf) dictionary(v *column.Vector) *dictionary {
	d, known := l.dictionaries.Get(v.Dict.ID)
	if !known {
		l.budget += d.charged
		*d = dictionary{table: newTable(l.null), longest: len(l.null)}
	}
	d.uses += len(v.Index)
	done, entries := d.count(), v.Dict.Len()
	if done >= entries {
		return d
	}
	fresh := v.Dict.Slice(done, entries)
	cost := fresh.Size() + fresh.Len()*(len(l.null)+len(slot{}))
	if d.uses < 2*entries || entries > maxDictionaryEntries || cost > l.budget {
		return nil
	}
	l.budget -= cost
	d.charged += cost
	l.fill(&d.table, &fresh)
	for i := done; i < entries; i++ {
		d.longest = max(d.longest, len(d.piece(int32(i))))
	}
	return d
}

func (d *dictionary) run(index []int32) run {
	if d.longest <= 256 {
		return d.repeat(index, len(index)*d.longest)
	}
	size := 0
	for _, i := range index {
		size += len(d.piece(i))
	}
	return d.repeat(index, size)
}

// spread turns a piece for each value into a piece for each slot.
func (l *leaf) spread(v *column.Vector, pieces []int32) []int32 {
	if len(pieces) == v.Len {
		return pieces
	}
	l.index, _ = column.Extend(l.index[:0], v.Len)
	out, defs, present, slotDef := l.index, v.Def, l.field.Def, l.slotDef
	if slotDef > 0 && len(pieces) == v.Len-countBetween(defs, 0, slotDef) {
		return pieces
	}
	if slotDef == 0 && sparse*len(pieces) < v.Len {
		return spreadFew(out, pieces, defs, present)
	}
	slots := 0
	for len(defs) > 0 {
		if len(defs) >= 8 && le.Uint64(defs) == uint64(present)*0x0101010101010101 {
			move(column.Bytes(out[slots:]), column.Bytes(pieces[:8]))
			slots, defs, pieces = slots+8, defs[8:], pieces[8:]
			continue
		}
		n, used := min(8, len(defs)), 0
		for _, def := range defs[:n] {
			piece := int32(-1)
			if used < len(pieces) {
				piece = pieces[used]
			}
			out[slots] = piece | int32(count(def == present)-1)
			used += count(def == present)
			slots += count(def >= slotDef)
		}
		defs, pieces = defs[n:], pieces[used:]
	}
	return out[:slots]
}

// With under one value in sparse slots, searching for each is quicker than visiting every slot.
const sparse = 8

func spreadFew(out, pieces []int32, defs []uint8, present uint8) []int32 {
	const nullByte = 0xff
	column.AppendLevel(column.Bytes(out)[:0], nullByte, 4*len(out))
	slot := -1
	for _, piece := range pieces {
		slot += 1 + bytes.IndexByte(defs[slot+1:], present)
		out[slot] = piece
	}
	return out
}

// countBetween counts the levels from low up to end.
func countBetween(levels []uint8, low, end uint8) (n int) {
	for level := low; level < end; level++ {
		n += column.CountLevel(levels, level)
	}
	return n
}

// count compiles to no branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
