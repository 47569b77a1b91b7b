package write

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
)

const (
	// DefaultRowGroupRows ends a row group that its bytes have not ended.
	DefaultRowGroupRows = 1 << 20
	// DefaultPageBytes is the size of a page before compression, in a table of few columns.
	DefaultPageBytes = 512 << 10
	// MaxPageBytes is the largest PageBytes.
	MaxPageBytes = 256 << 20

	// pageEntries bounds pages of small values, so that a page index can skip rows.
	pageEntries     = 64 << 10
	dictionaryBytes = 2 << 20
)

// Options are a Writer's settings. The zero value gives the defaults.
type Options struct {
	// Compression applies to every chunk. If it is nil, copied chunks keep their codec
	// and new ones take DefaultCompression, or else zstd.
	Compression        *Compression
	DefaultCompression *Compression
	// Columns holds the settings of single columns, by their place in Schema.Leaves.
	Columns map[int]ColumnOptions
	// RowGroupRows is the exact number of rows in each row group but the last.
	RowGroupRows int64
	// RowGroupBytes bounds the memory of the open row group, and is a fifth of work.Memory
	// by default. Reaching it ends the row group or, with RowGroupRows, moves its pages to disk.
	RowGroupBytes int64
	PageBytes     int
	PageVersion   int // 1 or 2
	// SortedBy is an order that the caller knows all the rows to be in.
	SortedBy []format.SortingColumn
	// KeepRowGroups gives each span a row group of its own, however small.
	KeepRowGroups bool
	CreatedBy     string
	// Metadata is called by Finish for the footer's keys and values.
	Metadata func(rows int64) ([]format.KeyValue, error)
	// Paths replaces each leaf's path_in_schema, for row groups that join another writer's file.
	Paths [][]string
}

// Compression is a codec and its level, where 0 is the codec's default.
type Compression struct {
	Codec codec.Codec
	Level int
}

// ColumnOptions are the settings of one column.
type ColumnOptions struct {
	Compression *Compression
	Encoding    Encoding
	Bloom       bool
}

// Encoding is how a column's values are stored.
type Encoding uint8

// The encodings.
const (
	Auto       Encoding = iota // a dictionary where it pays, else Plain
	Plain                      // values one after another
	Dictionary                 // a dictionary until it is full, then Plain
	Delta                      // DELTA_BINARY_PACKED for integers, DELTA_BYTE_ARRAY for bytes
	ByteStreamSplit
)

var encodingNames = [...]string{"auto", "plain", "dictionary", "delta", "byte-stream-split"}

func (e Encoding) String() string { return encodingNames[e] }

// ParseEncoding is the reverse of Encoding.String.
func ParseEncoding(name string) (Encoding, error) {
	i := slices.Index(encodingNames[:], strings.ReplaceAll(strings.ToLower(name), "_", "-"))
	if i < 0 {
		return 0, errs.Usagef("unknown encoding %q; use plain, dictionary, delta or byte-stream-split", name)
	}
	return Encoding(i), nil
}

// stored is how pages without a dictionary hold the values of a physical type.
func (e Encoding) stored(p column.Physical) (stored format.Encoding, suits bool) {
	switch {
	case e == Delta && p >= column.ByteArray:
		return format.DeltaByteArray, true
	case e == Delta:
		return format.DeltaBinaryPacked, p == column.Int32 || p == column.Int64
	case e == ByteStreamSplit:
		return format.ByteStreamSplit, p != column.Boolean && p != column.Int96 && p != column.ByteArray
	}
	return format.Plain, e != Dictionary || p != column.Boolean
}

// Check returns the error that New would give for these options, so that a caller can
// refuse them before it creates an output.
func (o *Options) Check(schema *column.Schema) error {
	switch {
	case len(schema.Leaves) == 0:
		return errs.Usagef("a Parquet file needs at least one column")
	case o.RowGroupRows < 0:
		return errs.Usagef("a row group needs at least one row, not %d", o.RowGroupRows)
	case o.PageBytes < 0 || o.PageBytes > MaxPageBytes:
		return errs.Usagef("the page size is at most 256 MiB and above zero, not %d bytes", o.PageBytes)
	case o.PageVersion < 0 || o.PageVersion > 2:
		return errs.Usagef("the page version is 1 or 2, not %d", o.PageVersion)
	}
	if i := slices.IndexFunc(schema.Fields, parquet.PointsIntoFile); i >= 0 {
		return errs.Unsupportedf("column %q may refer to bytes of its own Parquet file, which a new file "+
			"would not have; leave it out with --columns", schema.Fields[i].Name)
	}
	for i, leaf := range schema.Leaves {
		c := o.Columns[i]
		if _, suits := c.Encoding.stored(leaf.Type.Physical); !suits {
			return errs.Usagef("column %q is %s, which encoding %s cannot store; use %s",
				leaf.Path(), leaf.Type, c.Encoding, suitableEncodings(leaf.Type.Physical))
		}
		if c.Bloom && leaf.Type.Physical == column.Boolean {
			return errs.Usagef("column %q is bool, for which Parquet has no bloom filter; its statistics do that job", leaf.Path())
		}
	}
	return nil
}

func suitableEncodings(p column.Physical) string {
	var names []string
	for e := Plain; e <= ByteStreamSplit; e++ {
		if _, suits := e.stored(p); suits {
			names = append(names, e.String())
		}
	}
	return strings.Join(names, " or ")
}

// settings are the options of one column with every default filled in.
type settings struct {
	leaf *column.Field
	order
	Compression
	codecNamed        bool
	encoding          Encoding
	bloom, bloomNamed bool
	v2                bool
	// A page ends at pageBytes, and a dictionary stops growing at dictionaryBytes.
	pageBytes, dictionaryBytes int
}

// settle shares a row group's memory among the columns.
func (o *Options) settle(schema *column.Schema) []settings {
	share := int(min(o.RowGroupBytes/int64(len(schema.Leaves)), dictionaryBytes))
	all := make([]settings, len(schema.Leaves))
	for i, leaf := range schema.Leaves {
		c := o.Columns[i]
		named := cmp.Or(c.Compression, o.Compression)
		compression := *cmp.Or(named, o.DefaultCompression, &Compression{Codec: codec.Zstd})
		compression.Codec = compression.Codec.Writable()
		all[i] = settings{
			leaf: leaf, order: orderOf(leaf.Type), Compression: compression, codecNamed: named != nil,
			encoding: c.Encoding, bloom: c.Bloom, bloomNamed: c.Bloom, v2: o.PageVersion == 2,
		}
		all[i].share(share, o.PageBytes)
		if o.RowGroupRows > 0 && o.PageBytes == 0 {
			// The group cannot end early, so its open pages must leave room for the sealed ones.
			all[i].pageBytes = min(all[i].pageBytes, max(all[i].dictionaryBytes/3, 32<<10))
		}
	}
	return all
}

// share fits the column's open page, unless its size is given, and its dictionary to some memory.
func (s *settings) share(memory, pageBytes int) {
	s.dictionaryBytes = max(memory, 4<<10)
	s.pageBytes = cmp.Or(pageBytes, min(s.dictionaryBytes, DefaultPageBytes))
}

func (s *settings) canBloom() bool { return s.t.Physical != column.Boolean }
