// Package salvage finds the whole Parquet files within a damaged one: files joined end to end,
// and the last finished state before a torn tail.
package salvage

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

const (
	magicSize = int64(len(parquet.Magic))
	// firstField is the byte that starts a footer and a page header: field 1, an i32.
	firstField = 0x15
	// maxMarks bounds memory and time for data that is full of the magic bytes.
	maxMarks = 1 << 20
)

// Part is a whole file at some range of the damaged one. Its offsets count from that range.
type Part struct {
	*parquet.File
	Range storage.Range
}

// Find returns the parts in order. It works back from the end, since a footer accounts for all
// that lies between it and the start of its file: footers stranded by appends, whose offsets count
// from that same start, and Parquet files that are merely values in a column.
func Find(ctx context.Context, source storage.File) ([]Part, error) {
	s := &search{ctx: ctx, source: source, starts: []int64{0}}
	if err := s.mark(); err != nil {
		return nil, err
	}
	var parts []Part
	limit := source.Info().Size
	for _, end := range slices.Backward(s.ends) {
		if end > limit {
			continue
		}
		part, err := s.partEndingAt(end, end == limit)
		if err != nil {
			return nil, err
		}
		if part.File != nil {
			parts, limit = append(parts, part), part.Range.Offset
		}
	}
	slices.Reverse(parts)
	return parts, nil
}

// search holds the places where the magic bytes may start a file, and where they may end one.
type search struct {
	ctx          context.Context
	source       storage.File
	starts, ends []int64
}

func (s *search) mark() error {
	const step, before, after = 4 << 20, 4, magicSize + 1
	size, block := s.source.Info().Size, make([]byte, before+step+after)
	work.Progress(s.ctx, 0, size)
	for offset := int64(before); offset < size; offset += step {
		data := block[:min(int64(len(block)), size-offset+before)]
		if err := storage.ReadFull(s.source, data, offset-before); err != nil {
			return err
		}
		for i := before; ; i++ {
			n := bytes.Index(data[i:], []byte(parquet.Magic))
			if i += n; n < 0 || i >= before+step {
				break
			}
			at, next := offset-before+int64(i), i+int(magicSize)
			if next < len(data) && data[next] == firstField {
				s.starts = append(s.starts, at)
			}
			if int64(binary.LittleEndian.Uint32(data[i-before:])) <= at-2*magicSize {
				s.ends = append(s.ends, at+magicSize)
			}
		}
		if len(s.starts)+len(s.ends) > maxMarks {
			return errs.Unsupportedf("%s has over %d places that look like the start or end of a file, which is too many to try", s.source.Info().Path, maxMarks)
		}
		work.Progress(s.ctx, min(step, size-offset), 0)
	}
	return nil
}

// partEndingAt returns the file whose trailer ends at an offset, or a zero Part.
// flush says that the next part, or the end of everything, follows at once.
func (s *search) partEndingAt(end int64, flush bool) (Part, error) {
	whole, err := parquet.OpenAt(s.source, end)
	if err != nil {
		return Part{}, s.unlessDamage(err)
	}
	// The nearest start that fits is the right one: a file joined to a copy of itself fits both.
	// If none fits, some pages are damaged, and the start that fits most chunks is taken.
	best, fewest, span := Part{}, max(len(whole.Meta.RowGroups)*len(whole.Schema.Leaves), 1), dataSpan(whole)
	for _, start := range slices.Backward(s.starts) {
		if start+span > whole.FooterOffset {
			continue
		}
		size := end - start
		f, err := parquet.OpenAt(storage.FromReaderAt(whole.Name, io.NewSectionReader(s.source, start, size), size), size)
		if err != nil {
			return Part{}, s.unlessDamage(err)
		}
		misses, err := s.countMisses(f)
		if err != nil {
			return Part{}, err
		}
		if misses < fewest {
			best, fewest = Part{f, storage.Range{Offset: start, Length: size}}, misses
		}
		if misses == 0 {
			break
		}
	}
	// A file in the middle of a torn tail, touching nothing whole, is a value in a column.
	if _, follows := slices.BinarySearch(s.ends, best.Range.Offset); best.Range.Offset > 0 && !follows && !flush {
		return Part{}, nil
	}
	return best, nil
}

// dataSpan is the least distance from a file's start to its footer.
func dataSpan(f *parquet.File) int64 {
	span := magicSize
	for group := range f.Meta.RowGroups {
		for leaf := range f.Schema.Leaves {
			m := &f.Chunk(group, leaf).Meta.MetaData
			start := m.DataPageOffset
			if dictionary := m.DictionaryPageOffset.Value; dictionary > 0 {
				start = min(start, dictionary)
			}
			span = max(span, start+m.TotalCompressedSize)
		}
	}
	return span
}

// countMisses counts the chunks that do not start with a page header.
func (s *search) countMisses(f *parquet.File) (misses int, _ error) {
	for group := range f.Meta.RowGroups {
		for leaf := range f.Schema.Leaves {
			pages := f.Chunk(group, leaf).Pages()
			_, err := pages.NextHeader()
			if pages.Close(); err != nil && err != io.EOF {
				if misses++; s.unlessDamage(err) != nil {
					return 0, s.unlessDamage(err)
				}
			}
		}
	}
	return misses, nil
}

func (s *search) unlessDamage(err error) error {
	if IsDamage(err) {
		return context.Cause(s.ctx)
	}
	return err
}

// IsDamage reports whether an error is the fault of a file's bytes, and not of reading them or of a missing feature.
func IsDamage(err error) bool {
	var (
		data        *errs.Data
		unsupported *errs.Unsupported
	)
	return errors.As(err, &data) && !errors.As(err, &unsupported)
}
