package format

// Append appends the encoded footer, without its length and magic.
func (m *FileMetaData) Append(dst []byte) []byte {
	dst = m.AppendHead(dst, len(m.RowGroups))
	for i := range m.RowGroups {
		dst = m.RowGroups[i].Append(dst)
	}
	return m.AppendTail(dst)
}

// AppendHead appends the part of the footer before its n row groups. With RowGroup.Append and
// AppendTail it lets a writer keep finished row groups encoded, in a fraction of the memory.
func (m *FileMetaData) AppendHead(dst []byte, n int) []byte {
	e := &encoder{out: dst}
	e.i32(1, m.Version)
	putStructs(e, 2, m.Schema, (*SchemaElement).encode)
	e.i64(3, m.NumRows)
	e.list(4, tStruct, n)
	return e.out
}

// AppendTail appends the part of the footer after its row groups.
func (m *FileMetaData) AppendTail(dst []byte) []byte {
	e := &encoder{out: dst, last: 4}
	putOptStructs(e, 5, m.KeyValueMetadata, (*KeyValue).encode)
	if m.CreatedBy != "" {
		e.string(6, m.CreatedBy)
	}
	putOptStructs(e, 7, m.ColumnOrders, func(o *ColumnOrder, e *encoder) { e.empty(int(*o)) })
	return e.finish()
}

func (kv *KeyValue) encode(e *encoder) {
	e.string(1, kv.Key)
	if kv.Value.Set {
		e.string(2, kv.Value.Value)
	}
}

func (s *SchemaElement) encode(e *encoder) {
	optI32(e, 1, s.Type)
	optI32(e, 2, s.TypeLength)
	optI32(e, 3, s.Repetition)
	e.string(4, s.Name)
	optI32(e, 5, s.NumChildren)
	optI32(e, 6, s.ConvertedType)
	optI32(e, 7, s.Scale)
	optI32(e, 8, s.Precision)
	optI32(e, 9, s.FieldID)
	if t := &s.LogicalType; t.Raw != "" {
		e.header(10, tStruct)
		e.out = append(e.out, t.Raw...)
	} else if t.Kind != 0 {
		e.open(10)
		t.encode(e)
		e.close(10)
	}
}

func (t *LogicalType) encode(e *encoder) {
	e.open(int(t.Kind))
	switch t.Kind {
	case LogicalDecimal:
		e.i32(1, t.Scale)
		e.i32(2, t.Precision)
	case LogicalTime, LogicalTimestamp:
		e.bool(1, t.UTC)
		e.union(2, int(t.Unit))
	case LogicalInteger:
		e.header(1, tI8)
		e.out = append(e.out, byte(t.BitWidth))
		e.bool(2, t.Signed)
	}
	e.close(int(t.Kind))
}

// Append appends the encoded row group.
func (g *RowGroup) Append(dst []byte) []byte {
	e := &encoder{out: dst}
	putStructs(e, 1, g.Columns, (*ColumnChunk).encode)
	e.i64(2, g.TotalByteSize)
	e.i64(3, g.NumRows)
	putOptStructs(e, 4, g.SortingColumns, func(s *SortingColumn, e *encoder) {
		e.i32(1, s.ColumnIdx)
		e.bool(2, s.Descending)
		e.bool(3, s.NullsFirst)
	})
	e.optI64(5, g.FileOffset)
	e.optI64(6, g.TotalCompressedSize)
	if g.Ordinal.Set {
		e.int(7, tI16, int64(g.Ordinal.Value))
	}
	return e.finish()
}

func (c *ColumnChunk) encode(e *encoder) {
	if c.FilePath != "" {
		e.string(1, c.FilePath)
	}
	e.i64(2, c.FileOffset)
	e.open(3)
	c.MetaData.encode(e)
	e.close(3)
	e.optI64(4, c.OffsetIndexOffset)
	optI32(e, 5, c.OffsetIndexLength)
	e.optI64(6, c.ColumnIndexOffset)
	optI32(e, 7, c.ColumnIndexLength)
}

