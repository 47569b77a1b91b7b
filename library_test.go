package inlay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/storage/faultfs"
	"github.com/inlay/inlay/internal/testenv"
)

type (
	visitor struct {
		Name string `parquet:"name"`
		Age  *int32 `parquet:"age"`
	}
	visit struct {
		ID    int64            `parquet:"id"`
		At    time.Time        `parquet:"at" inlay:"timestamp(us,utc)"`
		Who   *visitor         `parquet:"who"`
		Pages []string         `parquet:"pages"`
		Stats map[string]int64 `parquet:"stats"`
	}
)

func visits(n int) []visit {
	rows := make([]visit, n)
	for i := range rows {
		rows[i] = visit{ID: int64(i), At: time.Unix(int64(i), 0).UTC(), Pages: []string{"a", fmt.Sprint(i)}[:i%3]}
		if i%2 == 1 {
			rows[i].Who = &visitor{Name: "ada", Age: new(int32(i))}
			rows[i].Stats = map[string]int64{"k": 1}
		}
	}
	return rows
}

func writeAll[T any](ctx context.Context, dst Dest, opts WriterOptions, rows []T) error {
	w, err := NewWriter[T](ctx, dst, opts)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := w.Write(rows...); err != nil {
		return err
	}
	return w.Close()
}

