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
	switch {
	case leaf.Rep > 0:
		t.indexNested()
	case !t.dense:
		t.valueAt, _ = Extend(t.valueAt[:0], src.Len)
		at, present, values := t.valueAt[:len(src.Def)], leaf.Def, int32(0)
		for i, def := range src.Def {
			at[i] = values
			values += oneIf(def == present)
		}
	}
}

// oneIf compiles without a branch, which levels would mispredict.
func oneIf(condition bool) (n int32) {
	if condition {
		n = 1
	}
	return n
}

// indexNested notes every entry as the start of the next row, and moves on when it is one.
func (t *Taker) indexNested() {
	reps := t.src.Rep
	entryAt, _ := Extend(t.entryAt[:0], len(reps)+1)
	valueAt, _ := Extend(t.valueAt[:0], len(reps)+1)
	defs, present := reps, t.leaf.Def // If all entries are values, any levels will do.
	if !t.dense {
		defs = t.src.Def[:len(reps)]
	}
	var rows, values int32
	dense := oneIf(t.dense)
	for i, rep := range reps {
		entryAt[rows], valueAt[rows] = int32(i), values
		rows += oneIf(rep == 0)
		values += oneIf(defs[i] == present) | dense
	}
	entryAt[rows], valueAt[rows] = int32(len(reps)), values
	t.entryAt, t.valueAt = entryAt[:rows+1], valueAt[:rows+1]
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
	entries := 0
	for _, row := range rows {
		entries += int(t.entryAt[row+1] - t.entryAt[row])
	}
	if !t.dense {
		dst.spellDef(t.leaf)
		dst.Def = takeLevels(dst.Def, t.src.Def, t.entryAt, rows, entries)
	}
	dst.Rep = takeLevels(dst.Rep, t.src.Rep, t.entryAt, rows, entries)
	dst.Len = len(dst.Rep)
	t.positions, _ = Extend(t.positions[:0], entries+4)
	positions, valueAt, n := t.positions, t.valueAt, int32(0)
	for _, row := range rows {
		from, count := valueAt[row], valueAt[row+1]-valueAt[row]
		// Most lists are short: writing four whatever the length spares a mispredicted loop.
		first := (*[4]int32)(positions[n:])
		first[0], first[1], first[2], first[3] = from, from+1, from+2, from+3
		for i := int32(4); i < count; i++ {
			positions[n+i] = from + i
		}
		n += count
	}
	return positions[:n]
}

// takeLevels appends the levels of some rows, which have so many entries in all.
func takeLevels(dst, src []uint8, entryAt, rows []int32, entries int) []uint8 {
	const word = 8
	at := len(dst)
	dst, _ = Extend(dst, entries+word)
	for _, row := range rows {
		from, end := int(entryAt[row]), int(entryAt[row+1])
		if end-from <= word && from+word <= len(src) {
			*(*[word]uint8)(dst[at:]) = [word]uint8(src[from:])
		} else {
			copy(dst[at:], src[from:end])
		}
		at += end - from
	}
	return dst[:at]
}
