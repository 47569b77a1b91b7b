package column

// Select takes over b, and returns a batch of the top-level fields that Schema.Select
// made s from.
func (b *Batch) Select(s *Schema, fields []int) *Batch {
	if fields == nil {
		return b
	}
	defer b.Release()
	columns := make([]Vector, 0, len(s.Leaves))
	for _, i := range fields {
		f := b.Schema.Fields[i]
		columns = append(columns, b.Columns[f.First:f.End]...)
	}
	view := b.View(s, b.Rows, columns)
	view.NextLine = b.NextLine
	return view
}
