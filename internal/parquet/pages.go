package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/encoding"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/pool"
)

// MaxPageBytes is the largest page that is read, before or after compression.
const MaxPageBytes = 1 << 30

const (
	readAhead   = 64 << 10 // joins the reads of small pages
	headerGuess = 256      // holds nearly every header
)

// Page is a page as it is stored.
type Page struct {
	Header     format.PageHeader
	Offset     int64 // of the header
	HeaderSize int
	Body       []byte
}

// Size is the bytes that the page takes in the file.
func (p *Page) Size() int64 { return int64(p.HeaderSize) + int64(p.Header.CompressedPageSize) }

// PageReader streams the pages of a chunk. A Page is valid until the next call that moves the reader.
type PageReader struct {
	chunk      Chunk
	next, end  int64 // the next header, and the end of the chunk
	entries    int64 // that the footer declares and no page has had yet
	ahead      int
	page       Page
	err        error
	valuesOnly bool // nobody looks at the statistics in the headers

	window   []byte // the file's bytes from windowAt on
	windowAt int64
	buffer   []byte // the pooled memory of window, if it is ours
}

// Pages starts at the chunk's first page. For a remote file, first give Prefetch the chunk's Extent.
func (c Chunk) Pages() *PageReader {
	r := new(PageReader)
	r.reset(c)
	return r
}

func (r *PageReader) reset(c Chunk) {
	bounds, err := c.bounds()
	*r = PageReader{
		chunk: c, next: bounds.Offset, end: bounds.Offset + bounds.Length,
		entries: c.Meta.MetaData.NumValues, ahead: readAhead, err: err,
	}
}

// Close gives the reader's memory back.
func (r *PageReader) Close() {
	pool.Put(r.buffer)
	r.buffer, r.window = nil, nil
}

// SeekPage moves to a page of the chunk's offset index.
func (r *PageReader) SeekPage(offset int64) { r.next = offset }

// Next returns the next page, with its CRC checked, or io.EOF.
func (r *PageReader) Next() (*Page, error) {
	p, err := r.NextHeader()
	if err == nil {
		err = r.ReadBody()
	}
	return p, err
}

// NextHeader returns the next page without its Body, or io.EOF.
func (r *PageReader) NextHeader() (*Page, error) {
	switch {
	case r.err != nil:
		return nil, r.err
	case r.next >= r.end || r.entries <= 0:
		return nil, io.EOF
	}
	p := &r.page
	p.Offset, p.Body = r.next, nil
	err := r.decodeHeader()
	if err == nil {
		err = r.checkHeader()
	}
	if err != nil {
		r.err = r.chunk.inPage(p.Offset, err)
		return nil, r.err
	}
	if r.next += p.Size(); p.Header.IsData() {
		r.entries -= int64(p.Header.NumValues)
	}
	// The bounds must outlive the window, which reading the body may replace.
	if s := &p.Header.Statistics; !r.valuesOnly {
		s.Min, s.Max, s.MinValue, s.MaxValue = bytes.Clone(s.Min), bytes.Clone(s.Max), bytes.Clone(s.MinValue), bytes.Clone(s.MaxValue)
	}
	return p, nil
}

func (r *PageReader) decodeHeader() error {
	p := &r.page
	most := int(min(r.end-p.Offset, MaxPageBytes))
	for want := 1; ; {
		data, err := r.bytesAt(p.Offset, want)
		if err != nil {
			return err
		}
		if p.HeaderSize, err = p.Header.Decode(data); err == nil {
			return nil
		}
		if !errors.Is(err, format.ErrShort) || len(data) >= most {
			return fmt.Errorf("its header is damaged: %w", err)
		}
		want = min(2*len(data), most)
	}
}

func (r *PageReader) checkHeader() error {
	h := &r.page.Header
	levels := int64(h.RepetitionLevelsByteLength) + int64(h.DefinitionLevelsByteLength)
	switch {
	case min(h.CompressedPageSize, h.UncompressedPageSize, h.NumValues, h.RepetitionLevelsByteLength, h.DefinitionLevelsByteLength) < 0,
		levels > int64(min(h.CompressedPageSize, h.UncompressedPageSize)):
		return errors.New("its header has an impossible size")
	case r.page.Size() > r.end-r.page.Offset:
		return fmt.Errorf("its %d bytes run past the end of the column chunk", h.CompressedPageSize)
	case h.IsData() && int64(h.NumValues) > r.entries:
		return fmt.Errorf("its %d values are more than the footer declares", h.NumValues)
	}
	return nil
}

