package salvage

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
)

// fileOf returns an uncompressed file of rows that each hold the value.
func fileOf(t *testing.T, rows int, value []byte) []byte {
	schema := column.NewSchema([]*column.Field{{Name: "v", Type: column.BinaryType}})
	b := column.NewBatch(schema)
	for ; b.Rows < rows; b.Rows++ {
		b.AddValue(schema.Leaves[0], 0, value)
	}
	var data bytes.Buffer
	w, err := write.New(t.Context(), storage.ToWriter(&data), schema, write.Options{Compression: &write.Compression{Codec: codec.Codec(0)}})
	if err == nil {
		err = w.Write(b)
	}
	if err != nil || w.Finish() != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// withStrandedFooter gives a file a second footer, which has each row group twice.
func withStrandedFooter(t *testing.T, data []byte) []byte {
	f, err := parquet.Open(storage.FromBytes("f", data))
	if err != nil {
		t.Fatal(err)
	}
	f.Meta.RowGroups = slices.Repeat(f.Meta.RowGroups, 2)
	return parquet.AppendFooter(append(slices.Clone(data), 0, 0, 0), f.Meta)
}

func TestFind(t *testing.T) {
	one, two, none := fileOf(t, 1, []byte("a")), fileOf(t, 2, []byte("PAR1PAR1")), fileOf(t, 0, nil)
	grown, holder := withStrandedFooter(t, two), fileOf(t, 3, one)
	for name, c := range map[string]struct {
		pieces [][]byte
		rows   string
	}{
		"whole":                     {[][]byte{two}, "[2]"},
		"joined":                    {[][]byte{one, two, one}, "[1 2 1]"},
		"joined to itself":          {[][]byte{two, two}, "[2 2]"},
		"joined to an empty file":   {[][]byte{none, one, none, two}, "[0 1 0 2]"},
		"appended":                  {[][]byte{grown}, "[4]"},
		"appended, then joined":     {[][]byte{grown, grown, one}, "[4 4 1]"},
		"torn append":               {[][]byte{grown[:len(grown)-3]}, "[2]"},
		"torn second file":          {[][]byte{one, two[:len(two)-20]}, "[1]"},
		"torn first file":           {[][]byte{two[:len(two)-20], one}, "[1]"},
		"text after the end":        {[][]byte{one, []byte("1,2\n")}, "[1]"},
		"text between":              {[][]byte{one, []byte("1,2\n"), two}, "[1 2]"},
		"a file as a value":         {[][]byte{holder, one}, "[3 1]"},
		"a file as a value, torn":   {[][]byte{two, holder[:len(holder)-20]}, "[2]"},
		"torn in its only footer":   {[][]byte{one[:len(one)-9]}, "[]"},
		"too short to be any thing": {[][]byte{[]byte("PAR")}, "[]"},
	} {
		parts, err := Find(t.Context(), storage.FromBytes("f", slices.Concat(c.pieces...)))
		var rows []int64
		for _, part := range parts {
			rows = append(rows, part.NumRows)
		}
		if err != nil || fmt.Sprint(rows) != c.rows {
			t.Errorf("%s: got %v, %v", name, rows, err)
		}
	}
}
