package formats

import (
	"cmp"
	"context"
	"io"

	"github.com/inlay/inlay/internal/avro"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/csv"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/json"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/textout"
)

// The text formats.
var (
	CSV = &Format{
		Name: "csv", Extensions: []string{"csv", "txt"}, Untyped: true, Headed: true,
		OpenText: csv.Open, NewWriter: textWriter(textout.NewCSVWriter, ""),
	}
	tsv = &Format{
		Name: "tsv", Extensions: []string{"tsv", "tab"}, Untyped: true, Headed: true, Delimiter: "\t",
		OpenText: csv.Open, NewWriter: textWriter(textout.NewCSVWriter, "\t"),
	}
	JSON = &Format{
		Name: "json", Extensions: []string{"json"}, Untyped: true,
		OpenText: json.Open, NewWriter: textWriter(withUniqueKeys(textout.NewJSONWriter), ""),
	}
	jsonLines = &Format{
		Name: "jsonl", Extensions: []string{"jsonl", "ndjson"}, Untyped: true,
		OpenText: json.OpenLines, NewWriter: textWriter(withUniqueKeys(textout.NewJSONLinesWriter), ""),
	}
)

type newTextWriter func(context.Context, io.Writer, *column.Schema, textout.Options) (*textout.Writer, error)

func withUniqueKeys(create newTextWriter) newTextWriter {
	return func(ctx context.Context, out io.Writer, schema *column.Schema, o textout.Options) (*textout.Writer, error) {
		if f := column.Twin(schema.Fields); f != nil {
			return nil, errs.Usagef("several columns are named %q, and a reader of JSON would keep only one; %s", f.Path(), column.TwinAdvice)
		}
		return create(ctx, out, schema, o)
	}
}

func textWriter(create newTextWriter, delimiter string) func(context.Context, io.Writer, *column.Schema, WriterOptions) (column.Writer, error) {
	return func(ctx context.Context, out io.Writer, schema *column.Schema, o WriterOptions) (column.Writer, error) {
		options := textout.Options{Delimiter: cmp.Or(o.Delimiter, delimiter), NoHeader: o.NoHeader}
		options.Codec = map[string]codec.Codec{"gz": codec.Gzip, "zst": codec.Zstd}[o.Wrapper]
		if o.Compression != "" {
			named, level, err := codec.Parse(o.Compression)
			if err != nil {
				return nil, err
			}
			if options.Level = level; named != options.Codec {
				return nil, errs.Usagef("text is compressed as its name says: end it in .gz or .zst, or leave out --compression")
			}
		}
		w, err := create(ctx, out, schema, options)
		if err != nil {
			return nil, err
		}
		return w, nil
	}
}

var avroFormat = &Format{
	Name: "avro", Extensions: []string{"avro"}, Magics: []string{"Obj\x01"},
	OpenFile: func(ctx context.Context, f storage.File, _ textin.Options) (column.Source, error) {
		return avro.Open(ctx, f)
	},
	NewWriter: func(ctx context.Context, out io.Writer, schema *column.Schema, o WriterOptions) (column.Writer, error) {
		w, err := avro.NewWriter(ctx, out, schema, o.Compression)
		if err != nil {
			return nil, err
		}
		return w, nil
	},
}

func init() { Register(avroFormat) }