// ReadBody gives the page from NextHeader its Body, and checks its CRC.
func (r *PageReader) ReadBody() error {
	p := &r.page
	if err := r.checkSize(); err != nil {
		return err
	}
	size := int(p.Header.CompressedPageSize)
	data, err := r.bytesAt(p.Offset+int64(p.HeaderSize), size)
	if err != nil {
		return err
	}
	return r.setBody(data[:size:size])
}

func (r *PageReader) checkSize() error {
	if size := max(r.page.Header.CompressedPageSize, r.page.Header.UncompressedPageSize); size > MaxPageBytes {
		return r.chunk.inPage(r.page.Offset, errs.Unsupportedf("its %d bytes pass the limit of 1 GiB for a page", size))
	}
	return nil
}

// ReadBodyTo is ReadBody with the caller's memory, which has the page's compressed size.
func (r *PageReader) ReadBodyTo(body []byte) error {
	offset := r.page.Offset + int64(r.page.HeaderSize)
	kept := copy(body, r.windowFrom(offset))
	if err := r.chunk.File.readAt(body[kept:], offset+int64(kept)); err != nil {
		return err
	}
	return r.setBody(body)
}

func (r *PageReader) setBody(body []byte) error {
	p := &r.page
	if p.Body = body; p.Header.CRC.Set && crc32.ChecksumIEEE(p.Body) != uint32(p.Header.CRC.Value) {
		return r.chunk.inPage(p.Offset, errors.New("it fails its CRC check, so the file is damaged"))
	}
	return nil
}

func (r *PageReader) windowFrom(offset int64) []byte {
	if skip := offset - r.windowAt; skip >= 0 && skip <= int64(len(r.window)) {
		return r.window[skip:]
	}
	return nil
}

// bytesAt returns at least n bytes of the chunk. It reads no byte twice, and the next header with each body.
func (r *PageReader) bytesAt(offset int64, n int) ([]byte, error) {
	have := r.windowFrom(offset)
	if len(have) >= n {
		return have, nil
	}
	buffer := getBuffer(int(min(int64(max(n+headerGuess, r.ahead)), r.end-offset)))
	kept := copy(buffer, have)
	r.Close()
	if err := r.chunk.File.readAt(buffer[kept:], offset+int64(kept)); err != nil {
		pool.Put(buffer)
		return nil, err
	}
	r.buffer, r.window, r.windowAt = buffer, buffer, offset
	return buffer, nil
}

// shrink gives up the memory of a large page that has been decompressed, so that
// the many readers of a wide table share a few buffers.
func (r *PageReader) shrink() {
	if r.next >= r.end {
		r.Close()
	} else if len(r.buffer) > r.ahead {
		rest := r.window[r.next-r.windowAt:]
		small := getBuffer(len(rest))
		copy(small, rest)
		r.Close()
		r.buffer, r.window, r.windowAt = small, small, r.next
	}
}

func (c Chunk) inPage(offset int64, err error) error {
	if err == nil || isReadError(err) {
		return err
	}
	return c.Locate(fmt.Errorf("page at offset %d: %w", offset, err))
}

// Decompress appends the page's uncompressed bytes to dst. For a v2 page they start with its levels.
func (c Chunk) Decompress(dst []byte, p *Page) ([]byte, error) {
	return c.decompress(p, func(n int) []byte {
		return slices.Grow(dst, n+encoding.Padding)[:len(dst)+n]
	})
}

// decompress checks the page's size, and fills the end of the memory that allocate then gives.
func (c Chunk) decompress(p *Page, allocate func(n int) []byte) ([]byte, error) {
	h, stored := &p.Header, c.Meta.MetaData.Codec
	if stored < format.Uncompressed || stored > format.LZ4Raw {
		return nil, c.Locate(errs.Unsupportedf("compression %s is not supported", stored))
	}
	size, levels, method := int(h.UncompressedPageSize), 0, codec.Codec(stored)
	if h.Type == format.DataPageV2 {
		if levels = int(h.RepetitionLevelsByteLength + h.DefinitionLevelsByteLength); h.Uncompressed {
			method = codec.Uncompressed
		}
	}
	if err := codec.CheckSize(method, len(p.Body)-levels, size-levels); err != nil {
		return nil, c.inPage(p.Offset, err)
	}
	out := allocate(size)
	page := out[len(out)-size:]
	copy(page, p.Body[:levels])
	return out, c.inPage(p.Offset, codec.Decompress(method, page[levels:], p.Body[levels:]))
}
