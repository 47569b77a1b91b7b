// Package audit shows how Parquet files are stored, verifies them, and advises on their layout.
package audit

import (
	"errors"

	"github.com/inlay/inlay/internal/errs"
)

// Layout describes some files as one table. With several, the figures are sums,
// and CreatedBy and Metadata are those of the first.
type Layout struct {
	FileLayout
	NumColumns int            `json:"num_columns"` // leaves
	Files      []FileLayout   `json:"files"`
	Columns    []ColumnLayout `json:"columns"`
	RowGroups  []RowGroup     `json:"row_groups"`
	Problems   []Problem      `json:"problems"` // what could not be shown
}

// FileLayout says what a file's bytes are spent on.
type FileLayout struct {
	Path         string             `json:"path"`
	SizeBytes    int64              `json:"size_bytes"`
	NumRows      int64              `json:"num_rows"`
	NumRowGroups int                `json:"num_row_groups"`
	CreatedBy    string             `json:"created_by"`
	DataBytes    int64              `json:"data_bytes"`
	IndexBytes   int64              `json:"index_bytes"` // page indexes and bloom filters
	FooterBytes  int64              `json:"footer_bytes"`
	UnusedBytes  int64              `json:"unused_bytes"` // such as footers that appends left behind
	Metadata     []KeyValue         `json:"metadata"`
	Partition    map[string]*string `json:"partition,omitempty"`
}

// KeyValue is an entry of a footer's metadata.
type KeyValue struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Statistics are the trusted ones, with bounds as text. What is not known is nil.
type Statistics struct {
	NullCount *int64  `json:"null_count"`
	Min       *string `json:"min"`
	Max       *string `json:"max"`
}

// ColumnLayout sums the chunks of a leaf column.
type ColumnLayout struct {
	Name              string   `json:"name"`
	Type              string   `json:"type"`
	PhysicalType      string   `json:"physical_type"`
	Codecs            []string `json:"codecs"`
	Encodings         []string `json:"encodings"`
	CompressedBytes   int64    `json:"compressed_bytes"`
	UncompressedBytes int64    `json:"uncompressed_bytes"`
	Statistics
}

// RowGroup describes a row group.
type RowGroup struct {
	Index             int      `json:"index"` // through all the files
	Path              string   `json:"path"`
	NumRows           int64    `json:"num_rows"`
	CompressedBytes   int64    `json:"compressed_bytes"`
	UncompressedBytes int64    `json:"uncompressed_bytes"`
	SortedBy          []string `json:"sorted_by,omitempty"` // NAME or NAME:desc
	Skipped           bool     `json:"skipped,omitempty"`   // the condition needs none of it
	Columns           []Chunk  `json:"columns"`
}

// Chunk describes a column chunk.
type Chunk struct {
	Name              string   `json:"name"`
	Codec             string   `json:"codec"`
	Encodings         []string `json:"encodings"`
	Offset            int64    `json:"offset"`
	CompressedBytes   int64    `json:"compressed_bytes"`
	UncompressedBytes int64    `json:"uncompressed_bytes"`
	NumValues         int64    `json:"num_values"`
	Statistics
	DistinctCount  *int64     `json:"distinct_count,omitempty"`
	NaNCount       *int64     `json:"nan_count,omitempty"`
	BoundingBox    []float64  `json:"bounding_box,omitempty"` // xmin, xmax, ymin, ymax
	HasDictionary  bool       `json:"has_dictionary"`
	HasColumnIndex bool       `json:"has_column_index"`
	HasOffsetIndex bool       `json:"has_offset_index"`
	HasBloomFilter bool       `json:"has_bloom_filter"`
	Metadata       []KeyValue `json:"metadata,omitempty"`
	Pages          []Page     `json:"pages,omitempty"`
}

// Page describes a page. Its statistics are from its header or from the column index.
type Page struct {
	Type              string `json:"type"` // dictionary, data, data_v2 or other
	Encoding          string `json:"encoding"`
	Offset            int64  `json:"offset"`
	CompressedBytes   int64  `json:"compressed_bytes"`
	UncompressedBytes int64  `json:"uncompressed_bytes"`
	NumValues         int64  `json:"num_values"`
	FirstRow          *int64 `json:"first_row"` // in the row group
	HasCRC            bool   `json:"has_crc"`
	Statistics
}

// Problem is damage, or something untrue in a file's metadata.
type Problem struct {
	Path     string `json:"path"`
	RowGroup *int   `json:"row_group,omitempty"` // in that file
	Column   string `json:"column,omitempty"`
	Message  string `json:"message"`
}

func (p Problem) String() string {
	return (&errs.Data{Path: p.Path, RowGroup: p.RowGroup, Column: p.Column, Err: errors.New(p.Message)}).Error()
}

// Advice is a way in which sound files could serve better.
type Advice struct {
	Kind    string `json:"kind"`
	Path    string `json:"path"`
	Message string `json:"message"`
	Command string `json:"command"`
}

// Report is the outcome of a check.
type Report struct {
	OK       bool      `json:"ok"`
	NumFiles int       `json:"num_files"`
	NumRows  int64     `json:"num_rows"`
	NumPages int64     `json:"num_pages"`
	NumCRCs  int64     `json:"num_crcs"` // pages that had one
	Problems []Problem `json:"problems"`
	Advice   []Advice  `json:"advice"`
}
