package parquet

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

// Chunk is one leaf column of one row group. The errors of its methods name all three.
type Chunk struct {
	File     *File
	RowGroup int
	Leaf     *column.Field
	Meta     *format.ColumnChunk
}

// Chunk returns a chunk by its row group and its place in Schema.Leaves.
func (f *File) Chunk(rowGroup, leaf int) Chunk {
	return Chunk{f, rowGroup, f.Schema.Leaves[leaf], &f.Columns(rowGroup)[leaf]}
}

// Rows is the number of rows in the chunk's row group.
func (c Chunk) Rows() int64 { return c.File.Meta.RowGroups[c.RowGroup].NumRows }

// Locate adds the chunk's place to an error about its content, unless it has a place already.
func (c Chunk) Locate(err error) error {
	if _, placed := errors.AsType[*errs.Data](err); err == nil || placed || isReadError(err) {
		return err
	}
	return &errs.Data{Path: c.File.Name, RowGroup: new(c.RowGroup), Column: c.Leaf.Path(), Err: err}
}

// start ignores an offset of 0, which some writers give for a page that is not there.
func (c Chunk) start() int64 {
	data, dictionary := c.Meta.MetaData.DataPageOffset, c.Meta.MetaData.DictionaryPageOffset.Value
	if dictionary > 0 && (dictionary < data || data <= 0) {
		return dictionary
	}
	return data
}

// bounds is a range that holds all the pages. For old files it may hold a little more.
func (c Chunk) bounds() (storage.Range, error) {
	r := storage.Range{Offset: c.start(), Length: c.Meta.MetaData.TotalCompressedSize}
	if r.Length == 0 {
		return storage.Range{}, nil
	}
	if !c.File.inData(r) {
		return r, c.Locate(fmt.Errorf("the footer places its %d bytes at offset %d, outside the file's data", r.Length, r.Offset))
	}
	if c.File.ShortChunkSizes() {
		const longestHeader = 100
		r.Length = min(r.Length+longestHeader, c.File.FooterOffset-r.Offset)
	}
	return r, nil
}

// Extent is where the chunk's pages lie. It reads nothing, unless the file has ShortChunkSizes.
func (c Chunk) Extent() (storage.Range, error) {
	r, err := c.bounds()
	if err != nil || !c.File.ShortChunkSizes() {
		return r, err
	}
	pages := c.Pages()
	defer pages.Close()
	for r.Length = 0; ; {
		p, err := pages.NextHeader()
		if err == io.EOF {
			return r, nil
		} else if err != nil {
			return r, err
		}
		r.Length = p.Offset + p.Size() - r.Offset
	}
}

// Portable reports whether each page stands on its own, and so may be skipped, or copied under another
// writer's name. parquet-mr before 1.8 let DELTA_BYTE_ARRAY prefixes reach into the page before.
func (c Chunk) Portable() bool {
	return !c.File.writer.before(parquetMR, 1, 8, 0) || !slices.Contains(c.Meta.MetaData.Encodings, format.DeltaByteArray)
}

// AllCoded reports whether the footer shows that every data page holds dictionary indices.
func (c Chunk) AllCoded() bool {
	m := &c.Meta.MetaData
	if len(m.EncodingStats) > 0 {
		coded := false
		for _, s := range m.EncodingStats {
			if s.Count > 0 && (s.PageType == format.DataPage || s.PageType == format.DataPageV2) {
				if coded = s.Encoding.IsDictionary(); !coded {
					return false
				}
			}
		}
		return coded
	}
	// PLAIN here may be that of the dictionary page or of a fallback.
	return slices.ContainsFunc(m.Encodings, format.Encoding.IsDictionary) &&
		!slices.ContainsFunc(m.Encodings, func(e format.Encoding) bool {
			return !e.IsDictionary() && e != format.RLE && e != format.BitPacked
		})
}

// Dictionary reads the chunk's dictionary. Its ID is 0 if there is none.
func (c Chunk) Dictionary() (d column.Dictionary, err error) {
	err = c.atDictionary(func(pages *PageReader) (err error) {
		if err = pages.ReadBody(); err == nil {
			d, err = c.DecodeDictionary(&pages.page)
		}
		return err
	})
	return d, err
}

// atDictionary calls use with a reader that has just given the header of the dictionary page, if there is one.
func (c Chunk) atDictionary(use func(*PageReader) error) error {
	pages := c.Pages()
	defer pages.Close()
	pages.ahead = headerGuess
	switch p, err := pages.NextHeader(); {
	case err == io.EOF || err == nil && p.Header.Type != format.DictionaryPage:
		return nil
	case err != nil:
		return err
	}
	return use(pages)
}
