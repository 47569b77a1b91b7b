package column

import (
	"context"
	"errors"
	"io"
)

// Reader yields a table's rows in order. It is bound to the context that it was made with.
// Where batches end never depends on the number of threads.
type Reader interface {
	// Next returns a batch of at least one row, or io.EOF.
	Next() (*Batch, error)
	// Close stops the reader and waits for its goroutines. It may be called twice.
	Close()
}

// Writer takes a table's rows in order. It is bound to the context that it was made with,
// and neither commits nor closes what it writes to.
type Writer interface {
	// Write takes over the batch, and releases it even on failure.
	Write(*Batch) error
	// Finish writes all that is pending and the format's trailer.
	Finish() error
	// Abort stops the writer without a trailer and waits for its goroutines.
	// It does nothing after Finish, so it suits defer.
	Abort()
}

// ErrRetyped is returned by a Reader when a late value disagrees with the types that its
// Source guessed. The batches before it were right for the guess. Call Settle and read again.
var ErrRetyped = errors.New("a late value changed the column types")

// Source is an opened input in a format other than Parquet.
type Source interface {
	// Schema may be a guess from the start of the input, until Settle returns or a read ends.
	// A guessed column that has no values has NullType, so that it can unite with any other.
	Schema() *Schema
	// Settle makes Schema that of the whole input. It reads nothing if that is known already.
	Settle(ctx context.Context) error
	// Read starts at the first row, and may be called again. Its batches have the given
	// top-level fields of Schema, in that order; nil means all of them.
	Read(ctx context.Context, fields []int) (Reader, error)
}

// Each calls do with every batch of r, which do then owns, and closes r.
func Each(r Reader, do func(*Batch) error) error {
	defer r.Close()
	for {
		b, err := r.Next()
		if err == io.EOF { // A wrapped EOF is a truncated input, not the end.
			return nil
		}
		if err == nil {
			err = do(b)
		}
		if err != nil {
			return err
		}
	}
}

// Select returns the schema of some top-level fields, as Source.Read numbers them.
func (s *Schema) Select(fields []int) *Schema {
	if fields == nil {
		return s
	}
	chosen := make([]*Field, len(fields))
	for i, f := range fields {
		chosen[i] = s.Fields[f]
	}
	return NewSchema(chosen)
}

// ReaderOf returns a Reader that hands out the given batches.
func ReaderOf(batches ...*Batch) Reader { return &sliceReader{batches} }

type sliceReader struct{ rest []*Batch }

func (r *sliceReader) Next() (*Batch, error) {
	for len(r.rest) > 0 {
		b := r.rest[0]
		if r.rest = r.rest[1:]; b.Rows > 0 {
			return b, nil
		}
	}
	return nil, io.EOF
}

func (r *sliceReader) Close() {}

// Resumer is a Source that need not start again after ErrRetyped.
type Resumer interface {
	// Resume follows Settle. It reads every field, under the settled schema, from the first row
	// that the read which returned ErrRetyped did not deliver. Reads in between do not move that row.
	Resume(ctx context.Context) (Reader, error)
}
