package inlay

import (
	"context"
	"maps"
	"slices"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/tablemeta"
)

// target says how the rows of a table are written, to one output or to several.
// It holds for the schema that the table had when it was made.
type target struct {
	table   *scan.Table
	format  *formats.Format
	parquet write.Options
	other   formats.WriterOptions
	outcome tablemeta.Outcome
}

// outputFormat is the format that the options name, or else the one of the path.
func (o WriteOptions) outputFormat(path string) (f *formats.Format, wrapper string, err error) {
	f, wrapper = formats.OfPath(path)
	switch {
	case o.Format != "":
		var named string
		if f, named, err = formats.Parse(o.Format); err != nil {
			return nil, "", err
		}
		if named != "" {
			wrapper = named
		}
	case path == "-":
		f = formats.CSV
	case f == nil:
		return nil, "", errs.Usagef("the name %s gives no format; end it in .parquet, .csv or the like, or use --format", storage.Redact(path))
	}
	if wrapper != "" && f.OpenText == nil {
		return nil, "", errs.Usagef("only text can be written as .%s; %s has --compression instead", wrapper, f.Name)
	}
	if flag := o.parquetOnlyFlag(); flag != "" && f != formats.Parquet {
		return nil, "", errs.Usagef("%s is for Parquet, and the output is %s", flag, f.Name)
	}
	return f, wrapper, nil
}

// newTarget prepares to write a table in the format that the options or the path give.
func newTarget(ctx context.Context, table *scan.Table, path string, o WriteOptions) (t *target, err error) {
	t = &target{table: table}
	t.other = formats.WriterOptions{Delimiter: o.Delimiter, NoHeader: o.NoHeader, Sheet: o.Sheet, Compression: o.Compression, Table: table}
	if t.format, t.other.Wrapper, err = o.outputFormat(path); err != nil {
		return nil, err
	}
	if t.format != formats.Parquet {
		return t, table.Metadata.Check(tablemeta.Outcome{Schema: table.Schema(), Origins: table.Origins()})
	}
	if t.parquet, err = o.parquetOptions(table.Schema()); err != nil {
		return nil, err
	}
	t.parquet.SortedBy, t.parquet.DefaultCompression = table.SortedBy(), firstCodec(table)
	selection, err := table.Selection(ctx)
	t.outcome = tablemeta.Outcome{
		Schema: table.Schema(), Origins: table.Origins(), Extra: maps.Clone(o.Meta),
		Offset: selection.Offset, Cut: selection.Cut, Shuffled: selection.Shuffled,
	}
	if err != nil {
		return nil, err
	}
	return t, table.Metadata.Check(t.outcome)
}

// keeps tells a walk which stored rows should reach a sink undecoded. It is nil if none can.
func (t *target) keeps() func(parquet.Span) bool {
	if t.format != formats.Parquet {
		return nil
	}
	return scan.KeepFirstOfRun(func(span parquet.Span) bool { return !t.parquet.Joins(span) })
}

// fill writes to out the rows that pour gives, and commits it or aborts it.
func (t *target) fill(ctx context.Context, out storage.Output, pour func(*sink) error) (*sink, error) {
	defer out.Abort()
	s, err := t.open(ctx, out, t.outcome)
	if err != nil {
		return nil, err
	}
	defer s.Abort()
	if err := pour(s); err != nil {
		return nil, err
	}
	if err := s.Finish(); err != nil {
		return nil, err
	}
	return s, out.Commit()
}

// openPart starts an output for some of the rows, which follow the given number of others.
func (t *target) openPart(ctx context.Context, out storage.Output, before int64) (*sink, error) {
	outcome := t.outcome
	outcome.Cut, outcome.Offset = true, outcome.Offset+before
	return t.open(ctx, out, outcome)
}

func (t *target) open(ctx context.Context, out storage.Output, outcome tablemeta.Outcome) (s *sink, err error) {
	s = &sink{out: out, counted: countingWriter{Writer: out}}
	if t.format != formats.Parquet {
		s.Writer, err = t.format.NewWriter(ctx, &s.counted, t.table.Schema(), t.other)
		return s, err
	}
	options := t.parquet
	options.Metadata = func(rows int64) ([]format.KeyValue, error) {
		outcome.Rows, outcome.SameDictionary = rows, s.parquet.SameDictionary
		return t.table.Metadata.Result(ctx, outcome), nil
	}
	s.parquet, err = write.New(ctx, out, t.table.Schema(), options)
	s.Writer = s.parquet
	return s, err
}

// lendTextOptions lets the flags for reading text shape the output where no source is text,
// so that "convert a.parquet a.csv --delimiter ';'" does what it seems to say.
func (o *WriteOptions) lendTextOptions(table *scan.Table, text TextOptions) {
	if slices.ContainsFunc(table.Files(), func(f scan.File) bool { return f.Format != nil && f.Format.Untyped }) {
		return
	}
	if o.Delimiter == "" {
		o.Delimiter = text.Delimiter
	}
	if o.Sheet == "" {
		o.Sheet = text.Sheet
	}
	o.NoHeader = o.NoHeader || text.NoHeader
}
