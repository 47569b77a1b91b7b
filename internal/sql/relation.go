package sql

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/sql/duck"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// relation is local Parquet files that DuckDB can read as one table.
type relation struct {
	files []storedFile
	// keys are the partition keys that are not columns of the files.
	keys []*column.Field
	// uniform says that all the files have one schema, so that DuckDB need not compare them.
	uniform bool
	copied  bool
	// instants names the columns whose nanoseconds are in UTC, though the files do not say so.
	instants []string
}

type storedFile struct {
	dataset.File
	schema    *column.Schema
	dataEnd   int64
	checksums bool
	oldLZ4    bool
	split     []string // paths of leaves
}

var errNeedsCopy = errors.New("DuckDB cannot read the file where it is")

// inPlace returns nil unless DuckDB can read some sources where they are. Whatever is wrong
// with them is then reported by the attempt to copy them.
func inPlace(ctx context.Context, paths []string) *relation {
	if slices.ContainsFunc(paths, storage.IsURL) {
		return nil
	}
	listing, err := dataset.Find(ctx, paths, dataset.FindOptions{})
	if err != nil {
		return nil
	}
	defer listing.Close()
	files := make([]storedFile, len(listing.Files))
	err = work.Each(ctx, len(files), func(_, i int) error {
		files[i].File = listing.Files[i]
		return withFooter(ctx, files[i].Path, func(f *parquet.File) (err error) {
			if f.Meta.NumRows != f.NumRows || f.ShortChunkSizes() || slices.ContainsFunc(f.Meta.Schema, oldInstant) ||
				hasBareMap(f.Meta.Schema) || f.Misleads() { // A copy mends these.
				return errNeedsCopy
			}
			files[i].survey(f)
			// DuckDB gives a meaning of its own to a leading ~ or scheme.
			files[i].Path, err = filepath.Abs(files[i].Path)
			if strings.ContainsAny(files[i].Path, "*?[") { // It would take the name for a glob.
				return errNeedsCopy
			}
			return err
		})
	})
	if err != nil {
		return nil
	}
	return unite(files)
}

// oldInstant reports a timestamp with only the old annotation, which means UTC but which DuckDB reads as local.
func oldInstant(e format.SchemaElement) bool {
	return e.LogicalType == format.LogicalType{} &&
		(e.ConvertedType == format.Some(format.ConvertedTimestampMillis) || e.ConvertedType == format.Some(format.ConvertedTimestampMicros))
}

// hasBareMap reports a map without values, which DuckDB refuses.
func hasBareMap(schema []format.SchemaElement) bool {
	for i := 1; i < len(schema); i++ {
		outer := &schema[i-1]
		isMap := outer.LogicalType.Kind == format.LogicalMap || outer.ConvertedType == format.Some(format.ConvertedMap)
		if isMap && schema[i].NumChildren.Value == 1 {
			return true
		}
	}
	return false
}

func withFooter(ctx context.Context, path string, use func(*parquet.File) error) error {
	file, err := storage.Open(ctx, path)
	if err != nil {
		return err
	}
	defer file.Close()
	f, err := parquet.Open(file)
	if err != nil {
		return err
	}
	return use(f)
}

// survey notes what DuckDB lacks: Hadoop's LZ4, and BYTE_STREAM_SPLIT for other types than float and double.
func (s *storedFile) survey(f *parquet.File) {
	s.schema, s.dataEnd, s.checksums = f.Schema, f.FooterOffset, f.MayHaveChecksums()
	for i, leaf := range f.Schema.Leaves {
		split := false
		for rowGroup := range f.Meta.RowGroups {
			chunk := &f.Chunk(rowGroup, i).Meta.MetaData
			s.oldLZ4 = s.oldLZ4 || codec.Codec(chunk.Codec) == codec.LZ4
			split = split || slices.Contains(chunk.Encodings, format.ByteStreamSplit)
		}
		if split && leaf.Type != column.FloatType && leaf.Type != column.DoubleType {
			s.split = append(s.split, leaf.Path())
		}
	}
}

// unite returns nil unless DuckDB would give the files the columns and types that inlay does.
func unite(files []storedFile) *relation {
	r := &relation{files: files, uniform: true}
	columns, keys := map[string]*column.Field{}, map[string]*column.Field{}
	for i, file := range files {
		if i == 0 || !file.schema.Equal(files[0].schema) {
			r.uniform = i == 0
			for _, f := range file.schema.Fields {
				if known := remember(columns, f); i > 0 && !unitesExactly(known, f) {
					return nil
				}
			}
		}
		for _, key := range file.Keys {
			if file.schema.Field(key.Name) != nil {
				continue
			}
			known := remember(keys, key)
			if known.Name != key.Name || known.Type != key.Type || keyType(key.Type) == "" {
				return nil
			}
			if !slices.Contains(r.keys, known) {
				r.keys = append(r.keys, known)
			}
		}
	}
	for name := range keys {
		if columns[name] != nil || columns[fileNumber] != nil || name == fileNumber {
			return nil
		}
	}
	return r
}

// remember returns the first field that has f's name, which SQL compares without regard to case.
func remember(fields map[string]*column.Field, f *column.Field) *column.Field {
	name := strings.ToLower(f.Name)
	if fields[name] == nil {
		fields[name] = f
	}
	return fields[name]
}

func unitesExactly(a, b *column.Field) bool {
	signed := func(f *column.Field) bool { return f.Kind == column.Leaf && f.Type.IsInteger() && !f.Type.Unsigned }
	return a.Name == b.Name && (a.TypeName() == b.TypeName() || signed(a) && signed(b))
}

func keyType(t column.Type) string {
	return map[column.Type]string{
		column.BoolType: "BOOLEAN", column.Int32Type: "INTEGER", column.Int64Type: "BIGINT", column.DoubleType: "DOUBLE",
		column.DateType: "DATE", column.StringType: "VARCHAR",
	}[t]
}

func (r *relation) paths() []string {
	paths := make([]string, len(r.files))
	for i, f := range r.files {
		paths[i] = f.Path
	}
	return paths
}

// fileNumber is DuckDB's hidden column that counts a row's file from 0.
const fileNumber = "file_index"

// view selects all of the relation. Partition values come from inlay, file by file, because
// DuckDB has its own ideas of their spelling and types. can_have_nan keeps it from pruning NaN away.
func (r *relation) view(name string) duck.View {
	var keys string
	for _, key := range r.keys {
		values := make([]string, len(r.files))
		for i, f := range r.files {
			values[i] = "NULL"
			at := slices.IndexFunc(f.Keys, func(k *column.Field) bool { return k.Name == key.Name })
			if at >= 0 && f.Values[at] != nil {
				values[i] = duck.Literal(render.String(key.Type, f.Values[at]))
			}
		}
		keys += fmt.Sprintf(", ([%s]::%s[])[%s::BIGINT + 1] AS %s",
			strings.Join(values, ", "), keyType(key.Type), fileNumber, duck.Identifier(key.Name))
	}
	return duck.View{Name: name, Columns: r.columns(), Rest: keys + fmt.Sprintf(
		" FROM read_parquet(%s, can_have_nan = true, hive_partitioning = false, union_by_name = %t)", duck.List(r.paths()), !r.uniform)}
}

// columns returns the names of the stored columns, unless DuckDB may have others.
func (r *relation) columns() (names []string) {
	if !r.uniform {
		return nil
	}
	seen := map[string]*column.Field{}
	for _, f := range r.files[0].schema.Fields {
		if f.Name == "" || remember(seen, f) != f {
			return nil
		}
		names = append(names, f.Name)
	}
	return names
}
