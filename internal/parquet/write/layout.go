package write

import (
	"math"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

// layout places chunks in the file: each row group followed by its bloom filters, then all
// column indexes, all offset indexes and the footer. What comes last waits in spools, so
// memory does not grow with the number of row groups.
type layout struct {
	sink
	paths [][]string

	group  format.RowGroup // the one being placed
	blooms [][]part        // for each of its chunks

	columnIndexes, offsetIndexes spool
	// groups holds the finished row groups, with index offsets that count from their spools.
	groups      spool
	groupRanges []storage.Range
}

// place adds the next chunk of a row group.
func (l *layout) place(c *chunk) {
	g, start := &l.group, l.offset
	if g.Columns == nil {
		g.Columns, g.FileOffset = make([]format.ColumnChunk, 0, len(l.paths)), format.Some(start)
	}
	placed := format.ColumnChunk{MetaData: c.meta}
	m := &placed.MetaData
	m.PathInSchema = l.paths[len(g.Columns)]
	m.DataPageOffset += start
	m.DictionaryPageOffset.Value += start
	if c.offsetIndex != nil {
		for i := range c.offsetIndex.PageLocations {
			c.offsetIndex.PageLocations[i].Offset += start
		}
		s, at := &l.offsetIndexes, l.offsetIndexes.size()
		s.tail = c.offsetIndex.Append(s.tail)
		placed.OffsetIndexOffset, placed.OffsetIndexLength = format.Some(at), format.Some(int32(s.size()-at))
	}
	if c.offsetIndex != nil && c.columnIndex != nil {
		s := &l.columnIndexes
		placed.ColumnIndexOffset, placed.ColumnIndexLength = format.Some(s.size()), format.Some(int32(len(c.columnIndex)))
		s.tail = append(s.tail, c.columnIndex...)
	}
	l.put(c.parts...)
	g.Columns, l.blooms = append(g.Columns, placed), append(l.blooms, c.bloom)
	g.TotalByteSize += m.TotalUncompressedSize
	g.TotalCompressedSize = format.Some(g.TotalCompressedSize.Value + m.TotalCompressedSize)
}

// endGroup follows the last chunk of a row group.
func (l *layout) endGroup(rows int64, sortedBy []format.SortingColumn) error {
	g := &l.group
	g.NumRows, g.SortingColumns = rows, sortedBy
	for i, bloom := range l.blooms {
		if start := l.offset; bloom != nil {
			l.put(bloom...)
			m := &g.Columns[i].MetaData
			m.BloomFilterOffset, m.BloomFilterLength = format.Some(start), format.Some(int32(l.offset-start))
		}
	}
	at := l.groups.size()
	l.groups.tail = g.Append(l.groups.tail)
	l.groupRanges = append(l.groupRanges, storage.Range{Offset: at, Length: l.groups.size() - at})
	l.group, l.blooms = format.RowGroup{}, nil
	for _, s := range l.spools() {
		if err := s.trim(l.ctx); err != nil {
			return err
		}
	}
	return nil
}

func (l *layout) spools() [3]*spool {
	return [...]*spool{&l.columnIndexes, &l.offsetIndexes, &l.groups}
}

// size is what the file would take, but for its schema and keys, if it ended now.
func (l *layout) size() int64 {
	return l.offset + l.columnIndexes.size() + l.offsetIndexes.size() + l.groups.size()
}

// placeIndexes ends the data, and returns the function that gives each row group's final metadata.
func (l *layout) placeIndexes() func(i int) (format.RowGroup, error) {
	columnsAt := l.offset
	l.columnIndexes.pour(&l.sink)
	offsetsAt := l.offset
	l.offsetIndexes.pour(&l.sink)
	return func(i int) (g format.RowGroup, err error) {
		data, err := l.groups.read(l.groupRanges[i])
		if err == nil {
			_, err = g.Decode(data)
		}
		for j := range g.Columns {
			c := &g.Columns[j]
			if c.ColumnIndexOffset.Set {
				c.ColumnIndexOffset.Value += columnsAt
			}
			if c.OffsetIndexOffset.Set {
				c.OffsetIndexOffset.Value += offsetsAt
			}
		}
		return g, err
	}
}

// writeFooter ends the file. meta has everything but the row groups.
func (l *layout) writeFooter(meta *format.FileMetaData) error {
	groupAt, n := l.placeIndexes(), len(l.groupRanges)
	start, pending := l.offset, meta.AppendHead(nil, n)
	for i := range n {
		g, err := groupAt(i)
		if err != nil {
			return err
		}
		g.Ordinal = ordinal(i, n)
		if pending = g.Append(pending); len(pending) > spoolBytes {
			l.putBytes(pending)
			pending = pending[:0]
			if err := l.drain(); err != nil {
				return err
			}
		}
	}
	pending = meta.AppendTail(pending)
	length := l.offset - start + int64(len(pending))
	if length > math.MaxInt32 {
		return errs.Unsupportedf("the footer of %d row groups would pass Parquet's limit of 2 GiB; "+
			"write larger row groups or several files", n)
	}
	l.putBytes(parquet.AppendTrailer(pending, int(length)))
	return l.drain()
}

// SetOrdinals numbers the row groups of a file.
func SetOrdinals(groups []format.RowGroup) {
	for i := range groups {
		groups[i].Ordinal = ordinal(i, len(groups))
	}
}

// ordinal is absent from every row group of a file that has too many for its 16 bits.
func ordinal(i, groups int) format.Opt[int16] {
	if groups > math.MaxInt16+1 {
		return format.Opt[int16]{}
	}
	return format.Some(int16(i))
}
