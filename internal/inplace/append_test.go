package inplace

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/faultfs"
)

func TestAppendsOfRandomTablesChangeNoExistingByte(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 3))
		schema := columntest.RandomSchema(rng, 3)
		b := columntest.RandomBatch(rng, schema, rng.IntN(50))
		want := columntest.Rows(b)
		path := create(t, b)
		for range 4 {
			before := contents(t, path)
			b = columntest.RandomBatch(rng, schema, 1+rng.IntN(50))
			want = append(want, columntest.Rows(b)...)
			if must(t, appendBatch(t.Context(), path, b)); !bytes.HasPrefix(contents(t, path), before) {
				t.Fatalf("seed %d: old bytes changed", seed)
			}
		}
		columntest.Equal(t, columntest.Collect(t, open(t, path).Reader(t.Context())), want)
	}
}

func TestAThousandOneRowAppendsKeepTheFileHealthy(t *testing.T) {
	if testing.Short() {
		t.Skip("it syncs 3,000 times")
	}
	path := create(t, numbered(0, 1, 8))
	for row := 1; row <= 1000; row++ {
		must(t, appendBatch(t.Context(), path, numbered(row, 1, 8)))
		if f := open(t, path); len(f.Meta.RowGroups) > 10 || f.Size > 1<<20 {
			t.Fatalf("%d row groups and %d bytes after %d appends", len(f.Meta.RowGroups), f.Size, row)
		}
	}
	if rows := count(t, open(t, path)); rows != 1001 {
		t.Errorf("%d rows", rows)
	}
}

func TestAnAppendToATenGigabyteFileTouchesOnlyTheBatchAndTheFooter(t *testing.T) {
	const groups, groupBytes = 80, 128 << 20
	path := create(t, numbered(0, 1000, 8))
	// The chunks are holes, so reading one would also fail.
	meta := open(t, path).Meta
	model := meta.RowGroups[0]
	meta.RowGroups = nil
	for i := range int64(groups) {
		g := model
		g.Columns = append(g.Columns[:0:0], g.Columns...)
		m := &g.Columns[1].MetaData
		m.DictionaryPageOffset.Set, m.DataPageOffset, m.TotalCompressedSize = false, 1<<20+i*groupBytes, groupBytes
		meta.RowGroups = append(meta.RowGroups, g)
	}
	footer := parquet.AppendFooter(nil, meta)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt(footer, 1<<20+groups*groupBytes)
	must(t, errors.Join(err, file.Close()))

	disk := &faultfs.FS{}
	must(t, appendBatch(disk.Context(t.Context()), path, numbered(0, 1000, 8)))
	const batch, firstRead = 20_000, 64 << 10
	counts := disk.Counts()
	t.Logf("a footer of %d bytes: read %d, wrote %d", len(footer), counts.Read, counts.Written)
	if counts.Read > int64(len(footer))+firstRead || counts.Written > int64(len(footer))+batch {
		t.Error("that is more than the batch and the footer")
	}
}

// objectEditor is a local file that, like an object in a store, can only be replaced.
type objectEditor struct{ storage.Editor }

func (objectEditor) InPlace() bool { return false }

func TestAnObjectIsReplacedWithoutItsOldFooter(t *testing.T) {
	path := create(t, numbered(0, 100, 8))
	editor, err := storage.Edit(t.Context(), path)
	must(t, err)
	defer editor.Close()
	f, err := Open(objectEditor{editor})
	must(t, err)
	must(t, f.Append(t.Context(), Addition{Schema: counting, Rows: 10, Write: func(w *write.Writer) error { return w.Write(numbered(100, 10, 8)) }}))
	after := open(t, path)
	if count(t, after) != 110 || after.Meta.RowGroups[1].FileOffset.Value != f.FooterOffset || editor.Info().Size != f.Size {
		t.Errorf("the new row group is %+v", after.Meta.RowGroups[1])
	}
}

func TestAStageThatOutgrowsMemoryKeepsItsRows(t *testing.T) {
	stage := NewStage(t.Context(), "rows", counting, write.Options{})
	defer stage.Close()
	for first := 0; first < 200; first += 50 {
		must(t, stage.Add(numbered(first, 50, bufferBytes/120)))
	}
	if stage.held.Rows != 0 {
		t.Error("the rows are still in memory")
	}
	for range 2 {
		next := int64(0)
		must(t, column.Each(stage.Read(t.Context()), func(b *column.Batch) error {
			if first := column.IntOf(b.Columns[0].Value(0)); first != next {
				t.Fatalf("row %d holds %d", next, first)
			}
			next += int64(b.Rows)
			return nil
		}))
		if next != 200 {
			t.Errorf("%d rows", next)
		}
	}
}

func TestBatcherFlushesByRowsAndTimeAndStopsAtAFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var failure, heard error
		b := &Batcher{
			Rows: 10, Every: time.Second,
			NewStage: func(s *column.Schema) *Stage { return NewStage(t.Context(), "rows", s, write.Options{}) },
			Store:    func(*Stage) error { return failure },
			Failed:   func(err error) { heard = err },
		}
		defer b.Abort()
		for _, step := range []struct {
			rows   int
			wait   time.Duration
			stored int64
		}{{6, 0, 0}, {6, 0, 12}, {1, 600, 12}, {1, 600, 14}} {
			must(t, b.Add(numbered(0, step.rows, 1)))
			time.Sleep(step.wait * time.Millisecond)
			if got := b.Stored().Rows; got != step.stored {
				t.Fatalf("%d rows are stored, want %d", got, step.stored)
			}
		}
		failure = errors.New("full")
		must(t, b.Add(numbered(0, 1, 1)))
		time.Sleep(2 * time.Second)
		if err := b.Add(numbered(0, 20, 1)); err != failure || heard != failure || b.Stored().Rows != 14 {
			t.Errorf("after a failure: %v, %v, %v", err, heard, b.Stored())
		}
	})
}
