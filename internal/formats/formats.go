// Package formats is the table of file formats, and tells a file's format from its name.
package formats

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/textin"
)

// Format says how to read and write one format. Parquet, whose chunks are handled
// without being decoded, has none of the functions.
type Format struct {
	Name       string
	Extensions []string // without the dot; each is also a name for the format
	Magics     []string // what a file in a binary format starts with
	// Untyped formats have their types guessed, and honour textin.Options.Types.
	Untyped bool
	// Headed formats take the names of their columns from a row.
	Headed bool
	// Delimiter is the separator that the name implies.
	Delimiter string

	// A format has one of OpenText and OpenFile.
	OpenText  func(context.Context, textin.Input, textin.Options) (column.Source, error)
	OpenFile  func(context.Context, storage.File, textin.Options) (column.Source, error)
	NewWriter func(context.Context, io.Writer, *column.Schema, WriterOptions) (column.Writer, error)
}

// WriterOptions are those of every format; each takes what applies to it.
type WriterOptions struct {
	Delimiter string
	NoHeader  bool
	Sheet     string
	// Wrapper is "gz" or "zst" for compressed text.
	Wrapper string
	// Compression is NAME[:LEVEL], for a format that compresses its own blocks.
	Compression string
	// Table has the metadata, for a format that keeps it. It may be nil.
	Table tablemeta.Described
}

// Parquet is the format that inlay is about.
var Parquet = &Format{Name: "parquet", Extensions: []string{"parquet", "parq", "pq"}, Magics: []string{"PAR1", "PARE"}}

var known = []*Format{Parquet, CSV, tsv, JSON, jsonLines}

// Register adds a format. Call it from an init function.
func Register(f *Format) { known = append(known, f) }

// Names lists the formats.
func Names() []string {
	var names []string
	for _, f := range known {
		names = append(names, f.Name)
	}
	return names
}

// Parse reads the value of --from or --format, such as csv or jsonl.gz.
func Parse(name string) (f *Format, wrapper string, err error) {
	if f, wrapper = OfPath("." + name); f == nil {
		return nil, "", errs.Usagef("unknown format %q; use %s", name, strings.Join(Names(), ", "))
	}
	return f, wrapper, nil
}

// OfPath returns the format that a name's extension gives, or nil, and its WriterOptions.Wrapper.
func OfPath(name string) (f *Format, wrapper string) {
	_, extension, wrapper := SplitName(name)
	for _, f := range known {
		if slices.Contains(f.Extensions, extension) {
			return f, wrapper
		}
	}
	return nil, wrapper
}

// SplitName cuts data.CSV.gz into data, csv and gz. A URL loses its query.
func SplitName(name string) (stem, extension, wrapper string) {
	if strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://") {
		name, _, _ = strings.Cut(name, "?")
	}
	cut := func() string {
		extension := path.Ext(name)
		name = strings.TrimSuffix(name, extension)
		return strings.ToLower(strings.TrimPrefix(extension, "."))
	}
	switch extension = cut(); extension {
	case "gz", "gzip":
		wrapper, extension = "gz", cut()
	case "zst", "zstd":
		wrapper, extension = "zst", cut()
	}
	return name, extension, wrapper
}
