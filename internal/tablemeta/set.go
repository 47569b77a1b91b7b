// Package tablemeta keeps a Parquet file's key-value metadata true when its rows or columns change.
// pandas, Arrow, Spark and GeoParquet describe the table there, and their readers trust it over the data.
package tablemeta

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unique"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/work"
)

// OwnPrefix starts the keys in which inlay records facts about one file. They are never inherited.
const OwnPrefix = "inlay."

// maxKeys bounds memory when every source brings keys of its own.
const maxKeys = 10_000

// Set gathers the metadata of the sources of a table, in memory that does not grow with their number.
// The zero value is ready. Once all are added, Result is safe for concurrent use.
type Set struct {
	sources int
	schema  *column.Schema // of the first source
	varied  bool           // a later source has another schema

	keys     []*key
	byName   map[string]*key
	overflow bool

	pandas pandasSet
	arrow  arrowSet
	spark  sparkSet
	geo    geoSet
}

// Described is a source or a table with key-value metadata of its own.
type Described interface{ KeyValues() []format.KeyValue }

// Of returns the metadata of what may be Described.
func Of(table any) []format.KeyValue {
	if d, is := table.(Described); is {
		return d.KeyValues()
	}
	return nil
}

// key is an entry whose meaning is unknown.
type key struct {
	format.KeyValue
	source  string
	dissent string // a source with another value
	ignored bool   // it came with appended rows only
}

// source is one table's schema and metadata.
type source struct {
	name   string
	schema *column.Schema
	keys   map[string]string
	guest  bool
}

// Outcome says what an operation made of its sources.
type Outcome struct {
	Schema *column.Schema
	Rows   int64
	// Origins gives the sources of renamed, lifted and new fields of Schema, as in adapt.Options.
	Origins map[*column.Field][]string
	// Offset counts the rows that are left out before the first one.
	Offset int64
	// Cut means that some rows are left out, and Shuffled that rows were filtered or reordered.
	Cut, Shuffled bool
	// SameDictionary reports whether a leaf's chunks kept their dictionaries. Nil means that none did.
	SameDictionary func(leaf int) bool
	// Extra entries are added last, and replace any of the same key.
	Extra map[string]string
}

// Add takes in the next source. One in a format without metadata counts too.
func (s *Set) Add(name string, schema *column.Schema, metadata []format.KeyValue) {
	s.add(source{name: name, schema: schema}, metadata)
}

// AddAppended is Add for rows that join the sources before them as one table: its row labels
// go on, and its own keys stand.
func (s *Set) AddAppended(name string, schema *column.Schema, metadata []format.KeyValue) {
	s.add(source{name: name, schema: schema, guest: true}, metadata)
}

func (s *Set) add(src source, metadata []format.KeyValue) {
	if s.sources++; s.sources == 1 {
		s.schema, s.byName = src.schema, map[string]*key{}
	}
	s.varied = s.varied || !s.schema.Equal(src.schema)
	src.keys = map[string]string{}
	for _, kv := range metadata {
		switch {
		case strings.HasPrefix(kv.Key, OwnPrefix), kv.Key == "fastparquet.cats":
		case kv.Key == pandasKey, kv.Key == ArrowKey, kv.Key == geoKey, isSparkKey(kv.Key):
			// A footer's strings share its memory, which must not be kept. Most files repeat the same value.
			src.keys[kv.Key] = unique.Make(kv.Value.Value).Value()
		default:
			s.addKey(src, kv)
		}
	}
	s.pandas.add(src)
	s.arrow.add(src)
	s.spark.add(src)
	s.geo.add(src)
}

func (s *Set) addKey(src source, kv format.KeyValue) {
	switch known := s.byName[kv.Key]; {
	case known == nil && len(s.keys) == maxKeys:
		s.overflow = true
	case known == nil:
		kv.Key, kv.Value.Value = strings.Clone(kv.Key), strings.Clone(kv.Value.Value)
		s.byName[kv.Key] = &key{KeyValue: kv, source: src.name, ignored: src.guest}
		s.keys = append(s.keys, s.byName[kv.Key])
	case known.Value != kv.Value && !src.guest && known.dissent == "":
		known.dissent = src.name
	}
}

