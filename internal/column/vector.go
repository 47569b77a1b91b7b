package column

import (
	"bytes"
	"slices"
)

// Vector is one leaf column over whole rows. It has an entry for each value, NULL and
// empty list, and stores only the values: in Values, or as indices into Dict.
type Vector struct {
	Len int // entries
	// Def is the definition level of each entry, or empty if every entry is a value.
	Def []uint8
	// Rep is the repetition level of each entry; empty for a leaf outside lists and maps.
	Rep    []uint8
	Values Values
	Dict   Dictionary
	Index  []int32
}

// Reset empties the vector for a leaf and keeps its memory. A view must not be reset.
func (v *Vector) Reset(leaf *Field) {
	v.Len, v.Def, v.Rep, v.Dict, v.Index = 0, v.Def[:0], v.Rep[:0], Dictionary{}, v.Index[:0]
	v.Values.Reset(leaf.Type.Width())
}

// Coded reports whether the values are in Dict and Index.
func (v *Vector) Coded() bool { return v.Dict.ID != 0 }

// NumValues counts the entries that are values.
func (v *Vector) NumValues() int {
	if v.Coded() {
		return len(v.Index)
	}
	return v.Values.Len()
}

// Value returns the i-th value, not counting NULLs.
func (v *Vector) Value(i int) []byte {
	if v.Coded() {
		return v.Dict.At(int(v.Index[i]))
	}
	return v.Values.At(i)
}

// Size is the bytes that the vector holds, without its dictionary.
func (v *Vector) Size() int { return len(v.Def) + len(v.Rep) + v.Values.Size() + 4*len(v.Index) }

// PlainSize is what Values.Size would be without the dictionary.
func (v *Vector) PlainSize() int {
	switch {
	case !v.Coded():
		return v.Values.Size()
	case v.Dict.Width > 0:
		return v.Dict.SizeOf(v.Index)
	}
	return v.Dict.SizeOf(v.Index) + 4*len(v.Index)
}

// Plain returns the values one after another, expanding a dictionary into scratch.
func (v *Vector) Plain(scratch *Values) *Values {
	if !v.Coded() {
		return &v.Values
	}
	scratch.Reset(v.Dict.Width)
	scratch.Gather(&v.Dict.Values, v.Index)
	return scratch
}

// Expand replaces the dictionary and indices with the values that they stand for.
func (v *Vector) Expand() {
	if v.Coded() {
		v.Plain(&v.Values)
		v.Dict, v.Index = Dictionary{}, v.Index[:0]
	}
}

// CountLevel counts the entries at a level.
func CountLevel(levels []uint8, level uint8) int { return bytes.Count(levels, []byte{level}) }

// AppendLevel appends n copies of a level.
func AppendLevel(levels []uint8, level uint8, n int) []uint8 {
	levels, added := Extend(levels, n)
	if n > 0 {
		added[0] = level
		for done := 1; done < n; done *= 2 {
			copy(added[done:], added[:done])
		}
	}
	return levels
}

// Position is a place in a vector where a row starts.
type Position struct{ Entry, Value int }

// Advance returns the position that lies the given number of rows after p.
func (v *Vector) Advance(leaf *Field, p Position, rows int) Position {
	end := p.Entry + rows
	if leaf.Rep > 0 {
		// n entries start at most n rows, so whole stretches can be counted without a branch for each.
		for end = p.Entry; rows > 16 && end+rows <= v.Len; {
			stretch := v.Rep[end : end+rows]
			end, rows = end+rows, rows-CountLevel(stretch, 0)
		}
		for ; end < v.Len; end++ {
			if v.Rep[end] == 0 {
				if rows == 0 {
					break
				}
				rows--
			}
		}
	}
	if len(v.Def) == 0 {
		return Position{end, end}
	}
	return Position{end, p.Value + CountLevel(v.Def[p.Entry:end], leaf.Def)}
}

// Slice returns a read-only view of the rows between two positions.
func (v *Vector) Slice(from, end Position) Vector {
	view := Vector{Len: end.Entry - from.Entry, Dict: v.Dict, Values: Values{Width: v.Values.Width}}
	if len(v.Def) > 0 {
		view.Def = slices.Clip(v.Def[from.Entry:end.Entry])
	}
	if len(v.Rep) > 0 {
		view.Rep = slices.Clip(v.Rep[from.Entry:end.Entry])
	}
	if v.Coded() {
		view.Index = slices.Clip(v.Index[from.Value:end.Value])
	} else {
		view.Values = v.Values.Slice(from.Value, end.Value)
	}
	return view
}

// Next returns a view of some rows from a position on, and moves the position past them.
func (v *Vector) Next(leaf *Field, at *Position, rows int) Vector {
	from := *at
	*at = v.Advance(leaf, from, rows)
	return v.Slice(from, *at)
}

// Rows returns a view of some rows from a given one on.
func (v *Vector) Rows(leaf *Field, from, rows int) Vector {
	return v.Next(leaf, new(v.Advance(leaf, Position{}, from)), rows)
}

// Append adds every row of src. Indices stay indices while the dictionary is the same.
func (v *Vector) Append(leaf *Field, src *Vector) {
	if len(src.Def) > 0 {
		v.spellDef(leaf)
		v.Def = append(v.Def, src.Def...)
	} else if len(v.Def) > 0 {
		v.Def = AppendLevel(v.Def, leaf.Def, src.Len)
	}
	v.Rep = append(v.Rep, src.Rep...)
	v.Len += src.Len
	switch {
	case src.NumValues() == 0:
	case v.shareDictionary(src):
		v.Index = append(v.Index, src.Index...)
	case src.Coded():
		v.Values.Gather(&src.Dict.Values, src.Index)
	default:
		v.Values.AddAll(&src.Values)
	}
}

// spellDef writes out the levels that an empty Def implies.
func (v *Vector) spellDef(leaf *Field) { v.Def = AppendLevel(v.Def, leaf.Def, v.Len-len(v.Def)) }

// shareDictionary adopts the dictionary of src if v can, and otherwise expands v.
func (v *Vector) shareDictionary(src *Vector) bool {
	switch {
	case src.Coded() && v.Dict.ID == src.Dict.ID:
		if src.Dict.Len() > v.Dict.Len() {
			v.Dict = src.Dict
		}
	case src.Coded() && v.NumValues() == 0:
		v.Dict = src.Dict
	default:
		v.Expand()
	}
	return v.Coded()
}
