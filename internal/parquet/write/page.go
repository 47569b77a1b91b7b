package write

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
)

// page is a finished page, header included, and what its chunk's metadata needs of it.
type page struct {
	part
	kind         format.PageType
	encoding     format.Encoding
	uncompressed int64 // with the header
	pageSummary
	counts Counts
}

// pageSummary is what the page indexes say of a data page.
type pageSummary struct {
	rows, entries, nulls int
	bounds               bounds
}

// dataPage encodes whole rows. If entries is not nil, v.Index refers to it and takes width bits.
func (s *settings) dataPage(v *column.Vector, rows int, entries *column.Values, width int) (page, error) {
	h := format.PageHeader{NumValues: int32(v.Len), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}
	summary := pageSummary{rows: rows, entries: v.Len, nulls: v.Len - len(v.Index) - v.Values.Len()}
	// No encoding outgrows this by much; one that does merely leaves the pool.
	room := borrow[byte](2*(len(v.Rep)+len(v.Def)) + len(v.Index)*(width+2)/8 + v.Values.Size() + 256)
	defer recycle(room)
	body := s.appendAllLevels(room[:0], v, &h)
	var hint codec.Hint
	var err error
	if entries != nil {
		summary.bounds = s.ofEntries(entries, v.Index)
		h.Encoding, body = format.RLEDictionary, appendIndices(body, v.Index, width)
	} else {
		summary.bounds = s.of(&v.Values)
		if h.Encoding, _ = s.encoding.stored(s.t.Physical); h.Encoding == format.Plain {
			hint = hintFor(s.t)
		}
		if body, err = appendValues(body, &v.Values, s.t.Physical, h.Encoding); err != nil {
			return page{}, err
		}
	}
	if s.v2 {
		h.Type, h.NumRows, h.NumNulls = format.DataPageV2, int32(rows), int32(summary.nulls)
	}
	p, err := s.compress(h, body, hint)
	p.pageSummary = summary
	return p, err
}

func hintFor(t column.Type) codec.Hint {
	if t.Physical == column.Boolean {
		return codec.Hint{}
	}
	return codec.Hint{Width: t.Width()}
}

// appendAllLevels appends both kinds of level. Version 1 puts the length before each,
// and version 2 in the header.
func (s *settings) appendAllLevels(body []byte, v *column.Vector, h *format.PageHeader) []byte {
	add := func(levels []uint8, highest uint8, length *int32) {
		start := len(body)
		switch {
		case highest == 0:
		case s.v2:
			body = appendLevels(body, levels, v.Len, highest)
			*length = int32(len(body) - start)
		default:
			body = appendLevels(append(body, 0, 0, 0, 0), levels, v.Len, highest)
			binary.LittleEndian.PutUint32(body[start:], uint32(len(body)-start-4))
		}
	}
	add(v.Rep, s.leaf.Rep, &h.RepetitionLevelsByteLength)
	add(v.Def, s.leaf.Def, &h.DefinitionLevelsByteLength)
	return body
}

func (s *settings) dictionaryPage(entries *column.Values) (page, error) {
	body := entries.Data
	if entries.Width == 0 {
		body = appendByteArrays(borrow[byte](entries.Size() + copySlack)[:0], entries)
		defer recycle(body)
	}
	h := format.PageHeader{Type: format.DictionaryPage, NumValues: int32(entries.Len())}
	return s.compress(h, body, hintFor(s.t))
}

// compress makes a page of a body.
func (s *settings) compress(h format.PageHeader, body []byte, hint codec.Hint) (page, error) {
	if len(body) > parquet.MaxPageBytes/8*7 { // It must stay readable if the codec swells it.
		return page{}, &errs.Data{Column: s.leaf.Path(), Err: errs.Unsupportedf(
			"one row needs a page of %d bytes, and the limit is 896 MiB", len(body))}
	}
	room := borrow[byte](len(body) + len(body)/6 + 1024)
	defer recycle(room)
	levels := int(h.RepetitionLevelsByteLength + h.DefinitionLevelsByteLength)
	stored := append(room[:0], body[:levels]...)
	// Several readers fail on a version 2 page whose values are compressed and empty.
	if h.Uncompressed = h.Type == format.DataPageV2 && levels == len(body); !h.Uncompressed {
		var err error
		if stored, err = codec.Compress(s.Codec, s.Level, stored, body[levels:], hint); err != nil {
			return page{}, err
		}
	}
	h.UncompressedPageSize = int32(len(body))
	return frame(h, stored), nil
}

// frame puts a header, with its checksum, before a copy of a compressed body.
func frame(h format.PageHeader, stored []byte) page {
	h.CompressedPageSize, h.CRC = int32(len(stored)), format.Some(int32(crc32.ChecksumIEEE(stored)))
	var headerRoom [96]byte
	header := h.Append(headerRoom[:0])
	data := append(append(borrow[byte](len(header) + len(stored))[:0], header...), stored...)
	return page{part: part{data: data}, kind: h.Type, encoding: h.Encoding, uncompressed: int64(len(header)) + int64(h.UncompressedPageSize)}
}
