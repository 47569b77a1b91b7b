package parquet

import (
	"bytes"

	"github.com/inlay/inlay/internal/column"
)

// sameShape reports whether two leaves, in the schema's order, agree on the NULLs and entries of the
// fields that hold both. Code that assembles records follows one leaf's levels and relies on the rest.
func sameShape(batch *column.Batch, left, right *column.Field) bool {
	holder := right.Parent
	for holder != nil && holder.First > left.First {
		holder = holder.Parent
	}
	if holder == nil {
		return true
	}
	def, rep := holder.Def, holder.Rep
	if holder.Kind == column.Map {
		def, rep = def+1, rep+1
	}
	a, b := &batch.Columns[left.First], &batch.Columns[right.First]
	if def == 0 || bytes.Equal(a.Rep, b.Rep) && sameDefs(a.Def, b.Def, def) {
		return true
	}
	level := func(levels []uint8, i int, most, implied uint8) uint8 {
		if len(levels) == 0 {
			return implied
		}
		return min(levels[i], most)
	}
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		for i < len(a.Rep) && a.Rep[i] > rep {
			i++
		}
		for j < len(b.Rep) && b.Rep[j] > rep {
			j++
		}
		if i == a.Len || j == b.Len {
			return i == a.Len && j == b.Len
		}
		if level(a.Rep, i, rep, 0) != level(b.Rep, j, rep, 0) || level(a.Def, i, def, def) != level(b.Def, j, def, def) {
			return false
		}
	}
}

// sameDefs compares the levels below def of two vectors of one length.
func sameDefs(a, b []uint8, def uint8) bool {
	if len(a) != len(b) { // One has only values.
		for level := range def {
			if bytes.IndexByte(a, level) >= 0 || bytes.IndexByte(b, level) >= 0 {
				return false
			}
		}
		return true
	}
	if bytes.Equal(a, b) {
		return true
	}
	var differ uint8
	for i, level := range a {
		differ |= min(level, def) ^ min(b[i], def)
	}
	return differ == 0
}
