package arrowio_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/arrowio"
)

func ExampleRead() {
	src := inlay.FromReader("fares.csv", strings.NewReader("city,fare\nOslo,12.5\nLima,3\nPune,\n"))
	records, err := arrowio.Read(context.Background(), src, inlay.ReadOptions{Where: "city <> 'Lima'"}, inlay.Resources{})
	if err != nil {
		log.Fatal(err)
	}
	defer records.Release()
	for records.Next() {
		fmt.Println(records.RecordBatch().Columns())
	}
	if err := records.Err(); err != nil {
		log.Fatal(err)
	}
	// Output: [["Oslo" "Pune"] [12.5 (null)]]
}

func ExampleFromRecords() {
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}}, nil)
	records := array.NewJSONReader(strings.NewReader(`{"id": 1} {"id": 2}`), schema)
	defer records.Release()

	ctx := context.Background()
	src, err := arrowio.FromRecords(ctx, "ids", records)
	if err == nil {
		_, err = inlay.Convert(ctx, src, inlay.ToWriter(os.Stdout), inlay.ConvertOptions{})
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// id
	// 1
	// 2
}
