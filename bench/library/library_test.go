package library

import (
	"bytes"
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/parquet-go/parquet-go"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/arrowio"
)

const benchRows, callRows = 1_000_000, 1024

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func source(data []byte) inlay.Source {
	return inlay.FromReaderAt("t.parquet", bytes.NewReader(data), int64(len(data)))
}

func inlayWrite[T any](out io.Writer, rows []T) (err error) {
	w := must(inlay.NewWriter[T](ctx, inlay.ToWriter(out), inlay.WriterOptions{}))
	for some := range slices.Chunk(rows, callRows) {
		err = errors.Join(err, w.Write(some...))
	}
	return errors.Join(err, w.Close())
}

func parquetGoWrite[T any](out io.Writer, rows []T) error {
	w := parquet.NewGenericWriter[T](out, parquet.Compression(&parquet.Zstd))
	for some := range slices.Chunk(rows, callRows) {
		must(w.Write(some))
	}
	return w.Close()
}

// drain counts the rows of a Read method, and shows each slice of them to see.
func drain[T any](read func([]T) (int, error), see func([]T)) (total int) {
	rows := make([]T, callRows)
	for {
		n, err := read(rows)
		see(rows[:n])
		if total += n; err == io.EOF {
			return total
		}
		must(0, err)
	}
}

func inlayRead[T any](data []byte, see func([]T)) int {
	r := must(inlay.NewReader[T](ctx, source(data), inlay.ReaderOptions{}))
	defer r.Close()
	return drain(r.Read, see)
}

func parquetGoRead[T any](data []byte, see func([]T)) int {
	r := parquet.NewGenericReader[T](bytes.NewReader(data))
	defer r.Close()
	return drain(r.Read, see)
}

func inlayRecords(data []byte) array.RecordReader {
	return must(arrowio.Read(ctx, source(data), inlay.ReadOptions{}, inlay.Resources{}))
}

func arrowGoRecords(data []byte) array.RecordReader {
	properties := pqarrow.ArrowReadProperties{Parallel: true, BatchSize: 64 << 10}
	r := must(pqarrow.NewFileReader(must(file.NewParquetReader(bytes.NewReader(data))), properties, memory.DefaultAllocator))
	return must(r.GetRecordReader(ctx, nil, nil))
}

func eachRecord(r array.RecordReader, see func(arrow.RecordBatch)) (rows int) {
	defer r.Release()
	for r.Next() {
		rows += int(r.RecordBatch().NumRows())
		see(r.RecordBatch())
	}
	return rows
}

func inlayWriteRecords(out io.Writer, records []arrow.RecordBatch) error {
	r := must(array.NewRecordReader(records[0].Schema(), records))
	defer r.Release()
	options := inlay.ConvertOptions{Write: inlay.WriteOptions{Format: "parquet"}}
	_, err := inlay.Convert(ctx, must(arrowio.FromRecords(ctx, "records", r)), inlay.ToWriter(out), options)
	return err
}

func arrowGoWriteRecords(out io.Writer, records []arrow.RecordBatch) (err error) {
	properties := arrowparquet.NewWriterProperties(arrowparquet.WithCompression(compress.Codecs.Zstd))
	w := must(pqarrow.NewFileWriter(records[0].Schema(), out, properties, pqarrow.DefaultWriterProps()))
	for _, record := range records {
		err = errors.Join(err, w.WriteBuffered(record))
	}
	return errors.Join(err, w.Close())
}

func fileOf[T any](rows []T) []byte {
	var out bytes.Buffer
	must(0, inlayWrite(&out, rows))
	return out.Bytes()
}

func recordsOf(data []byte) (records []arrow.RecordBatch) {
	eachRecord(arrowGoRecords(data), func(r arrow.RecordBatch) { r.Retain(); records = append(records, r) })
	return records
}

func benchmark[T any](b *testing.B, rows []T) {
	data, total := fileOf(rows), len(rows)
	write := func(name string, do func(io.Writer) error) {
		b.Run(name, func(b *testing.B) {
			var out bytes.Buffer
			for b.Loop() {
				out.Reset()
				must(0, do(&out))
			}
			b.ReportMetric(float64(out.Len())/1e6, "MB")
		})
	}
	read := func(name string, do func() int) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if n := do(); n != total {
					b.Fatalf("read %d of %d rows", n, total)
				}
			}
		})
	}
	write("write-structs/inlay", func(out io.Writer) error { return inlayWrite(out, rows) })
	write("write-structs/parquet-go", func(out io.Writer) error { return parquetGoWrite(out, rows) })
	rows = nil // Kept alive, they would slow every collection in what follows.
	read("read-structs/inlay", func() int { return inlayRead(data, func([]T) {}) })
	read("read-structs/parquet-go", func() int { return parquetGoRead(data, func([]T) {}) })
	records := recordsOf(data)
	write("write-records/inlay", func(out io.Writer) error { return inlayWriteRecords(out, records) })
	write("write-records/arrow-go", func(out io.Writer) error { return arrowGoWriteRecords(out, records) })
	read("read-records/inlay", func() int { return eachRecord(inlayRecords(data), func(arrow.RecordBatch) {}) })
	read("read-records/arrow-go", func() int { return eachRecord(arrowGoRecords(data), func(arrow.RecordBatch) {}) })
}

func BenchmarkFlat(b *testing.B)   { benchmark(b, trips(benchRows)) }
func BenchmarkNested(b *testing.B) { benchmark(b, events(benchRows)) }

// agree checks that every way timed above gives the same rows.
func agree[T any](t *testing.T, rows []T) {
	data := fileOf(rows)
	var ours []arrow.RecordBatch
	eachRecord(inlayRecords(data), func(r arrow.RecordBatch) { r.Retain(); ours = append(ours, r) })
	for name, write := range map[string]func(io.Writer) error{
		"structs by parquet-go":       func(out io.Writer) error { return parquetGoWrite(out, rows) },
		"arrow-go's records by inlay": func(out io.Writer) error { return inlayWriteRecords(out, recordsOf(data)) },
		"inlay's records by arrow-go": func(out io.Writer) error { return arrowGoWriteRecords(out, ours) },
	} {
		var out bytes.Buffer
		var got []T
		must(0, write(&out))
		if inlayRead(out.Bytes(), func(some []T) { got = append(got, some...) }); !reflect.DeepEqual(got, rows) {
			t.Errorf("%s differ", name)
		}
	}
	rest := rows
	parquetGoRead(data, func(some []T) {
		for i, row := range some {
			if !reflect.DeepEqual(row, rest[i]) {
				t.Fatalf("parquet-go reads %+v where inlay wrote %+v", row, rest[i])
			}
		}
		rest = rest[len(some):]
	})
}

func TestTheLibrariesAgree(t *testing.T) {
	agree(t, trips(3000))
	agree(t, events(3000))
}
