package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/formats"
)

// readFlags adds the flags that choose rows and columns, and sourceFlags.
func (a *app) readFlags(cmd *cobra.Command, o *inlay.ReadOptions) {
	flags := cmd.Flags()
	flags.StringSliceVarP(&o.Columns, "columns", "c", nil, "keep the columns `a,b`, in that order")
	flags.VarP(whereFlag(&o.Where), "where", "w", "keep the rows where `EXPR` is true")
	flags.StringSliceVar(&o.SortBy, "sort-by", nil, "sort by the columns `a,b:desc`")
	flags.Var(countFlag(0, func(n int64) { o.Limit = &n }), "limit", "stop after `N` rows")
	flags.Var(countFlag(0, func(n int64) { o.Offset = n }), "offset", "skip the first `N` rows")
	flags.Var(countFlag(0, func(n int64) { o.RowGroup = new(int(n)) }), "row-group", "read only row group `N`, counted from 0")
	flags.BoolFunc("explain", "say what was skipped, why, and the bytes read", func(text string) error {
		on, err := strconv.ParseBool(text)
		if on {
			o.Explain = a.report
		}
		return err
	})
	completeColumns(cmd, "columns", "sort-by")
	sourceFlags(cmd, o)
}

// sourceFlags adds the flags that say how to read a source.
func sourceFlags(cmd *cobra.Command, o *inlay.ReadOptions) {
	flags, text := cmd.Flags(), &o.Text
	flags.StringVar(&o.From, "from", "", "read the sources as `FORMAT`, whatever their names")
	flags.Var(pairsFlag(&o.Types, "COL=TYPE"), "type", "give a column a type, as `COL=TYPE`")
	flags.StringVar(&o.SchemaFile, "schema", "", "take all types from `FILE`: Parquet, or the output of 'schema --json'")
	flags.Var(delimiterFlag(&text.Delimiter), "delimiter", "CSV fields are separated by `CHAR`")
	flags.BoolVar(&text.NoHeader, "no-header", false, "the first row is data")
	flags.Var(countFlag(0, func(n int64) { text.SkipRows = new(int(n)) }), "skip-rows", "skip `N` lines above the header")
	flags.StringArrayVar(&text.Nulls, "null", nil, "read `WORD` as NULL in every column")
	flags.StringVar(&text.DateFormat, "date-format", "", "dates are written as `FORMAT`, such as %d/%m/%Y")
	flags.BoolFunc("decimal-comma", "numbers are written like 1.234,5; with =false, like 1,234.5", func(value string) error {
		on, err := strconv.ParseBool(value)
		text.DecimalComma = &on
		return err
	})
	flags.StringVar(&text.Charset, "charset", "", "text is encoded as `NAME`, such as windows-1252 (default UTF-8)")
	flags.StringVar(&text.Sheet, "sheet", "", "the worksheet's `NAME`")
	flags.StringVar(&text.BadRows, "bad-rows", "", "set rows that cannot be read aside in `FILE`")
	completeWith(cmd, "from", formats.Names()...)
	completeColumns(cmd, "type")
}

// writeFlags adds the flags of a new output in any format, with csvFlags and storageFlags.
func writeFlags(cmd *cobra.Command, o *inlay.WriteOptions) {
	flags := cmd.Flags()
	flags.StringVar(&o.Format, "format", "", "write `FORMAT`, whatever the output's name")
	flags.BoolVar(&o.Overwrite, "overwrite", false, "replace an output that exists")
	flags.BoolVar(&o.KeepRowGroups, "keep-row-groups", false, "do not join small row groups")
	completeWith(cmd, "format", formats.Names()...)
	csvFlags(cmd, o)
	storageFlags(cmd, o)
}

// csvFlags adds the flags that shape CSV output.
func csvFlags(cmd *cobra.Command, o *inlay.WriteOptions) {
	flags := cmd.Flags()
	flags.Var(delimiterFlag(&o.Delimiter), "out-delimiter", "separate the fields of CSV output by `CHAR`")
	flags.BoolVar(&o.NoHeader, "no-out-header", false, "write CSV without a header")
}

// storageFlags adds the flags that say how Parquet is stored.
func storageFlags(cmd *cobra.Command, o *inlay.WriteOptions) {
	flags := cmd.Flags()
	flags.Var(eachItem('=', func(text string) error {
		if first, rest, found := strings.Cut(text, ","); found && isCodec(first) {
			o.Compression, text = first, strings.TrimSpace(rest)
		}
		if !strings.Contains(text, "=") {
			o.Compression = text
			return nil
		}
		return pairFlag(&o.ColumnCompression, "COL=CODEC")(text)
	}), "compression", "`[COL=]CODEC`: none, snappy, gzip, brotli, zstd or lz4, with an optional :LEVEL")
	flags.Var(pairsFlag(&o.Encoding, "COL=ENCODING"), "encoding", "`COL=ENCODING`: plain, dictionary, delta or byte-stream-split")
	flags.StringSliceVar(&o.Bloom, "bloom", nil, "give the column `COL` a bloom filter")
	flags.Var(countFlag(1, func(n int64) { o.RowGroupRows = n }), "row-group-rows", "put `N` rows in each row group")
	flags.Var(sizeFlag(&o.PageSize), "page-size", "cut pages at `SIZE` before compression")
	flags.Var(countFlag(1, func(n int64) { o.PageVersion = int(n) }), "page-version", "write data pages of version `N`, 1 or 2 (default 1)")
	flags.Var(pairFlag(&o.Meta, "KEY=VALUE"), "meta", "add `KEY=VALUE` to the footer")
	completeWith(cmd, "compression", codecs...)
	completeColumns(cmd, "bloom", "encoding")
}

// datasetFlags adds the flags that lay rows out in a directory.
func datasetFlags(cmd *cobra.Command, o *inlay.DatasetOptions) {
	flags := cmd.Flags()
	flags.StringSliceVar(&o.PartitionBy, "partition-by", nil, "write a dataset with a directory for each value of the columns `a,b`")
	flags.Var(sizeFlag(&o.TargetSize), "target-size", "begin a partition's next file at `SIZE` (default 512MiB)")
	flags.BoolVar(&o.OverwritePartitions, "overwrite-partitions", false, "replace the partitions that get rows, and keep the others")
	completeColumns(cmd, "partition-by")
}

var codecs = []string{"none", "snappy", "gzip", "brotli", "zstd", "lz4"}

func isCodec(text string) bool {
	name, _, _ := strings.Cut(text, ":")
	return slices.Contains(codecs, name)
}
