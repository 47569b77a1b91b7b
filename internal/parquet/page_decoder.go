package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/encoding"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/pool"
)

// DecodeDictionary decodes the chunk's dictionary page, under a new ID.
func (c Chunk) DecodeDictionary(p *Page) (column.Dictionary, error) {
	return c.decodeDictionary(p, allocatePadded)
}

// decodeDictionary takes the entries' memory, with room for padding after it, from a function.
func (c Chunk) decodeDictionary(p *Page, memory func(n int) []byte) (column.Dictionary, error) {
	t, n := c.Leaf.Type, int(p.Header.NumValues)
	d := column.Dictionary{ID: column.NewDictionaryID(), Values: column.Values{Width: t.Width()}}
	size, least := int(p.Header.UncompressedPageSize), n*d.Width
	switch t.Physical {
	case column.ByteArray:
		least = 4 * n
	case column.Boolean:
		least = (n + 7) / 8
	}
	if e := p.Header.Encoding; e != format.Plain && e != format.PlainDictionary {
		return d, c.inPage(p.Offset, fmt.Errorf("a dictionary cannot have the %s encoding", e))
	}
	if least > size {
		return d, c.inPage(p.Offset, fmt.Errorf("its %d bytes cannot hold %d dictionary entries", size, n))
	}
	if t.Physical != column.ByteArray && t.Physical != column.Boolean {
		data, err := c.decompress(p, memory)
		if err == nil {
			d.Data = data[:least]
		}
		return d, err
	}
	data, err := c.decompress(p, getBuffer)
	defer pool.Put(data)
	if err != nil {
		return d, err
	}
	var values encoding.Values
	if d.Data = memory(size - least)[:0]; d.Width == 0 {
		d.Offsets = column.As[uint32](memory(4 * (n + 1)))[:0]
	}
	if err = values.Reset(format.Plain, t, data); err == nil {
		err = values.Read(&d.Values, n)
	}
	return d, c.inPage(p.Offset, err)
}

// PageDecoder decodes a chunk's data pages, one at a time. Set Chunk, and Dict before a page needs it.
type PageDecoder struct {
	Chunk Chunk
	Dict  column.Dictionary

	offset     int64
	left       int // entries
	coded      bool
	buffer     []byte
	reps, defs encoding.Hybrid
	indices    encoding.Hybrid
	values     encoding.Values
	// repAhead holds repetition levels that were decoded to find the ends of rows, and not yet read.
	repAhead, repBuffer []uint8
	scratch             []byte
}

// levelStep is how many levels are held in scratch memory at a time.
const levelStep = 8 << 10

// Load decompresses a data page and starts on it.
func (d *PageDecoder) Load(p *Page) error {
	d.Close()
	data, err := d.Chunk.decompress(p, getBuffer)
	if err != nil {
		return err
	}
	return d.start(p, data)
}

// start begins on a decompressed page, whose pooled memory it takes over.
func (d *PageDecoder) start(p *Page, data []byte) error {
	d.Close()
	h := &p.Header
	d.offset, d.buffer, d.repAhead, d.coded = p.Offset, data, nil, h.Encoding.IsDictionary()
	data, err := d.loadLevels(h, data)
	switch {
	case err != nil:
	case !d.coded:
		err = d.values.Reset(h.Encoding, d.Chunk.Leaf.Type, data)
	case d.Dict.ID == 0:
		err = errors.New("it needs a dictionary, and the column chunk does not start with one")
	default:
		err = d.indices.ResetIndices(data)
	}
	if err == nil {
		d.left = int(h.NumValues)
	}
	return d.Chunk.inPage(d.offset, err)
}

// loadLevels returns the bytes of the values.
func (d *PageDecoder) loadLevels(h *format.PageHeader, data []byte) (_ []byte, err error) {
	load := func(levels *encoding.Hybrid, most uint8, v1 format.Encoding, v2 int32) {
		switch width := encoding.LevelWidth(most); {
		case err != nil:
		case h.Type == format.DataPageV2:
			levels.Reset(data[:v2], width)
			data = data[v2:]
		case most == 0:
		case v1 == format.RLE:
			data, err = levels.ResetPrefixed(data, width)
		case v1 == format.BitPacked:
			data, err = levels.ResetBitPacked(data, width, int(h.NumValues))
		default:
			err = fmt.Errorf("levels cannot have the %s encoding", v1)
		}
	}
	load(&d.reps, d.Chunk.Leaf.Rep, h.RepetitionLevelEncoding, h.RepetitionLevelsByteLength)
	load(&d.defs, d.Chunk.Leaf.Def, h.DefinitionLevelEncoding, h.DefinitionLevelsByteLength)
	return data, err
}

