package scan

import (
	"context"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/work"
)

// Parquet files stay open after the survey up to these totals. The others are opened again
// for each read, so memory and descriptors do not grow with the number of files.
const (
	keptDescriptors = 32
	keptChunks      = 10_000
)

// remoteWidth is how many footers are fetched at once from a remote store.
const remoteWidth = 32

// Summary is what is known of an input without reading its rows.
type Summary struct {
	Format *formats.Format // nil for an Input.Source
	// The rest is for Parquet only.
	Rows      int64
	RowGroups int
	CreatedBy string
	// Codec is that of the first chunk, or nil.
	Codec *codec.Codec
}

func (s *Summary) summarise(f *parquet.File) {
	s.RowGroups = len(f.Meta.RowGroups)
	s.CreatedBy = f.Meta.CreatedBy
	if s.Rows = f.NumRows; s.RowGroups > 0 && len(f.Schema.Leaves) > 0 {
		s.Codec = new(codec.Codec(f.Columns(0)[0].MetaData.Codec))
	}
}

// File is an input and its summary.
type File struct {
	Input
	Summary
}

// Files describes the inputs, in order.
func (t *Table) Files() []File {
	files := make([]File, len(t.members))
	for i, m := range t.members {
		files[i] = File{m.Input, m.Summary}
	}
	return files
}

// Stored reports whether every input is Parquet.
func (t *Table) Stored() bool {
	return !slices.ContainsFunc(t.members, func(m *member) bool { return m.Format != formats.Parquet })
}

// survey opens the inputs side by side, and takes them in in order.
func (t *Table) survey(inputs []Input) error {
	for _, input := range inputs {
		t.members = append(t.members, &member{Input: input})
	}
	opened := eachMember(t.ctx, t.members, func(m *member) (*member, error) { return m, t.openUntilCancelled(m) })
	defer opened.Close()
	var (
		schemas             []*column.Schema
		descriptors, chunks int
	)
	for range t.members {
		m, err := opened.Next()
		if err != nil {
			return err
		}
		if m.parquet == nil {
			t.addMetadata(m, tablemeta.Of(m.Source))
			continue
		}
		t.addMetadata(m, m.parquet.Meta.KeyValueMetadata)
		if i := slices.IndexFunc(schemas, m.schema.Equal); i >= 0 {
			m.schema = schemas[i]
		} else {
			schemas = append(schemas[max(len(schemas)-15, 0):], m.schema)
		}
		if !storage.IsURL(m.name()) {
			descriptors++
		}
		chunks += (m.RowGroups + 1) * (len(m.schema.Leaves) + 10)
		if m.reopens && m != t.members[0] && (descriptors > keptDescriptors || chunks > keptChunks) {
			m.parquet.Release()
			m.close()
		}
	}
	return nil
}

func (t *Table) addMetadata(m *member, metadata []format.KeyValue) {
	t.Metadata.Add(m.name(), m.schema, metadata)
	if t.options.OnInput != nil {
		t.options.OnInput(m.name(), m.schema, metadata)
	}
}

// KeyValues is the metadata that holds for any of the table's rows, for a format that stores it before them.
func (t *Table) KeyValues() []format.KeyValue {
	return t.Metadata.Result(t.ctx, tablemeta.Outcome{Schema: t.Schema(), Origins: t.Origins(), Cut: true, Shuffled: true})
}

// eachMember runs do on the members, a few ahead of the consumer of its results.
func eachMember[T any](ctx context.Context, members []*member, do func(*member) (T, error)) *work.Stream[T] {
	ahead := 4 * work.Threads(ctx)
	if len(members) > 0 && storage.IsURL(members[0].name()) {
		ctx, ahead = work.Waiting(ctx, remoteWidth), remoteWidth
	}
	return work.NewStream(ctx, min(ahead, 64, len(members)), func(context.Context) (work.Job[T], error) {
		if len(members) == 0 {
			return nil, io.EOF
		}
		m := members[0]
		members = members[1:]
		return func(int) (T, error) { return do(m) }, nil
	})
}

func (t *Table) settleMembers(ctx context.Context) error {
	for _, m := range t.members {
		if m.settled {
			continue
		}
		err := m.Source.Settle(ctx)
		m.parked.park()
		if err != nil {
			return err
		}
		m.schema, m.settled = m.Source.Schema(), true
	}
	return nil
}

func (t *Table) checkRowGroup() error {
	if t.options.RowGroup == nil {
		return nil
	}
	groups := 0
	for _, m := range t.members {
		if m.Format != formats.Parquet {
			return errs.Usagef("%s has no row groups; --row-group is for Parquet", m.name())
		}
		groups += m.RowGroups
	}
	if n := *t.options.RowGroup; n < 0 || n >= groups {
		return errs.Usagef("no row group %d; there are %d, counted from 0", n, groups)
	}
	return nil
}
