package format

// Decode reads a page header from the start of data and returns its length.
func (h *PageHeader) Decode(data []byte) (int, error) {
	d := &decoder{data: data}
	*h = PageHeader{}
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			h.Type = PageType(d.i32())
		case 2<<4 | tI32:
			h.UncompressedPageSize = d.i32()
		case 3<<4 | tI32:
			h.CompressedPageSize = d.i32()
		case 4<<4 | tI32:
			h.CRC = Some(int32(d.i64()))
		case 5<<4 | tStruct:
			h.decodeV1(d)
		case 7<<4 | tStruct:
			h.decodeDictionary(d)
		case 8<<4 | tStruct:
			h.decodeV2(d)
		default:
			d.skip(&f)
		}
	}
	required := uint64(1<<1 | 1<<2 | 1<<3)
	if h.Type >= DataPage && h.Type <= DataPageV2 && h.Type != IndexPage {
		required |= 1 << (5 + h.Type)
	}
	d.require(&f, required)
	return d.pos, d.err
}

func (h *PageHeader) decodeV1(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			h.NumValues = d.i32()
		case 2<<4 | tI32:
			h.Encoding = Encoding(d.i32())
		case 3<<4 | tI32:
			h.DefinitionLevelEncoding = Encoding(d.i32())
		case 4<<4 | tI32:
			h.RepetitionLevelEncoding = Encoding(d.i32())
		case 5<<4 | tStruct:
			h.Statistics.decode(d)
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<1|1<<2)
}

func (h *PageHeader) decodeDictionary(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			h.NumValues = d.i32()
		case 2<<4 | tI32:
			h.Encoding = Encoding(d.i32())
		case 3<<4 | tBool:
			h.IsSorted = Some(f.bool())
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<1|1<<2)
}

func (h *PageHeader) decodeV2(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			h.NumValues = d.i32()
		case 2<<4 | tI32:
			h.NumNulls = d.i32()
		case 3<<4 | tI32:
			h.NumRows = d.i32()
		case 4<<4 | tI32:
			h.Encoding = Encoding(d.i32())
		case 5<<4 | tI32:
			h.DefinitionLevelsByteLength = d.i32()
		case 6<<4 | tI32:
			h.RepetitionLevelsByteLength = d.i32()
		case 7<<4 | tBool:
			h.Uncompressed = !f.bool()
		case 8<<4 | tStruct:
			h.Statistics.decode(d)
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<1|1<<4|1<<5|1<<6)
}

// Decode reads an offset index from the start of data and returns its length.
func (x *OffsetIndex) Decode(data []byte) (int, error) {
	d := &decoder{data: data}
	*x = OffsetIndex{}
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tList:
			x.PageLocations = structList(d, 7, (*PageLocation).decode)
		case 2<<4 | tList:
			x.UnencodedByteArrayDataBytes = d.i64List()
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<1)
	return d.pos, d.err
}

func (p *PageLocation) decode(d *decoder) {
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI64:
			p.Offset = d.i64()
		case 2<<4 | tI32:
			p.CompressedPageSize = d.i32()
		case 3<<4 | tI64:
			p.FirstRowIndex = d.i64()
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<1|1<<2|1<<3)
}

// Decode reads a column index from the start of data and returns its length.
func (x *ColumnIndex) Decode(data []byte) (int, error) {
	d := &decoder{data: data}
	*x = ColumnIndex{}
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tList:
			x.NullPages = make([]bool, d.list(tBool, 1))
			for i := range x.NullPages {
				x.NullPages[i] = d.byte() == tTrue
			}
		case 2<<4 | tList:
			x.MinValues = d.binaryList()
		case 3<<4 | tList:
			x.MaxValues = d.binaryList()
		case 4<<4 | tI32:
			x.BoundaryOrder = BoundaryOrder(d.i32())
		case 5<<4 | tList:
			x.NullCounts = d.i64List()
		case 6<<4 | tList:
			x.RepetitionLevelHistograms = d.i64List()
		case 7<<4 | tList:
			x.DefinitionLevelHistograms = d.i64List()
		case 8<<4 | tList:
			x.NaNCounts = d.i64List()
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<1|1<<2|1<<3|1<<4)
	return d.pos, d.err
}

func (d *decoder) binaryList() [][]byte {
	list := make([][]byte, d.list(tBinary, 1))
	for i := range list {
		list[i] = d.binary()
	}
	return list
}

// Decode reads a bloom filter's header from the start of data and returns its length.
func (h *BloomFilterHeader) Decode(data []byte) (int, error) {
	d := &decoder{data: data}
	*h = BloomFilterHeader{}
	var f field
	for d.next(&f) {
		switch f.key {
		case 1<<4 | tI32:
			h.NumBytes = d.i32()
		case 2<<4 | tStruct, 3<<4 | tStruct, 4<<4 | tStruct:
			h.Unknown = d.member() != 1 || h.Unknown
		default:
			d.skip(&f)
		}
	}
	d.require(&f, 1<<1|1<<2|1<<3|1<<4)
	return d.pos, d.err
}