// Close gives the page's memory back. The decoder can load another.
func (d *PageDecoder) Close() {
	pool.Put(d.buffer)
	d.buffer, d.left = nil, 0
}

// Left is the number of the page's entries that have not been read.
func (d *PageDecoder) Left() int { return d.left }

// Read appends n entries, at most Left, to v. They need not be whole rows. A nil v discards them.
func (d *PageDecoder) Read(n int, v *column.Vector) error {
	err := d.readReps(n, v)
	var values int
	if err == nil {
		values, err = d.readDefs(n, v)
	}
	if err == nil && values > 0 {
		err = d.readValues(values, v)
	}
	d.left -= n
	if err != nil {
		return d.Chunk.inPage(d.offset, err)
	}
	if v != nil {
		v.Len += n
	}
	return nil
}

func (d *PageDecoder) readReps(n int, v *column.Vector) error {
	if d.Chunk.Leaf.Rep == 0 {
		return nil
	}
	ready := d.repAhead[:min(n, len(d.repAhead))]
	d.repAhead, n = d.repAhead[len(ready):], n-len(ready)
	if v == nil {
		return d.reps.Skip(n)
	}
	var added []uint8
	v.Rep, added = column.Extend(append(v.Rep, ready...), n)
	return d.reps.Levels(added, d.Chunk.Leaf.Rep)
}

// readDefs returns how many of n entries are values. It leaves v.Def empty while all are.
func (d *PageDecoder) readDefs(n int, v *column.Vector) (values int, err error) {
	present := d.Chunk.Leaf.Def
	switch {
	case present == 0:
		return n, nil
	case (v == nil || len(v.Def) == 0) && d.defs.SkipRun(n, present):
		return n, nil
	case v == nil:
		for ; n > 0 && err == nil; n -= len(d.scratch) {
			d.scratch, _ = column.Extend(d.scratch[:0], min(n, levelStep))
			err = d.defs.Levels(d.scratch, present)
			values += column.CountLevel(d.scratch, present)
		}
		return values, err
	}
	implied := len(v.Def) == 0
	v.Def, _ = column.Extend(v.Def, v.Len+n-len(v.Def))
	err = d.defs.Levels(v.Def[v.Len:], present)
	if values = column.CountLevel(v.Def[v.Len:], present); implied && values == n {
		v.Def = v.Def[:0]
	} else if implied {
		column.AppendLevel(v.Def[:0], present, v.Len)
	}
	return values, err
}

func (d *PageDecoder) readValues(n int, v *column.Vector) error {
	switch {
	case v == nil && d.coded:
		return d.indices.Skip(n)
	case v == nil:
		return d.values.Read(nil, n)
	case d.coded && (v.Dict.ID == d.Dict.ID || v.NumValues() == 0):
		var added []int32
		v.Dict = d.Dict
		v.Index, added = column.Extend(v.Index, n)
		return d.indices.Indices(added, d.Dict.Len())
	}
	if !canGather(&v.Values, &v.Dict, v.Index) {
		return encoding.ErrTooLarge
	}
	if v.Expand(); !d.coded {
		return d.values.Read(&v.Values, n)
	}
	d.scratch = slices.Grow(d.scratch[:0], 4*n)
	indices := column.As[int32](d.scratch[:4*n])
	if err := d.indices.Indices(indices, d.Dict.Len()); err != nil {
		return err
	}
	if !canGather(&v.Values, &d.Dict, indices) {
		return encoding.ErrTooLarge
	}
	v.Values.Gather(&d.Dict.Values, indices)
	return nil
}

func canGather(dst *column.Values, dict *column.Dictionary, indices []int32) bool {
	return len(dst.Data)+dict.SizeOf(indices) <= encoding.MaxBytes
}

// measure finds how many of the next entries, at most limit, come before the start of one row more than
// rows. It returns their number and the rows that they start; ended tells that it saw that further start.
func (d *PageDecoder) measure(rows, limit int) (entries, started int, ended bool, err error) {
	if len(d.repAhead) == 0 {
		d.repBuffer, d.repAhead = column.Extend(d.repBuffer[:0], min(d.left, levelStep))
		if err := d.reps.Levels(d.repAhead, d.Chunk.Leaf.Rep); err != nil {
			return 0, 0, false, d.Chunk.inPage(d.offset, err)
		}
	}
	levels := d.repAhead[:min(len(d.repAhead), limit)]
	for step := len(levels); entries < len(levels); {
		step = min(step, len(levels)-entries)
		switch starts := column.CountLevel(levels[entries:entries+step], 0); {
		case started+starts <= rows:
			entries, started = entries+step, started+starts
		case step == 1:
			return entries, started, true, nil
		default:
			step = min(step/2, max(4*(rows-started), 1))
		}
	}
	return entries, started, false, nil
}
