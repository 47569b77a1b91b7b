package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/pool"
	"github.com/inlay/inlay/internal/work"
)

// Head decodes the first few rows of a large row group, one column after another and from just the
// start of each dictionary: writers number entries as they meet them. It returns nil if the span is not
// of that kind or anything is amiss, and leaves it to Reader to say what.
func (s Span) Head(ctx context.Context) *column.Batch {
	const mostRows, mostBytes = 1000, 32 << 20
	if s.From > 0 || s.To > mostRows || s.To > s.File.Meta.RowGroups[s.RowGroup].NumRows/16 {
		return nil
	}
	chunks, b := slices.Collect(s.chunks), column.NewBatch(s.File.Schema)
	b.Rows = int(s.To)
	err := work.Each(ctx, len(chunks), func(_, i int) error {
		c := chunks[i]
		v, budget := &b.Columns[c.Leaf.First], mostBytes/len(chunks)
		if start := c.dictionaryStart(b.Rows); start.ID != 0 && c.readHead(b.Rows, budget, start, v) == nil {
			return nil
		}
		return c.readHead(b.Rows, budget, column.Dictionary{}, v)
	})
	for i := 1; err == nil && i < len(chunks); i++ {
		if !sameShape(b, chunks[i-1].Leaf, chunks[i].Leaf) {
			return nil
		}
	}
	if err == nil && s.Map != nil {
		b, err = s.Map.Batch(b)
	}
	if err != nil {
		return nil
	}
	work.Progress(ctx, s.StoredSize(), 0)
	return b
}

var errLongRows = errors.New("the rows pass the budget")

func (c Chunk) readHead(rows, budget int, dictionary column.Dictionary, v *column.Vector) error {
	r := c.Reader()
	defer r.Close()
	r.pages.ahead = headerGuess
	r.UseDictionary(dictionary)
	v.Reset(c.Leaf)
	read, _, err := r.ReadUpTo(rows, budget, v)
	if err == nil && read < rows {
		return errLongRows
	}
	v.Expand()
	return err
}

// dictionaryStart returns the entries that the first rows are likely to use, or a dictionary with ID 0.
func (c Chunk) dictionaryStart(rows int) (d column.Dictionary) {
	pages := c.Pages()
	defer pages.Close()
	pages.ahead = headerGuess
	p, err := pages.NextHeader()
	if err != nil || p.Header.Type != format.DictionaryPage || p.Header.NumValues == 0 || c.Leaf.Type.Physical == column.Boolean ||
		p.Header.Encoding != format.Plain && p.Header.Encoding != format.PlainDictionary {
		return d
	}
	// Allow four times the entries and bytes that so many rows have on average.
	entries := 4 * float64(rows+8) * max(float64(c.Meta.MetaData.NumValues)/float64(c.Rows()), 1)
	size := entries / float64(p.Header.NumValues) * float64(p.Header.UncompressedPageSize)
	if size > min(float64(p.Header.UncompressedPageSize)/2, 1<<20) {
		return d
	}
	data := pages.bodyStart(int(size))
	d.Width = c.Leaf.Type.Width()
	if d.Width > 0 {
		d.Data = data[:len(data)/d.Width*d.Width]
	}
	for d.Width == 0 && len(data) >= 4 && uint64(binary.LittleEndian.Uint32(data)) <= uint64(len(data)-4) {
		end := 4 + binary.LittleEndian.Uint32(data)
		d.Add(data[4:end])
		data = data[end:]
	}
	d.ID, d.Values = column.NewDictionaryID(), d.Slice(0, min(d.Len(), int(p.Header.NumValues)))
	return d
}

// bodyStart returns up to n uncompressed bytes of the page from NextHeader.
func (r *PageReader) bodyStart(n int) []byte {
	p := &r.page
	if r.chunk.Meta.MetaData.Codec == format.Snappy {
		// A page with a CRC is read whole, so that it is checked.
		if p.Header.CRC.Set && r.ReadBody() != nil {
			return nil
		}
		stored := min(2*n+headerGuess, int(p.Header.CompressedPageSize))
		body, err := r.bytesAt(p.Offset+int64(p.HeaderSize), stored)
		if err != nil {
			return nil
		}
		data := make([]byte, n)
		return data[:codec.SnappyStart(data, body[:stored])]
	}
	if r.ReadBody() != nil {
		return nil
	}
	whole, err := r.chunk.decompress(p, getBuffer)
	defer pool.Put(whole)
	if err != nil {
		return nil
	}
	return slices.Clone(whole[:n])
}
