package parquet

import (
	"errors"
	"io"

	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/pool"
)

// HasChecksums looks at the chunk's first page. If that cannot be read, VerifyChecksums will say why.
func (c Chunk) HasChecksums() bool {
	extent, err := c.bounds()
	if err != nil {
		return false
	}
	var h format.PageHeader
	start := getBuffer(int(min(extent.Length, headerGuess)))
	defer pool.Put(start)
	if err = c.File.readAt(start, extent.Offset); err == nil {
		_, err = h.Decode(start)
	}
	// The checksum comes before the statistics, which are all that can make a header longer.
	return h.CRC.Set || err != nil && !errors.Is(err, format.ErrShort)
}

// VerifyChecksums reads every page, and decompresses none.
func (c Chunk) VerifyChecksums() error {
	pages := c.Pages()
	defer pages.Close()
	for {
		if _, err := pages.Next(); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// MayHaveChecksums looks at the first chunk of each row group. Only inlay mixes chunks with and without them in one.
func (f *File) MayHaveChecksums() bool {
	found := f.writer.name == inlay
	for i := 0; i < len(f.Meta.RowGroups) && len(f.Schema.Leaves) > 0 && !found; i++ {
		found = f.Chunk(i, 0).HasChecksums()
	}
	return found
}
