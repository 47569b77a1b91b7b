package inlay_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inlay/inlay"
)

// csvRows is a source that is read whole, unlike a stream.
func csvRows(text string) inlay.Source {
	return inlay.FromReaderAt("rows.csv", strings.NewReader(text), int64(len(text)))
}

// exampleFile returns the path of a new Parquet file, and the function that removes its directory.
func exampleFile(text string) (path string, remove func()) {
	dir, err := os.MkdirTemp("", "inlay")
	if err != nil {
		log.Fatal(err)
	}
	path = filepath.Join(dir, "t.parquet")
	if _, err := inlay.Convert(context.Background(), csvRows(text), inlay.ToFile(path), inlay.ConvertOptions{}); err != nil {
		log.Fatal(err)
	}
	return path, func() { os.RemoveAll(dir) }
}

func ExampleAppend() {
	path, remove := exampleFile("id,city\n1,Oslo\n")
	defer remove()

	result, err := inlay.Append(context.Background(), csvRows("city,id\nLima,2\nPune,3\n"), path, inlay.AppendOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.AppendedRows, "new rows of", result.NumRows)
	// Output: 2 new rows of 3
}

func ExampleAppend_stream() {
	path, remove := exampleFile("id\n1\n")
	defer remove()

	events := strings.NewReader("id\n2\n3\nfour\n5\n")
	_, err := inlay.Append(context.Background(), inlay.FromReader("events.csv", events), path, inlay.AppendOptions{})
	if partial := (*inlay.StreamError)(nil); errors.As(err, &partial) {
		fmt.Println(partial.AppendedRows, "rows are stored; go on from line", partial.NextLine)
	}
	// Output: 2 rows are stored; go on from line 4
}

func ExampleAlter() {
	path, remove := exampleFile("id,email\n1,ada@example.org\n")
	defer remove()

	_, err := inlay.Alter(context.Background(), inlay.Files(path), inlay.ToWriter(os.Stdout), inlay.AlterOptions{
		Drop:   []string{"email"},
		Rename: map[string]string{"id": "user"},
		Cast:   map[string]string{"id": "decimal(5,1)"},
		Add:    []inlay.NewColumn{{Name: "since", Type: "date", Value: new("2024-01-31")}},
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// user,since
	// 1.0,2024-01-31
}

func ExampleCompact() {
	path, remove := exampleFile("id\n1\n2\n3\n")
	defer remove()
	ctx := context.Background()
	if _, err := inlay.Append(ctx, csvRows("id\n4\n"), path, inlay.AppendOptions{}); err != nil {
		log.Fatal(err)
	}

	result, err := inlay.Compact(ctx, path, inlay.CompactOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.File.RowGroupsBefore, "row groups became", result.File.RowGroupsAfter)
	// Output: 2 row groups became 1
}

func ExampleRepair() {
	path, remove := exampleFile("id\n1\n")
	defer remove()
	data, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, append(data, data...), 0o644) // as cat would join it to itself
	}
	if err != nil {
		log.Fatal(err)
	}

	result, err := inlay.Repair(context.Background(), path, inlay.ToFile(path+".fixed.parquet"), inlay.RepairOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.NumRows, "rows from", len(result.Recovered), "parts,", len(result.Lost), "lost")
	// Output: 2 rows from 2 parts, 0 lost
}

// BenchmarkAppendOneRow is meant for -benchtime 1000x, as the file grows with every round.
func BenchmarkAppendOneRow(b *testing.B) {
	const row = "id,at,city,fare\n%d,2024-01-01T00:00:00,Oslo,1.5\n"
	path, remove := exampleFile(fmt.Sprintf(row, 0))
	defer remove()
	for id := 1; b.Loop(); id++ {
		if _, err := inlay.Append(b.Context(), csvRows(fmt.Sprintf(row, id)), path, inlay.AppendOptions{}); err != nil {
			b.Fatal(err)
		}
	}
	result, err := inlay.Compact(b.Context(), path, inlay.CompactOptions{DryRun: true})
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(result.File.RowGroupsBefore), "row-groups")
	b.ReportMetric(float64(result.File.SizeBytesBefore), "file-bytes")
}
