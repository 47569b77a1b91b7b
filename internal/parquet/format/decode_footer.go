package format

// Decode reads a footer from the start of data and returns its length.
func (m *FileMetaData) Decode(data []byte) (int, error) { return m.DecodeIn(new(Arena), data) }

// DecodeIn is Decode with the caller's memory for the schema and the chunks.
func (m *FileMetaData) DecodeIn(arena *Arena, data []byte) (int, error) {
	return m.decode(&decoder{data: data, arena: arena}, (*RowGroup).decode)
}

// DecodeLean is Decode that leaves the row groups without Columns, and returns their bytes for RowGroup.Decode.
func (m *FileMetaData) DecodeLean(data []byte) (n int, groups [][]byte, err error) {
	var scratch Arena
	n, err = m.decode(&decoder{data: data, arena: new(Arena)}, func(g *RowGroup, d *decoder) {
		start, kept := d.pos, d.arena
		d.arena = &scratch
		g.decode(d)
		scratch.Reset()
		d.arena, g.Columns, groups = kept, nil, append(groups, data[start:d.pos])
	})
	// If the list is given twice, the last one counts.
	return n, groups[max(len(groups)-len(m.RowGroups), 0):], err
}

func (m *FileMetaData) decode(d *decoder, decodeGroup func(*RowGroup, *decoder)) (int, error) {
	*m = FileMetaData{}
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			m.Version = d.i32()
		case 2<<4 | tList:
			m.Schema = structs(d, d.arena.elements.cut(d.list(tStruct, 3)), (*SchemaElement).decode)
		case 3<<4 | tI64:
			m.NumRows = d.i64()
		case 4<<4 | tList:
			m.RowGroups = structList(d, 7, decodeGroup)
		case 5<<4 | tList:
			m.KeyValueMetadata = structList(d, 3, (*KeyValue).decode)
		case 6<<4 | tBinary:
			m.CreatedBy = d.string()
		case 7<<4 | tList:
			m.ColumnOrders = structList(d, 1, func(o *ColumnOrder, d *decoder) { *o = ColumnOrder(d.member()) })
		case 8<<4 | tStruct:
			m.Encrypted = true
			d.skip(&f)
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<2|1<<3|1<<4)
	return d.pos, d.err
}

func (kv *KeyValue) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tBinary:
			kv.Key = d.string()
		case 2<<4 | tBinary:
			kv.Value = Some(d.string())
		default:
			d.skip(&f)
		}
	}
}

func (s *SchemaElement) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			s.Type = Some(Type(d.i32()))
		case 2<<4 | tI32:
			s.TypeLength = Some(d.i32())
		case 3<<4 | tI32:
			s.Repetition = Some(Repetition(d.i32()))
		case 4<<4 | tBinary:
			s.Name = d.string()
		case 5<<4 | tI32:
			s.NumChildren = Some(d.i32())
		case 6<<4 | tI32:
			s.ConvertedType = Some(ConvertedType(d.i32()))
		case 7<<4 | tI32:
			s.Scale = Some(d.i32())
		case 8<<4 | tI32:
			s.Precision = Some(d.i32())
		case 9<<4 | tI32:
			s.FieldID = Some(d.i32())
		case 10<<4 | tStruct:
			s.LogicalType.decode(d)
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<4)
}

func (t *LogicalType) decode(d *decoder) {
	start := d.pos
	var f field
	for d.next(&f) {
		t.Kind = LogicalKind(f.id)
		switch f.key {
		case 5<<4 | tStruct, 7<<4 | tStruct, 8<<4 | tStruct, 10<<4 | tStruct:
			t.decodeParameters(d)
		default:
			d.skip(&f)
		}
	}
	timed := t.Kind == LogicalTime || t.Kind == LogicalTimestamp
	if t.Kind < 0 || t.Kind == 9 || t.Kind > LogicalFloat16 || timed && (t.Unit < Millis || t.Unit > Nanos) {
		t.Raw = string(d.data[start:d.pos])
	}
}

// KindOf returns the kind of a LogicalType's Raw form, or 0 if it is empty.
func KindOf(raw string) LogicalKind {
	var t LogicalType
	t.decode(&decoder{data: []byte(raw)})
	return t.Kind
}

// decodeParameters relies on no two of the parameter structs sharing both an id and a type.
func (t *LogicalType) decodeParameters(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			t.Scale = d.i32()
		case 2<<4 | tI32:
			t.Precision = d.i32()
		case 1<<4 | tBool:
			t.UTC = f.bool()
		case 2<<4 | tStruct:
			t.Unit = TimeUnit(d.member())
		case 1<<4 | tI8:
			t.BitWidth = int8(d.byte())
		case 2<<4 | tBool:
			t.Signed = f.bool()
		default:
			d.skip(&f)
		}
	}
}

// Decode reads a row group from the start of data and returns its length.
func (g *RowGroup) Decode(data []byte) (int, error) { return g.DecodeIn(new(Arena), data) }

// DecodeIn is Decode with the caller's memory for the chunks.
func (g *RowGroup) DecodeIn(arena *Arena, data []byte) (int, error) {
	d := &decoder{data: data, arena: arena}
	*g = RowGroup{}
	g.decode(d)
	return d.pos, d.err
}

