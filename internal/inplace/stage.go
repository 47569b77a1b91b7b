package inplace

import (
	"context"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
)

// Stage holds rows until they are appended, which may take several attempts: a few in memory,
// and many as a temporary Parquet file whose chunks are then copied.
type Stage struct {
	ctx     context.Context
	name    string
	options write.Options
	rows    int64
	held    *column.Batch

	spill   *buffer
	writer  *write.Writer
	spilled *parquet.File
}

// NewStage returns an empty stage. The name is for errors, and the options are for the temporary file.
func NewStage(ctx context.Context, name string, schema *column.Schema, options write.Options) *Stage {
	options.Metadata = nil
	return &Stage{ctx: ctx, name: name, options: options, held: column.NewBatch(schema)}
}

// Add takes over a batch. It must not follow Pour or Read.
func (s *Stage) Add(b *column.Batch) (err error) {
	s.rows += int64(b.Rows)
	if s.writer != nil {
		return s.writer.Write(b)
	}
	s.held.Append(b)
	if b.Release(); s.held.Size() < bufferBytes {
		return nil
	}
	s.spill = newBuffer(s.ctx, s.name)
	if s.writer, err = write.New(s.ctx, storage.ToWriter(s.spill), s.Schema(), s.options); err != nil {
		return err
	}
	held := s.held
	s.held = column.NewBatch(held.Schema)
	return s.writer.Write(held)
}

// Rows counts the rows.
func (s *Stage) Rows() int64 { return s.rows }

// Schema is that of the rows.
func (s *Stage) Schema() *column.Schema { return s.held.Schema }

// Pour gives the rows to a writer of the given schema. It may be called again.
func (s *Stage) Pour(w *write.Writer, schema *column.Schema) error {
	m, err := adapt.NewMapping(s.Schema(), schema, adapt.Options{})
	if err != nil {
		return adapt.Locate(err, s.name, 0)
	}
	if s.writer == nil {
		return column.Each(m.Reader(s.Read(s.ctx), s.name), w.Write)
	}
	if err := s.finish(); err != nil {
		return err
	}
	return copyGroups(w, s.spilled, len(s.spilled.Meta.RowGroups), m)
}

// Read returns the rows. It may be called again.
func (s *Stage) Read(ctx context.Context) column.Reader {
	if s.writer == nil {
		return column.ReaderOf(s.held.Slice(0, s.held.Rows))
	}
	if err := s.finish(); err != nil {
		return failedReader{err}
	}
	return s.spilled.Reader(ctx)
}

type failedReader struct{ err error }

func (r failedReader) Next() (*column.Batch, error) { return nil, r.err }
func (failedReader) Close()                         {}

func (s *Stage) finish() (err error) {
	if s.spilled == nil {
		if err = s.writer.Finish(); err == nil {
			s.spilled, err = parquet.Open(s.spill)
		}
	}
	return err
}

// Close discards the rows.
func (s *Stage) Close() {
	if s.writer != nil {
		s.writer.Abort()
		s.spill.Close()
	}
}
