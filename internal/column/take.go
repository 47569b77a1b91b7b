package column

// Taker copies chosen rows out of one vector, as often as needed. It indexes the vector
// once, in Load, and keeps its memory from one vector to the next. The zero value is ready.
type Taker struct {
	leaf *Field
	src  *Vector
	// For each row and one more: where its entries and its values start. Unused when
	// they equal the row number.
	entryAt, valueAt []int32
	dense            bool // no entry is NULL or an empty list
	positions        []int32
}

// Load chooses the vector to take from.
func (t *Taker) Load(leaf *Field, src *Vector) {
	t.leaf, t.src, t.dense = leaf, src, src.NumValues() == src.Len
	t.entryAt, t.valueAt = t.entryAt[:0], t.valueAt[:0]
	var values int32
	switch {
	case leaf.Rep > 0:
		for i, rep := range src.Rep {
			if rep == 0 {
				t.entryAt, t.valueAt = append(t.entryAt, int32(i)), append(t.valueAt, values)
			}
			if t.dense || src.Def[i] == leaf.Def {
				values++
			}
		}
		t.entryAt, t.valueAt = append(t.entryAt, int32(src.Len)), append(t.valueAt, values)
	case !t.dense:
		t.valueAt, _ = Extend(t.valueAt, src.Len)
		at, present := t.valueAt[:len(src.Def)], leaf.Def
		for i, def := range src.Def {
			at[i] = values
			if def == present {
				values++
			}
		}
	}
}

// Take appends the given rows to dst. They may come in any order and repeat.
func (t *Taker) Take(dst *Vector, rows []int32) {
	positions := rows
	switch {
	case t.leaf.Rep > 0:
		positions = t.takeNestedLevels(dst, rows)
	case !t.dense:
		positions = t.takeFlatLevels(dst, rows)
	default:
		dst.Len += len(rows)
	}
	if len(dst.Def) > 0 {
		dst.spellDef(t.leaf)
	}
	switch {
	case len(positions) == 0:
	case dst.shareDictionary(t.src):
		var added []int32
		dst.Index, added = Extend(dst.Index, len(positions))
		gather(added, t.src.Index, positions)
	case t.src.Coded():
		t.positions, _ = Extend(t.positions[:0], len(positions))
		gather(t.positions, t.src.Index, positions)
		dst.Values.Gather(&t.src.Dict.Values, t.positions)
	default:
		dst.Values.Gather(&t.src.Values, positions)
	}
}

func (t *Taker) takeFlatLevels(dst *Vector, rows []int32) []int32 {
	dst.spellDef(t.leaf)
	var defs []uint8
	dst.Def, defs = Extend(dst.Def, len(rows))
	dst.Len += len(rows)
	t.positions, _ = Extend(t.positions[:0], len(rows))
	positions, srcDef, valueAt, present, n := t.positions, t.src.Def, t.valueAt, t.leaf.Def, 0
	for i, row := range rows {
		def := srcDef[row]
		defs[i], positions[n] = def, valueAt[row]
		if def == present {
			n++
		}
	}
	return positions[:n]
}

func (t *Taker) takeNestedLevels(dst *Vector, rows []int32) []int32 {
	if !t.dense {
		dst.spellDef(t.leaf)
	}
	positions, reps, defs := t.positions[:0], dst.Rep, dst.Def
	for _, row := range rows {
		for i := t.entryAt[row]; i < t.entryAt[row+1]; i++ {
			reps = append(reps, t.src.Rep[i])
			if !t.dense {
				defs = append(defs, t.src.Def[i])
			}
		}
		for p := t.valueAt[row]; p < t.valueAt[row+1]; p++ {
			positions = append(positions, p)
		}
	}
	t.positions, dst.Rep, dst.Def, dst.Len = positions, reps, defs, len(reps)
	return positions
}