func (m *ColumnMetaData) encode(e *encoder) {
	e.i32(1, int32(m.Type))
	putInts(e, 2, tI32, m.Encodings)
	putBinaries(e, 3, m.PathInSchema)
	e.i32(4, int32(m.Codec))
	e.i64(5, m.NumValues)
	e.i64(6, m.TotalUncompressedSize)
	e.i64(7, m.TotalCompressedSize)
	putOptStructs(e, 8, m.KeyValueMetadata, (*KeyValue).encode)
	e.i64(9, m.DataPageOffset)
	e.optI64(10, m.IndexPageOffset)
	e.optI64(11, m.DictionaryPageOffset)
	m.Statistics.encodeAs(e, 12)
	putOptStructs(e, 13, m.EncodingStats, func(s *PageEncodingStats, e *encoder) {
		e.i32(1, int32(s.PageType))
		e.i32(2, int32(s.Encoding))
		e.i32(3, s.Count)
	})
	e.optI64(14, m.BloomFilterOffset)
	optI32(e, 15, m.BloomFilterLength)
	if s := m.SizeStatistics; s != nil {
		e.open(16)
		e.optI64(1, s.UnencodedByteArrayDataBytes)
		e.optI64List(2, s.RepetitionLevelHistogram)
		e.optI64List(3, s.DefinitionLevelHistogram)
		e.close(16)
	}
	if s := m.GeospatialStatistics; s != nil {
		e.open(17)
		s.encode(e)
		e.close(17)
	}
}

func (s *GeospatialStatistics) encode(e *encoder) {
	if s.BBox != nil {
		e.open(1)
		for i, bound := range s.BBox {
			if bound.Set {
				e.double(i+1, bound.Value)
			}
		}
		e.close(1)
	}
	if s.Types != nil {
		putInts(e, 2, tI32, s.Types)
	}
}

func (s *Statistics) encodeAs(e *encoder, id int) {
	if s.IsZero() {
		return
	}
	e.open(id)
	e.optBinary(1, s.Max)
	e.optBinary(2, s.Min)
	e.optI64(3, s.NullCount)
	e.optI64(4, s.DistinctCount)
	e.optBinary(5, s.MaxValue)
	e.optBinary(6, s.MinValue)
	e.optBool(7, s.IsMaxValueExact)
	e.optBool(8, s.IsMinValueExact)
	e.optI64(9, s.NaNCount)
	e.close(id)
}

// Append appends the encoded page header.
func (h *PageHeader) Append(dst []byte) []byte {
	e := &encoder{out: dst}
	e.i32(1, int32(h.Type))
	e.i32(2, h.UncompressedPageSize)
	e.i32(3, h.CompressedPageSize)
	optI32(e, 4, h.CRC)
	if h.Type < DataPage || h.Type > DataPageV2 {
		return e.finish()
	}
	id := 5 + int(h.Type)
	e.open(id)
	switch h.Type {
	case DataPage:
		e.i32(1, h.NumValues)
		e.i32(2, int32(h.Encoding))
		e.i32(3, int32(h.DefinitionLevelEncoding))
		e.i32(4, int32(h.RepetitionLevelEncoding))
		h.Statistics.encodeAs(e, 5)
	case DictionaryPage:
		e.i32(1, h.NumValues)
		e.i32(2, int32(h.Encoding))
		e.optBool(3, h.IsSorted)
	case DataPageV2:
		e.i32(1, h.NumValues)
		e.i32(2, h.NumNulls)
		e.i32(3, h.NumRows)
		e.i32(4, int32(h.Encoding))
		e.i32(5, h.DefinitionLevelsByteLength)
		e.i32(6, h.RepetitionLevelsByteLength)
		e.bool(7, !h.Uncompressed)
		h.Statistics.encodeAs(e, 8)
	}
	e.close(id)
	return e.finish()
}

// Append appends the encoded offset index.
func (x *OffsetIndex) Append(dst []byte) []byte {
	e := &encoder{out: dst}
	putStructs(e, 1, x.PageLocations, func(p *PageLocation, e *encoder) {
		e.i64(1, p.Offset)
		e.i32(2, p.CompressedPageSize)
		e.i64(3, p.FirstRowIndex)
	})
	e.optI64List(2, x.UnencodedByteArrayDataBytes)
	return e.finish()
}

// Append appends the encoded column index.
func (x *ColumnIndex) Append(dst []byte) []byte {
	e := &encoder{out: dst}
	e.list(1, tBool, len(x.NullPages))
	for _, null := range x.NullPages {
		e.out = append(e.out, boolWire(null))
	}
	putBinaries(e, 2, x.MinValues)
	putBinaries(e, 3, x.MaxValues)
	e.i32(4, int32(x.BoundaryOrder))
	e.optI64List(5, x.NullCounts)
	e.optI64List(6, x.RepetitionLevelHistograms)
	e.optI64List(7, x.DefinitionLevelHistograms)
	e.optI64List(8, x.NaNCounts)
	return e.finish()
}

// Append appends the encoded header.
func (h *BloomFilterHeader) Append(dst []byte) []byte {
	e := &encoder{out: dst}
	e.i32(1, h.NumBytes)
	for id := 2; id <= 4; id++ {
		e.union(id, 1)
	}
	return e.finish()
}
