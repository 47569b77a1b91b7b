package inlay

import (
	"context"
	"reflect"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/structs"
	"github.com/inlay/inlay/internal/work"
)

// shredder turns the rows of a program into batches.
type shredder[T any] struct {
	name   string // in errors
	schema *column.Schema
	pool   *column.Pool
	add    func(*column.Batch, []T) error
	step   int   // the most Ts to add at once
	done   int64 // rows
	unseen int   // Ts since the size of the batch was looked at
}

func newStructShredder[T any](ctx context.Context) (*shredder[T], error) {
	t := reflect.TypeFor[T]()
	schema, err := structs.SchemaOf(t)
	if err != nil {
		return nil, err
	}
	rows, err := structs.ForWriting[T](schema)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(schema.Leaves, func(f *column.Field) bool { return f.Type.Unit == column.Nanos }); i >= 0 {
		work.Notef(ctx, `column %q keeps nanoseconds, which Spark cannot open; the tag inlay:"timestamp(us,utc)" drops them`, schema.Leaves[i].Path())
	}
	return &shredder[T]{name: "the rows of " + t.String(), schema: schema, pool: column.NewPool(schema), add: rows.Shred, step: 256}, nil
}

// shred adds rows to a batch, which is of no use after an error.
func (s *shredder[T]) shred(b *column.Batch, rows []T) error {
	before := b.Rows
	if err := s.add(b, rows); err != nil {
		return adapt.Locate(err, s.name, s.done)
	}
	s.done += int64(b.Rows - before)
	return nil
}

// isFull reports whether a batch, to which n Ts were just added, should be handed on.
func (s *shredder[T]) isFull(b *column.Batch, n int) bool {
	if s.unseen += n; s.unseen < min(s.step, 16) {
		return false
	}
	s.unseen = 0
	return b.Size() >= column.BatchBytes
}

func newBatchShredder(columns []Column) (*shredder[Batch], error) {
	schema, err := schemaOf(columns)
	if err != nil {
		return nil, err
	}
	if twin := column.Twin(schema.Fields); twin != nil {
		return nil, errs.Usagef("two columns are named %q", twin.Path())
	}
	vectors := structs.NewVectors(schema)
	add := func(b *column.Batch, batches []Batch) error {
		for _, batch := range batches {
			if err := vectors.Shred(b, batch.Vectors); err != nil {
				return err
			}
		}
		return nil
	}
	return &shredder[Batch]{name: "the batches", schema: schema, pool: column.NewPool(schema), add: add, step: 1}, nil
}