func readAll[T any](t *testing.T, src Source, read ReadOptions) (rows []T) {
	t.Helper()
	r, err := NewReader[T](t.Context(), src, ReaderOptions{Read: read})
	if err != nil {
		t.Fatal(err)
	}
	for row, err := range r.All() {
		if err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestStructsComeBackFromEveryKindOfOutput(t *testing.T) {
	rows, dir := visits(40_000), t.TempDir()
	for _, name := range []string{"t.parquet", "t.avro", "set/"} {
		path := dir + "/" + name
		succeed(t, writeAll(t.Context(), ToFile(path), WriterOptions{}, rows))
		if !reflect.DeepEqual(readAll[visit](t, Files(path), ReadOptions{}), rows) {
			t.Errorf("%s changed the rows", name)
		}
	}
	var stream bytes.Buffer
	succeed(t, writeAll(t.Context(), ToWriter(&stream), WriterOptions{Resources: Resources{Threads: 1}}, rows))
	if !bytes.Equal(stream.Bytes(), contentOf(t, dir+"/t.parquet")) {
		t.Error("a stream on one thread differs from the file")
	}
}

func TestPyArrowReadsStructs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	succeed(t, writeAll(t.Context(), ToFile(path), WriterOptions{}, visits(2)))
	got := testenv.Python(t, "import json, sys, pyarrow.parquet as pq; print(json.dumps(pq.read_table(sys.argv[1]).to_pylist(), default=str))", path)
	const want = `[{"id": 0, "at": "1970-01-01 00:00:00+00:00", "who": null, "pages": [], "stats": null}, ` +
		`{"id": 1, "at": "1970-01-01 00:00:01+00:00", "who": {"name": "ada", "age": 1}, "pages": ["a"], "stats": [["k", 1]]}]`
	if strings.TrimSpace(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAReaderChoosesRowsAndReadsOnlyItsColumns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	succeed(t, writeAll(t.Context(), ToFile(path), WriterOptions{Write: WriteOptions{RowGroupRows: 20_000}}, visits(60_000)))
	type named struct {
		Who   *struct{ Name string }
		Later string `parquet:"later,optional"`
	}
	if got := readAll[named](t, Files(path), ReadOptions{Where: "id in (2, 3)"}); len(got) != 2 || got[0].Who != nil || got[1].Who.Name != "ada" {
		t.Errorf("a filter on a column that is not read gave %v", got)
	}
	if got := readAll[visit](t, Files(path), ReadOptions{RowGroup: new(2), Columns: []string{"id"}}); len(got) != 20_000 || !reflect.DeepEqual(got[1], visit{ID: 40_001}) {
		t.Errorf("a row group gave %d rows", len(got))
	}
	disk := &faultfs.FS{}
	r, err := NewReader[named](disk.Context(t.Context()), Files(path), ReaderOptions{})
	succeed(t, err)
	defer r.Close()
	n, err := r.Read(make([]named, 70_000))
	if read, size := disk.Counts().Read, len(contentOf(t, path)); n != 60_000 || err != nil || r.NumRowGroups() != 3 || int(read) > size/2 {
		t.Errorf("%d rows of %d row groups took %d of %d bytes: %v", n, r.NumRowGroups(), read, size, err)
	}
	if _, err := r.Read(make([]named, 1)); err != io.EOF {
		t.Errorf("after the end: %v", err)
	}
	var mismatch *SchemaError
	if _, err := NewReader[struct{ Pages int }](t.Context(), Files(path), ReaderOptions{}); !errors.As(err, &mismatch) {
		t.Errorf("a wrong type gave %v", err)
	}
}

func TestAWriterThatDoesNotCloseLeavesNothing(t *testing.T) {
	goroutines, rows := runtime.NumGoroutine(), visits(50_000)
	for name, stop := range map[string]func(*Writer[visit], context.CancelFunc){
		"abort":     func(w *Writer[visit], _ context.CancelFunc) { w.Abort() },
		"cancel":    func(_ *Writer[visit], cancel context.CancelFunc) { cancel() },
		"bad value": func(w *Writer[visit], _ context.CancelFunc) { _ = w.Write(visit{Pages: []string{"\xff"}}) },
	} {
		dir, stream := t.TempDir(), &bytes.Buffer{}
		for _, dst := range []Dest{ToFile(dir + "/t.parquet"), ToFile(dir + "/set/"), ToWriter(stream)} {
			ctx, cancel := context.WithCancel(t.Context())
			w, err := NewWriter[visit](ctx, dst, WriterOptions{Write: WriteOptions{RowGroupRows: 10_000}})
			succeed(t, err, w.Write(rows...))
			if stop(w, cancel); w.Close() == nil || w.Write(rows[0]) == nil {
				t.Errorf("%s: the writer went on", name)
			}
			cancel()
		}
		if left, _ := os.ReadDir(dir); len(left) > 0 || stream.Len() > 4 && bytes.HasSuffix(stream.Bytes(), []byte("PAR1")) {
			t.Errorf("%s left %v, or a whole stream", name, left)
		}
	}
	for wait := 0; runtime.NumGoroutine() > goroutines; wait++ {
		if time.Sleep(10 * time.Millisecond); wait == 500 {
			t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-goroutines)
		}
	}
}

func TestAWriterRefusesAnOutputThatExistsAtOnce(t *testing.T) {
	path := storeCSV(t, []byte("a\n"))
	if _, err := NewWriter[visit](t.Context(), ToFile(path), WriterOptions{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("got %v", err)
	}
}

func TestAppendersShareAFile(t *testing.T) {
	path, rows := filepath.Join(t.TempDir(), "t.parquet"), visits(120)
	var all sync.WaitGroup
	for half := range slices.Chunk(rows, 60) {
		a, err := NewAppender[visit](t.Context(), path, AppendOptions{Create: true, FlushRows: 25})
		succeed(t, err)
		all.Go(func() {
			var each sync.WaitGroup
			for some := range slices.Chunk(half, 5) {
				each.Go(func() { _ = a.Append(some...) }) // Close reports any failure.
			}
			if each.Wait(); a.Close() != nil || a.Stored() != 60 || !errors.Is(a.Append(), ErrClosed) {
				t.Errorf("%d rows were stored", a.Stored())
			}
		})
	}
	if all.Wait(); !reflect.DeepEqual(readAll[visit](t, Files(path), ReadOptions{SortBy: []string{"id"}}), rows) {
		t.Error("the rows changed")
	}
}

func TestAnAppenderKeepsWhatItStoredAndNoMore(t *testing.T) {
	type narrow struct{ N int8 }
	type wide struct{ N int64 }
	path := filepath.Join(t.TempDir(), "t.parquet")
	succeed(t, writeAll(t.Context(), ToFile(path), WriterOptions{}, []narrow{}))
	var mismatch *SchemaError
	if _, err := NewAppender[visit](t.Context(), path, AppendOptions{}); !errors.As(err, &mismatch) {
		t.Errorf("other columns gave %v", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	a, err := NewAppender[wide](ctx, path, AppendOptions{FlushEvery: time.Millisecond})
	succeed(t, err)
	var data *DataError
	if err := a.Append(wide{5}, wide{300}); !errors.As(err, &data) || data.Row != 2 {
		t.Errorf("300 in an int8 gave %v", err)
	}
	for succeed(t, a.Append(wide{1})); a.Stored() == 0; {
		time.Sleep(time.Millisecond)
	}
	var partial *StreamError
	if cancel(); !errors.As(a.Append(wide{2}), &partial) || partial.AppendedRows != 1 || !errors.Is(partial, context.Canceled) {
		t.Errorf("after cancelling: %v", partial)
	}

	disk := &faultfs.FS{Err: syscall.ENOSPC}
	a, err = NewAppender[wide](disk.Context(t.Context()), path, AppendOptions{})
	succeed(t, err, a.Append(wide{3}))
	if disk.FailAt = disk.Counts().Calls + 1; !errors.Is(a.Flush(), syscall.ENOSPC) || !errors.Is(a.Close(), syscall.ENOSPC) {
		t.Error("a full disk was not reported")
	}
	if got := readAll[narrow](t, Files(path), ReadOptions{}); !slices.Equal(got, []narrow{{1}}) {
		t.Errorf("the file has %v", got)
	}
}

func TestBatchesCopyATable(t *testing.T) {
	from, to, rows := t.TempDir()+"/t.parquet", t.TempDir()+"/t.parquet", visits(1000)
	succeed(t, writeAll(t.Context(), ToFile(from), WriterOptions{}, rows))
	schema, err := Schema(t.Context(), Files(from), SchemaOptions{})
	succeed(t, err)
	a, err := NewBatchAppender(t.Context(), to, schema.Columns, AppendOptions{Create: true})
	succeed(t, err)
	for b, err := range Batches(t.Context(), Files(from), ReaderOptions{}) {
		succeed(t, err, a.Append(b))
	}
	var usage *UsageError
	if err := a.Append(Batch{Vectors: []Vector{{Values: []int64{1}}}}); !errors.As(err, &usage) {
		t.Errorf("too few vectors gave %v", err)
	}
	if succeed(t, a.Close()); !reflect.DeepEqual(readAll[visit](t, Files(to), ReadOptions{}), rows) {
		t.Error("the rows changed")
	}
}

func TestTheLibraryLinksNothingHeavy(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{if .CgoFiles}} uses-cgo{{end}}{{end}}", ".").Output()
	if succeed(t, err); !strings.Contains(string(out), "internal/parquet") {
		t.Fatalf("go list printed %s", out)
	}
	for line := range strings.Lines(string(out)) {
		for _, heavy := range []string{"uses-cgo", "duckdb", "spf13", "arrow-go", "aws", "gocloud.dev", "internal/cli", "internal/web"} {
			if strings.Contains(line, heavy) {
				t.Errorf("package inlay imports %s", line)
			}
		}
	}
}