// schemaKeys hold a copy of the schema in a form that is not rewritten here.
var schemaKeys = [...]string{
	"parquet.avro.schema", "avro.schema", "iceberg.schema", "huggingface",
	"parquet.proto.descriptor", "thrift.descriptor", "pig.schema",
}

// Result returns the metadata that is true of the outcome, and notes what it had to drop.
func (s *Set) Result(ctx context.Context, o Outcome) []format.KeyValue {
	r := &result{Outcome: o, ctx: ctx, sources: s.sources}
	for _, k := range s.keys {
		switch {
		case k.ignored:
			r.dropf(k.Key, "only the appended %s has it", k.source)
		case k.dissent != "":
			r.dropf(k.Key, "%s and %s have different values", k.source, k.dissent)
		case slices.Contains(schemaKeys[:], k.Key) && (s.varied || !s.schema.Equal(o.Schema)):
			r.dropf(k.Key, "it describes the columns as they were")
		default:
			r.entries = append(r.entries, k.KeyValue)
		}
	}
	if s.overflow {
		work.Notef(ctx, "dropped the metadata keys past the first %d", maxKeys)
	}
	s.pandas.write(r)
	s.spark.write(r)
	s.geo.write(r)
	for _, name := range slices.Sorted(maps.Keys(o.Extra)) {
		r.set(name, o.Extra[name])
	}
	if _, replaced := o.Extra[ArrowKey]; !replaced {
		s.arrow.write(r)
	}
	return r.entries
}

// Check returns an *errs.Schema if the sources store a column of the outcome alike but mean different
// things by it, so that joining them would corrupt it. Result then leaves that column without a meaning.
func (s *Set) Check(o Outcome) error {
	if s.sources < 2 {
		return nil
	}
	r := &result{Outcome: o, ctx: context.Background(), sources: s.sources}
	s.geo.write(r)
	s.arrow.root.describeChildren(r, &column.Field{Kind: column.Struct, Children: o.Schema.Fields})
	return r.err
}

// result is the metadata being put together for one output.
type result struct {
	Outcome
	ctx     context.Context
	sources int
	entries []format.KeyValue
	err     error
}

func (r *result) conflict(a, b string, f *column.Field, what string) {
	work.Notef(r.ctx, "%q holds %s in %s and %s, so the output does not say what it means", f.Path(), what, a, b)
	r.err = &errs.Schema{A: a, B: b, Differences: []string{f.Path() + ": " + what},
		Advice: "inlay does not convert between them; write both alike, or leave the column out with --columns"}
}

func (r *result) set(name, value string) {
	r.entries = slices.DeleteFunc(r.entries, func(kv format.KeyValue) bool { return kv.Key == name })
	r.entries = append(r.entries, format.KeyValue{Key: name, Value: format.Some(value)})
}

func (r *result) dropf(name, reason string, args ...any) {
	if _, replaced := r.Extra[name]; !replaced {
		work.Notef(r.ctx, "dropped the metadata key %q: "+reason, append([]any{name}, args...)...)
	}
}

// origin returns the name of the top-level source column that an output column is, if it is one.
func (r *result) origin(f *column.Field) (name string, ok bool) {
	if path, explicit := r.Origins[f]; explicit {
		return strings.Join(path, ""), len(path) == 1
	}
	return f.Name, true
}

// became returns the output column that a top-level source column became, or nil.
func (r *result) became(name string) *column.Field {
	for _, f := range r.Schema.Fields {
		if origin, ok := r.origin(f); ok && origin == name {
			return f
		}
	}
	return nil
}

// keptDictionary reports whether a leaf has the very dictionaries of its only source.
func (r *result) keptDictionary(leaf *column.Field) bool {
	return r.sources == 1 && !r.Cut && !r.Shuffled && r.SameDictionary != nil && r.SameDictionary(leaf.First)
}

// sameType compares two fields without their names or whether they are required.
func sameType(a, b *column.Field) bool {
	return a.Kind == b.Kind && a.Type.String() == b.Type.String() &&
		slices.EqualFunc(a.Children, b.Children, func(x, y *column.Field) bool {
			return (a.Kind != column.Struct || x.Name == y.Name) && sameType(x, y)
		})
}
