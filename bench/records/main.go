// Command records times the library on a file of any schema, for width.py. It prints seconds and rows.
//
//	records SRC        reads the file as Arrow records
//	records SRC DST    holds its records in memory, and times writing them as Parquet
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/arrowio"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, paths []string) error {
	if len(paths) != 1 && len(paths) != 2 {
		return errors.New("usage: records SRC [DST]")
	}
	start, writes := time.Now(), len(paths) == 2
	r, err := arrowio.Read(ctx, inlay.Files(paths[0]), inlay.ReadOptions{}, inlay.Resources{})
	if err != nil {
		return err
	}
	defer r.Release()
	var records []arrow.RecordBatch
	var rows int64
	for r.Next() {
		record := r.RecordBatch()
		if rows += record.NumRows(); writes {
			record.Retain()
			records = append(records, record)
		}
	}
	if err = r.Err(); err == nil && writes {
		start = time.Now()
		err = write(ctx, r.Schema(), records, paths[1])
	}
	fmt.Println(time.Since(start).Seconds(), rows)
	return err
}

func write(ctx context.Context, schema *arrow.Schema, records []arrow.RecordBatch, path string) error {
	r, err := array.NewRecordReader(schema, records)
	if err != nil {
		return err
	}
	defer r.Release()
	source, err := arrowio.FromRecords(ctx, "records", r)
	if err == nil {
		_, err = inlay.Convert(ctx, source, inlay.ToFile(path), inlay.ConvertOptions{})
	}
	return err
}
