package scan

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/textin"
)

// member is an input and what the survey learned of it.
type member struct {
	Input
	Summary
	schema  *column.Schema
	settled bool

	reopens bool          // it has a path that gives the same bytes again
	parquet *parquet.File // nil unless it is Parquet and was kept open
	text    textin.Input
	release func() // of the text of a pipe
	parked  *parkedFile
}

func (m *member) name() string { return m.Info.Path }

// guessed reports whether the member's types are inlay's guess, which others may overrule.
func (m *member) guessed() bool { return m.Format != nil && m.Format.Untyped }

// open finds the member's format, and reads its footer or its start.
func (t *Table) open(m *member) (err error) {
	if m.Source != nil {
		m.schema = m.Source.Schema()
		return nil
	}
	if m.Format, err = t.namedFormat(m); err != nil {
		return err
	}
	if m.Stream != nil {
		err = t.openStream(m)
	} else {
		err = t.openFile(m)
	}
	switch {
	case err != nil:
		return err
	case m.Format == formats.Parquet:
		return m.openParquet(t.ctx)
	case m.File != nil && (m.Format == nil || m.Format.OpenText != nil):
		m.text, err = textin.FromFile(m.File, t.options.Charset)
	}
	if err == nil && m.Format == nil {
		m.Format, err = t.formatOfText(m)
	}
	if err != nil {
		return err
	}
	return t.openSource(m, nil)
}

func (t *Table) namedFormat(m *member) (*formats.Format, error) {
	if t.options.From != "" {
		f, _, err := formats.Parse(t.options.From)
		return f, err
	}
	f, _ := formats.OfPath(m.name())
	return f, nil
}

func (t *Table) openFile(m *member) (err error) {
	given := m.File != nil
	if !given {
		if m.File, err = storage.OpenInfo(t.ctx, m.Info); err != nil {
			return err
		}
	}
	info := m.File.Info()
	m.Info.Size, m.reopens = info.Size, !given && !info.Stream && !m.Info.Stream
	if t.options.From == "" && m.Format == nil && strings.HasSuffix(m.Info.Tail, parquet.Magic) {
		m.Format = formats.Parquet // a remote file's tail has been fetched, and its start would cost a request
	}
	if t.options.From == "" && m.Format != formats.Parquet {
		start := make([]byte, min(info.Size, startBytes))
		if err := storage.ReadFull(t.account.meter(m.File), start, 0); err != nil {
			return err
		}
		m.Format = formats.OfContent(start, m.Format)
	}
	if m.Format == nil && m.reopens {
		return &errs.Data{Path: m.name(), Err: errors.New("not a Parquet file, and its name gives no other format; name one with --from")}
	}
	if m.Format != formats.Parquet && m.reopens {
		m.parked = &parkedFile{ctx: t.ctx, info: info, file: m.File}
		m.File = m.parked
	}
	m.File = t.account.meter(m.File)
	return nil
}

func (m *member) openParquet(ctx context.Context) (err error) {
	if m.parquet, err = openParquet(ctx, m.File); err != nil {
		return err
	}
	m.schema, m.settled = m.parquet.Schema, true
	m.summarise(m.parquet)
	return nil
}

// openSource opens, or opens anew, a format other than Parquet, with some types fixed.
func (t *Table) openSource(m *member, fixed []*column.Field) (err error) {
	defer m.parked.park()
	options := t.options.Text
	options.ImpliedDelimiter = m.Format.Delimiter
	if fixed = slices.Concat(t.options.Hints, fixed); len(fixed) > 0 {
		options.Types, options.Exact = slices.Concat(options.Types, fixed), true
	}
	if t.options.BadRows.Path != "" {
		options.BadRow = func(line int64, raw []byte, cause error) error { return t.log.add(m.name(), line, raw, cause) }
	}
	if m.closeSource(); m.Format.OpenText != nil {
		m.Source, err = m.Format.OpenText(t.ctx, m.text, options)
	} else {
		m.Source, err = m.Format.OpenFile(t.ctx, m.File, options)
	}
	if err == nil {
		m.schema, m.settled = m.Source.Schema(), !m.guessed() || options.Live
	}
	return err
}

// reopenParquet returns the member's file, and the function to call when it has been read.
func (m *member) reopenParquet(ctx context.Context, a *account) (_ *parquet.File, done func(), err error) {
	if m.parquet != nil {
		return m.parquet, func() {}, nil
	}
	file, err := storage.OpenInfo(ctx, m.Info)
	if err != nil {
		return nil, nil, err
	}
	f, err := openParquet(ctx, a.meter(file))
	if err == nil && !f.Schema.Equal(m.schema) {
		err = &storage.Error{Action: "read", Path: m.name(), Err: storage.ErrChanged}
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return f, func() { file.Close() }, nil
}

// mapping leads from the given columns of the member to a view. It is nil if they are the same.
func (m *member) mapping(from *column.Schema, to view) (*adapt.Mapping, error) {
	if from == to.schema {
		return nil, nil
	}
	options := to.Options
	if len(m.Keys) > 0 {
		options.Constants = map[*column.Field][]byte{}
		maps.Copy(options.Constants, to.Constants)
	}
	for i, key := range m.Keys {
		if m.schema.Field(key.Name) != nil {
			continue
		}
		for _, f := range to.schema.Fields {
			if origin := to.origin(f); len(origin) == 1 && origin[0] == key.Name {
				value, err := castValue(key, f, m.Values[i])
				if err != nil {
					return nil, adapt.Locate(err, m.name(), 0)
				}
				options.Constants[f] = value
			}
		}
	}
	mapping, err := adapt.NewMapping(from, to.schema, options)
	return mapping, adapt.Locate(err, m.name(), 0)
}

// origin is the path of names to a top-level field's source.
func (v view) origin(f *column.Field) []string {
	if origin, ok := v.Origins[f]; ok {
		return origin
	}
	return []string{f.Name}
}

// castValue gives a partition key's value the type that its column has in the table.
func castValue(from, to *column.Field, value []byte) ([]byte, error) {
	if value == nil || from.Type == to.Type {
		return value, nil
	}
	b := column.NewBatch(column.NewSchema([]*column.Field{column.Optional(to.Name, from.Type)}))
	b.AddValue(b.Schema.Leaves[0], 0, value)
	b.Rows = 1
	mapping, err := adapt.NewMapping(b.Schema, column.NewSchema([]*column.Field{to}), adapt.Options{})
	if err == nil {
		b, err = mapping.Batch(b)
	}
	if err != nil {
		return nil, err
	}
	return b.Columns[0].Value(0), nil
}

// closeSource leaves alone a Source that the caller gave.
func (m *member) closeSource() {
	if closer, is := m.Source.(io.Closer); is && m.Format != nil {
		closer.Close()
		m.Source = nil
	}
}

func (m *member) close() {
	m.closeSource()
	if m.release != nil {
		m.release()
	}
	if m.File != nil {
		m.File.Close()
	}
	m.release, m.File, m.parquet = nil, nil, nil
}