func (g *RowGroup) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tList:
			g.Columns = structs(d, d.arena.chunks.cut(d.list(tStruct, 8)), (*ColumnChunk).decode)
		case 2<<4 | tI64:
			g.TotalByteSize = d.i64()
		case 3<<4 | tI64:
			g.NumRows = d.i64()
		case 4<<4 | tList:
			g.SortingColumns = structList(d, 3, (*SortingColumn).decode)
		case 5<<4 | tI64:
			g.FileOffset = Some(d.i64())
		case 6<<4 | tI64:
			g.TotalCompressedSize = Some(d.i64())
		case 7<<4 | tI16:
			g.Ordinal = Some(int16(d.i64()))
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<1|1<<3)
}

func (s *SortingColumn) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			s.ColumnIdx = d.i32()
		case 2<<4 | tBool:
			s.Descending = f.bool()
		case 3<<4 | tBool:
			s.NullsFirst = f.bool()
		default:
			d.skip(&f)
		}
	}
}

func (c *ColumnChunk) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tBinary:
			c.FilePath = d.string()
		case 2<<4 | tI64:
			c.FileOffset = d.i64()
		case 3<<4 | tStruct:
			c.MetaData.decode(d)
		case 4<<4 | tI64:
			c.OffsetIndexOffset = Some(d.i64())
		case 5<<4 | tI32:
			c.OffsetIndexLength = Some(d.i32())
		case 6<<4 | tI64:
			c.ColumnIndexOffset = Some(d.i64())
		case 7<<4 | tI32:
			c.ColumnIndexLength = Some(d.i32())
		case 8<<4 | tStruct:
			c.Encrypted = true
			d.skip(&f)
		default:
			d.skip(&f)
		}
	}
	if !c.Encrypted {
		d.require(&f, 1<<3)
	}
}

func (m *ColumnMetaData) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			m.Type = Type(d.i32())
		case 2<<4 | tList:
			m.Encodings = d.arena.encodings.cut(d.list(tI32, 1))
			for i := range m.Encodings {
				m.Encodings[i] = Encoding(d.i32())
			}
		case 3<<4 | tList:
			m.PathInSchema = d.arena.strings.cut(d.list(tBinary, 1))
			for i := range m.PathInSchema {
				m.PathInSchema[i] = d.string()
			}
		case 4<<4 | tI32:
			m.Codec = Codec(d.i32())
		case 5<<4 | tI64:
			m.NumValues = d.i64()
		case 6<<4 | tI64:
			m.TotalUncompressedSize = d.i64()
		case 7<<4 | tI64:
			m.TotalCompressedSize = d.i64()
		case 8<<4 | tList:
			m.KeyValueMetadata = structList(d, 3, (*KeyValue).decode)
		case 9<<4 | tI64:
			m.DataPageOffset = d.i64()
		case 10<<4 | tI64:
			m.IndexPageOffset = Some(d.i64())
		case 11<<4 | tI64:
			m.DictionaryPageOffset = Some(d.i64())
		case 12<<4 | tStruct:
			m.Statistics.decode(d)
		case 13<<4 | tList:
			m.EncodingStats = d.arena.pageStats.cut(d.list(tStruct, 1))
			for i := range m.EncodingStats {
				m.EncodingStats[i].decode(d)
			}
		case 14<<4 | tI64:
			m.BloomFilterOffset = Some(d.i64())
		case 15<<4 | tI32:
			m.BloomFilterLength = Some(d.i32())
		case 16<<4 | tStruct:
			m.SizeStatistics = &d.arena.sizeStats.cut(1)[0]
			m.SizeStatistics.decode(d)
		case 17<<4 | tStruct:
			m.GeospatialStatistics = new(GeospatialStatistics)
			m.GeospatialStatistics.decode(d)
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<4|1<<5|1<<7|1<<9)
}

func (s *Statistics) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tBinary:
			s.Max = d.binary()
		case 2<<4 | tBinary:
			s.Min = d.binary()
		case 3<<4 | tI64:
			s.NullCount = Some(d.i64())
		case 4<<4 | tI64:
			s.DistinctCount = Some(d.i64())
		case 5<<4 | tBinary:
			s.MaxValue = d.binary()
		case 6<<4 | tBinary:
			s.MinValue = d.binary()
		case 7<<4 | tBool:
			s.IsMaxValueExact = Some(f.bool())
		case 8<<4 | tBool:
			s.IsMinValueExact = Some(f.bool())
		case 9<<4 | tI64:
			s.NaNCount = Some(d.i64())
		default:
			d.skip(&f)
		}
	}
}

func (s *PageEncodingStats) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			s.PageType = PageType(d.i32())
		case 2<<4 | tI32:
			s.Encoding = Encoding(d.i32())
		case 3<<4 | tI32:
			s.Count = d.i32()
		default:
			d.skip(&f)
		}
	}
}

func (s *SizeStatistics) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI64:
			s.UnencodedByteArrayDataBytes = Some(d.i64())
		case 2<<4 | tList:
			s.RepetitionLevelHistogram = d.i64s(d.arena.int64s.cut(d.list(tI64, 1)))
		case 3<<4 | tList:
			s.DefinitionLevelHistogram = d.i64s(d.arena.int64s.cut(d.list(tI64, 1)))
		default:
			d.skip(&f)
		}
	}
}

func (s *GeospatialStatistics) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tStruct:
			s.BBox = new(BoundingBox)
			s.BBox.decode(d)
		case 2<<4 | tList:
			s.Types = make([]int32, d.list(tI32, 1))
			for i := range s.Types {
				s.Types[i] = d.i32()
			}
		default:
			d.skip(&f)
		}
	}
}

func (b *BoundingBox) decode(d *decoder) {
	var f field
	for d.next(&f) {
		if f.wire == tDouble && f.id >= 1 && f.id <= len(b) {
			b[f.id-1] = Some(d.double())
		} else {
			d.skip(&f)
		}
	}
}
