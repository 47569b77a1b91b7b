package audit

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

// Input is a file that may be damaged.
type Input struct {
	Open      func(context.Context) (storage.File, error)
	Partition map[string]*string
}

// opened is an input and its footer, or the reason that it has none.
type opened struct {
	Input
	source storage.File
	file   *parquet.File
	fault  Problem
}

// eachGroup opens a few inputs at a time, side by side, and hands them over in order.
func eachGroup(ctx context.Context, inputs []Input, do func([]opened) error) error {
	const width = 32
	for some := range slices.Chunk(inputs, width) {
		group := make([]opened, len(some))
		err := storage.Concurrently(ctx, width, len(some), func(i int) error { return group[i].open(ctx, some[i]) })
		if err == nil {
			err = do(group)
		}
		for _, o := range group {
			if o.source != nil {
				o.source.Close()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *opened) open(ctx context.Context, input Input) error {
	source, err := input.Open(ctx)
	if err != nil {
		return err
	}
	o.Input, o.source = input, source
	var cause error
	if o.file, cause = parquet.OpenLean(source); cause == nil {
		return nil
	}
	if o.fault, err = ProblemOf(cause); err != nil {
		return err
	}
	if errors.Is(cause, parquet.ErrTruncated) || errors.Is(cause, parquet.ErrFooter) {
		pages, end, err := wholePages(source)
		o.fault.Message = fmt.Sprintf("%s (whole pages: %d; the first bytes that are not one are at offset %d)", o.fault.Message, pages, end)
		return err
	}
	return nil
}

// ProblemOf describes an error that a file's content is to blame for, and returns any other as it is.
func ProblemOf(err error) (Problem, error) {
	var data *errs.Data
	if !errors.As(err, &data) || errors.As(err, new(*errs.Unsupported)) {
		return Problem{}, err
	}
	rest := errs.Data{Line: data.Line, Row: data.Row, Err: data.Err}
	return Problem{Path: data.Path, RowGroup: data.RowGroup, Column: data.Column, Message: rest.Error()}, nil
}

// wholePages follows the page headers from the start of a file that has no usable footer.
func wholePages(source storage.File) (pages int, end int64, err error) {
	size, buffer := source.Info().Size, make([]byte, 16<<10)
	for end = int64(len(parquet.Magic)); end < size; pages++ {
		var h format.PageHeader
		data := buffer[:min(int64(len(buffer)), size-end)]
		if err := storage.ReadFull(source, data, end); err != nil {
			return 0, 0, err
		}
		n, invalid := h.Decode(data)
		body, length := end+int64(n), int64(h.CompressedPageSize)
		if invalid != nil || length < 0 || length > size-body {
			break
		}
		if h.CRC.Set {
			sum := crc32.NewIEEE()
			if _, err := io.CopyBuffer(sum, io.NewSectionReader(source, body, length), buffer); err != nil {
				return 0, 0, err
			}
			if sum.Sum32() != uint32(h.CRC.Value) {
				break
			}
		}
		end = body + length
	}
	return pages, end, nil
}

// chunksOf yields every chunk of a file, row group by row group.
func chunksOf(f *parquet.File) func(func(parquet.Chunk) bool) {
	return func(yield func(parquet.Chunk) bool) {
		for group := range f.Meta.RowGroups {
			for leaf := range f.Schema.Leaves {
				if !yield(f.Chunk(group, leaf)) {
					return
				}
			}
		}
	}
}

// describeFile reads nothing, but for the headers of bloom filters whose length the footer lacks.
func describeFile(f *parquet.File) FileLayout {
	l := FileLayout{
		Path: f.Name, SizeBytes: f.Size, NumRows: f.NumRows, NumRowGroups: len(f.Meta.RowGroups),
		CreatedBy: f.Meta.CreatedBy, FooterBytes: f.FooterLength, Metadata: keyValues(f.Meta.KeyValueMetadata),
	}
	for c := range chunksOf(f) {
		bloom, _ := c.BloomExtent() // One that cannot be read counts as unused.
		l.DataBytes += max(c.Meta.MetaData.TotalCompressedSize, 0)
		l.IndexBytes += c.ColumnIndexExtent().Length + c.OffsetIndexExtent().Length + bloom.Length
	}
	l.UnusedBytes = max(f.Size-int64(len(parquet.Magic))-l.DataBytes-l.IndexBytes-l.FooterBytes-parquet.TrailerSize, 0)
	return l
}

func keyValues(stored []format.KeyValue) []KeyValue {
	entries := make([]KeyValue, len(stored))
	for i, kv := range stored {
		entries[i] = KeyValue{kv.Key, kv.Value.Value}
	}
	return entries
}
