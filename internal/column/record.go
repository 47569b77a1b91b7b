package column

// Cursor walks a batch record by record, for formats that store rows. The caller descends the
// schema: for each field it asks Null, and then skips it, reads it or visits its children.
type Cursor struct {
	columns []Vector
	at      []Position
}

// Reset moves the cursor to the first row of a batch.
func (c *Cursor) Reset(b *Batch) {
	c.columns = b.Columns
	c.at, _ = Extend(c.at[:0], len(b.Columns))
	clear(c.at)
}

func (c *Cursor) below(f *Field, def uint8) bool {
	levels := c.columns[f.First].Def
	return len(levels) > 0 && levels[c.at[f.First].Entry] < def
}

// Null reports whether the field is NULL here. If so, call Skip.
func (c *Cursor) Null(f *Field) bool { return c.below(f, f.Def) }

// Empty reports whether a list or map that is not NULL has no entries. If so, call Skip.
func (c *Cursor) Empty(f *Field) bool { return c.below(f, f.Def+1) }

// Skip passes a field that is NULL or empty.
func (c *Cursor) Skip(f *Field) {
	for i := f.First; i < f.End; i++ {
		c.at[i].Entry++
	}
}

// Ahead returns a view of a leaf's next rows. The cursor must stand where a row starts.
func (c *Cursor) Ahead(leaf *Field, rows int) Vector {
	return c.columns[leaf.First].Next(leaf, new(c.at[leaf.First]), rows)
}

// Pass moves a top-level field of the schema on by whole rows.
func (c *Cursor) Pass(f *Field, s *Schema, rows int) {
	for i := f.First; i < f.End; i++ {
		c.at[i] = c.columns[i].Advance(s.Leaves[i], c.at[i], rows)
	}
}

// More reports whether a list or map has an entry after the one just read.
func (c *Cursor) More(f *Field) bool {
	levels, i := c.columns[f.First].Rep, c.at[f.First].Entry
	return i < len(levels) && levels[i] > f.Rep
}

// Next passes a leaf that is not NULL, and returns the number of its value for Vector.Value.
func (c *Cursor) Next(leaf *Field) int {
	at := &c.at[leaf.First]
	at.Entry++
	at.Value++
	return at.Value - 1
}

// Value passes a leaf that is not NULL, and returns its value.
func (c *Cursor) Value(leaf *Field) []byte { return c.columns[leaf.First].Value(c.Next(leaf)) }

// The Add methods are the reverse of Cursor: they shred records into a batch. rep is 0 at the
// start of a row, passes down unchanged, and is f.Rep+1 for the later entries of a list or map f.
// The caller counts Rows.

// AddNull adds a NULL for a nullable field.
func (b *Batch) AddNull(f *Field, rep uint8) { b.addAbsent(f, rep, f.Def-1) }

// AddEmpty adds a list or map without entries.
func (b *Batch) AddEmpty(f *Field, rep uint8) { b.addAbsent(f, rep, f.Def) }

func (b *Batch) addAbsent(f *Field, rep, def uint8) {
	for i := f.First; i < f.End; i++ {
		v, leaf := &b.Columns[i], b.Schema.Leaves[i]
		if len(v.Def) < v.Len {
			v.spellDef(leaf)
		}
		v.Def = append(v.Def, def)
		if leaf.Rep > 0 {
			v.Rep = append(v.Rep, rep)
		}
		v.Len++
	}
}

// AddEntry adds the levels of one value of a leaf. The caller adds the value to the vector returned.
func (b *Batch) AddEntry(leaf *Field, rep uint8) *Vector {
	v := &b.Columns[leaf.First]
	if len(v.Def) > 0 {
		v.Def = append(v.Def, leaf.Def)
	}
	if leaf.Rep > 0 {
		v.Rep = append(v.Rep, rep)
	}
	v.Len++
	return v
}

// AddValue adds one value of a leaf, in the form that Values holds.
func (b *Batch) AddValue(leaf *Field, rep uint8, value []byte) {
	b.AddEntry(leaf, rep).Values.Add(value)
}
