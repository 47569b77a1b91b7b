package inlay_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/inlay/inlay"
)

type Trip struct {
	City  string    `parquet:"city"`
	Fare  float64   `parquet:"fare"`
	Tip   *float64  `parquet:"tip"`
	Start time.Time `parquet:"start" inlay:"timestamp(us,utc)"`
	Stops []string  `parquet:"stops"`
}

func ExampleNewWriter() {
	dir, remove := exampleDir()
	defer remove()

	write := func(ctx context.Context, path string, trips ...Trip) error {
		w, err := inlay.NewWriter[Trip](ctx, inlay.ToFile(path), inlay.WriterOptions{})
		if err != nil {
			return err
		}
		defer w.Abort()
		if err := w.Write(trips...); err != nil {
			return err
		}
		return w.Close()
	}
	path, start := filepath.Join(dir, "trips.parquet"), time.Date(2024, 1, 31, 10, 0, 0, 0, time.UTC)
	if err := write(context.Background(), path, Trip{City: "Oslo", Fare: 12.5, Start: start, Stops: []string{"Vika"}}); err != nil {
		log.Fatal(err)
	}
	show(inlay.Files(path))
	// Output:
	// city,fare,tip,start,stops
	// Oslo,12.5,,2024-01-31T10:00:00Z,"[""Vika""]"
}

func ExampleFromReaderAt() {
	var file bytes.Buffer
	options := inlay.ConvertOptions{Write: inlay.WriteOptions{Format: "parquet"}}
	must(inlay.Convert(context.Background(), csvRows("id\n1\n"), inlay.ToWriter(&file), options))
	show(inlay.FromReaderAt("ids", bytes.NewReader(file.Bytes()), int64(file.Len())))
	// Output:
	// id
	// 1
}

func ExampleNewAppender() {
	dir, remove := exampleDir()
	defer remove()

	ctx, path := context.Background(), filepath.Join(dir, "trips.parquet")
	trips, err := inlay.NewAppender[Trip](ctx, path, inlay.AppendOptions{Create: true, FlushEvery: time.Second})
	if err != nil {
		log.Fatal(err)
	}
	defer trips.Abort()
	if err := trips.Append(Trip{City: "Oslo"}, Trip{City: "Lima"}); err != nil { // from any goroutine
		log.Fatal(err)
	}
	if err := trips.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(trips.Stored(), "rows are on disk")
	// Output: 2 rows are on disk
}

func ExampleNewReader() {
	path, remove := exampleFile(fares)
	defer remove()

	ctx := context.Background()
	type Fare struct {
		City string
		Fare *float64
	}
	r, err := inlay.NewReader[Fare](ctx, inlay.Files(path), inlay.ReaderOptions{Read: inlay.ReadOptions{Where: "fare > 2"}})
	if err != nil {
		log.Fatal(err)
	}
	for row, err := range r.All() { // closes r when the loop ends
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.City, *row.Fare)
	}
	// Output:
	// Oslo 12.5
	// Lima 3
}

func ExampleReader_Read() {
	path, remove := exampleFile(fares)
	defer remove()

	type City struct{ City string }
	options := inlay.ReaderOptions{Read: inlay.ReadOptions{RowGroup: new(0)}}
	r, err := inlay.NewReader[City](context.Background(), inlay.Files(path), options)
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	rows := make([]City, 1024)
	n, err := r.Read(rows)
	fmt.Println(r.NumRowGroups(), rows[:n], err)
	// Output: 1 [{Oslo} {Lima} {Pune}] <nil>
}

func ExampleSchemaError() {
	type Fare struct{ City int }
	_, err := inlay.NewReader[Fare](context.Background(), csvRows(fares), inlay.ReaderOptions{})
	if mismatch := (*inlay.SchemaError)(nil); errors.As(err, &mismatch) {
		fmt.Println(mismatch.Differences[0])
	}
	// Output: field Fare.City is int, and column "city" is string
}

func ExampleBatches() {
	for batch, err := range inlay.Batches(context.Background(), csvRows(fares), inlay.ReaderOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		fare := batch.Vectors[1]
		fmt.Println(batch.Columns[1].Name, fare.Values.([]float64), fare.Nulls)
	}
	// Output: fare [12.5 3 0] [false false true]
}

func ExampleNewBatchWriter() {
	ctx, dst := context.Background(), inlay.ToWriter(os.Stdout)
	options := inlay.WriterOptions{Write: inlay.WriteOptions{Format: "jsonl"}}
	columns := []inlay.Column{{Name: "id", Type: "int64"}, {Name: "price", Type: "decimal(9,2)", Nullable: true}}
	w, err := inlay.NewBatchWriter(ctx, dst, columns, options)
	if err != nil {
		log.Fatal(err)
	}
	defer w.Abort()
	err = w.Write(inlay.Batch{Vectors: []inlay.Vector{
		{Values: []int64{1, 2}},
		{Values: []string{"9.9", ""}, Nulls: []bool{false, true}},
	}})
	if err := errors.Join(err, w.Close()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {"id":1,"price":9.90}
	// {"id":2,"price":null}
}

func ExampleNewBatchAppender() {
	path, remove := exampleFile("id\n1\n")
	defer remove()

	a, err := inlay.NewBatchAppender(context.Background(), path, []inlay.Column{{Name: "id", Type: "int64"}}, inlay.AppendOptions{})
	if err != nil {
		log.Fatal(err)
	}
	err = a.Append(inlay.Batch{Vectors: []inlay.Vector{{Values: []int64{2, 3}}}})
	if err := errors.Join(err, a.Close()); err != nil {
		log.Fatal(err)
	}
	show(inlay.Files(path))
	// Output:
	// id
	// 1
	// 2
	// 3
}
