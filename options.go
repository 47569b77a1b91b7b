package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/work"
)

// Resources bound an operation and receive its reports. The zero value uses every core,
// a small default budget, and reports nothing.
type Resources struct {
	Threads int
	// Memory is the budget for buffers, sorts and spills, in bytes.
	Memory int64
	// Note receives each guess and side effect that the user should know of, once.
	Note func(string)
	// Progress receives growth in the bytes of input that are done and that there are to do.
	// It may be called from several goroutines.
	Progress func(done, total int64)
}

func (r Resources) context(ctx context.Context) context.Context { return work.With(ctx, work.Env(r)) }

// ReadOptions choose rows and columns, in the order of the fields here, and say how to read text.
type ReadOptions struct {
	// RowGroup reads one row group, counted from 0 through all the sources.
	RowGroup *int
	// Where is a condition in SQL's syntax.
	Where string
	// SortBy names columns, each as NAME or NAME:desc.
	SortBy []string
	Offset int64
	Limit  *int64
	// FromEnd counts Offset and Limit from the last row. The rows keep their order.
	FromEnd bool
	// Columns names the columns to keep, in order; a.b is a member of a struct.
	Columns []string

	// From is the format of the sources, where their names do not tell.
	From string
	// Types gives some columns a type, such as "decimal(18,2)". Text is parsed as that
	// type; typed sources are cast to it, and a value that would change is an error.
	Types map[string]string
	// SchemaFile fixes all columns. It is any typed file, or a SchemaResult as JSON.
	SchemaFile string
	Text       TextOptions

	// Explain receives, line by line, what was skipped and why, and the bytes read.
	Explain func(line string)
}

// TextOptions override what would be guessed about CSV, JSON and spreadsheets.
type TextOptions struct {
	Delimiter string
	NoHeader  bool
	// SkipRows is the number of lines above the header.
	SkipRows *int
	// Nulls are words that mean NULL in every column.
	Nulls []string
	// DateFormat is in strftime's notation, such as %d/%m/%Y.
	DateFormat   string
	DecimalComma *bool
	Charset      string
	Sheet        string
	// BadRows is a file for the rows that cannot be read, which are then not errors.
	BadRows string
}

// WriteOptions say how to write. The zero value takes the format from the output's name,
// and writes Parquet that every common engine reads.
type WriteOptions struct {
	// Format is a name such as parquet, csv or jsonl.gz.
	Format    string
	Overwrite bool

	// Compression is none, snappy, gzip, brotli, zstd or lz4, optionally with :LEVEL.
	// If it is empty, copied chunks keep their codec and new ones use zstd.
	Compression       string
	ColumnCompression map[string]string
	// Encoding gives columns one of plain, dictionary, delta and byte-stream-split.
	Encoding map[string]string
	// Bloom names the columns that get a bloom filter.
	Bloom        []string
	RowGroupRows int64
	PageSize     int64
	PageVersion  int
	// KeepRowGroups stops small row groups from being joined.
	KeepRowGroups bool
	// Meta is added to the footer's key-value metadata.
	Meta map[string]string

	// Delimiter and NoHeader apply to CSV, and Sheet to xlsx.
	Delimiter string
	NoHeader  bool
	Sheet     string
}

// DatasetOptions say how rows are laid out in a directory of Parquet files.
type DatasetOptions struct {
	// PartitionBy names the columns whose values become directories, outermost first.
	// A dataset that exists is partitioned as it is, and this must then agree or be empty.
	PartitionBy []string
	// TargetSize is the size at which a partition's next file is begun; 512 MiB by default.
	TargetSize int64
	// OverwritePartitions replaces the partitions that get rows, and keeps the others.
	OverwritePartitions bool
}

func (o DatasetOptions) isSet() bool {
	return len(o.PartitionBy) > 0 || o.TargetSize != 0 || o.OverwritePartitions
}
