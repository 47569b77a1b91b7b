// Package inplace adds rows to a Parquet file so that it is valid at every instant, and keeps
// a file that grows in small steps compact. docs/appending.md has the promises that it keeps.
package inplace

import (
	"bytes"
	"errors"

	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
)

// File is a locked Parquet file, good for one change. Its Size leaves out what an
// unfinished append left behind, which is cut off only when the change is made.
type File struct {
	*parquet.File
	editor storage.Editor
}

// Open reads the last finished state of a file. A tail that is not provably an unfinished append
// may be someone's data, and gives the reader's error, which names repair.
func Open(editor storage.Editor) (*File, error) {
	f, err := parquet.Open(editor)
	if errors.Is(err, parquet.ErrTruncated) {
		f, err = openBeforeZeros(editor, err)
	}
	if err != nil {
		return nil, err
	}
	if f.Padding >= parquet.TrailerSize {
		// An append leaves the old trailer where it was. Any other padding stays.
		trailer, end := make([]byte, parquet.TrailerSize), f.FooterOffset+f.FooterLength
		if err := storage.ReadFull(editor, trailer, end); err != nil {
			return nil, err
		}
		if bytes.Equal(trailer, parquet.AppendTrailer(nil, int(f.FooterLength))) {
			f.Size, f.Padding = end+parquet.TrailerSize, 0
		}
	}
	return &File{f, editor}, nil
}

// openBeforeZeros opens a file that grew by the protocol's first step but lost all or the end of
// the trailer that the step wrote. For any other file it returns refusal.
func openBeforeZeros(source storage.File, refusal error) (*parquet.File, error) {
	size := source.Info().Size
	torn := make([]byte, size%alignment)
	aligned := size - int64(len(torn))
	if err := storage.ReadFull(source, torn, aligned); err != nil {
		return nil, err
	}
	for _, from := range []int64{size, aligned} {
		end, err := skipZerosBack(source, from)
		if err != nil {
			return nil, err
		}
		f, err := parquet.Open(storage.FromReaderAt(source.Info().Path, source, end))
		if io := (*storage.Error)(nil); errors.As(err, &io) {
			return nil, err
		}
		if err == nil && (from == size || bytes.HasPrefix(parquet.AppendTrailer(nil, int(aligned-f.FooterOffset)), torn)) {
			return f.With(source), nil
		}
	}
	return nil, refusal
}

// skipZerosBack returns the offset just past the last byte before end that is not zero.
func skipZerosBack(source storage.File, end int64) (int64, error) {
	block := make([]byte, 64<<10)
	for end > 0 {
		part := block[:min(end, int64(len(block)))]
		end -= int64(len(part))
		if err := storage.ReadFull(source, part, end); err != nil {
			return 0, err
		}
		if n := len(bytes.TrimRight(part, "\x00")); n > 0 {
			return end + int64(n), nil
		}
	}
	return 0, nil
}
