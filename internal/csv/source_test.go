package csv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

// longTable has 500,000 lines, and then the given ones.
func longTable(last string) []byte {
	text := []byte("id,code,word\n")
	for i := range 499_999 {
		text = fmt.Appendf(text, "%d,%d,w\n", i, i%1000)
	}
	return append(text, last...)
}

func openCounting(t *testing.T, text []byte) (column.Source, *countingFile) {
	file := &countingFile{ReaderAt: bytes.NewReader(text)}
	in, _ := textin.FromFile(storage.FromReaderAt("t.csv", file, int64(len(text))), "")
	source, err := Open(t.Context(), in, textin.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return source, file
}

func countRows(r column.Reader, err error) (rows int, _ error) {
	if err != nil {
		return 0, err
	}
	err = column.Each(r, func(b *column.Batch) error {
		rows += b.Rows
		b.Release()
		return nil
	})
	return rows, err
}

func TestALateValueIsNotSearchedForTwice(t *testing.T) {
	for last, want := range map[string]string{
		"2.5,0042,w\n":  "id double, code string, word string",
		"none,1.50,w\n": "id string, code double, word string",
	} {
		text := longTable(last)
		source, file := openCounting(t, text)
		before, err := countRows(source.Read(t.Context(), nil))
		if !errors.Is(err, column.ErrRetyped) {
			t.Fatalf("got %v", err)
		}
		file.read = 0
		if err := source.Settle(t.Context()); err != nil || typesOf(source.Schema()) != want || file.read > 100<<10 {
			t.Fatalf("Settle read %d bytes and found %s, %v", file.read, typesOf(source.Schema()), err)
		}
		rest, err := collect(source.(column.Resumer).Resume(t.Context()))
		if err != nil || before+len(rest) != 500_000 || file.read > 2<<20 {
			t.Errorf("Resume read %d bytes and %d rows after %d, %v", file.read, len(rest), before, err)
		}
	}
}

func TestAReadSettlesItsColumns(t *testing.T) {
	source, _ := openCounting(t, longTable("7,0042,w\n"))
	for _, fields := range [][]int{{}, {2, 0}} {
		if rows, err := countRows(source.Read(t.Context(), fields)); err != nil || rows != 500_000 {
			t.Fatalf("fields %v: %d rows, %v", fields, rows, err)
		}
	}
	if err := source.Settle(t.Context()); err != nil || typesOf(source.Schema()) != "id int64, code string, word string" {
		t.Fatalf("%s, %v", typesOf(source.Schema()), err)
	}

	source, file := openCounting(t, longTable(""))
	_, err := countRows(source.Read(t.Context(), nil))
	if file.read = 0; err != nil || source.Settle(t.Context()) != nil || file.read > 0 {
		t.Errorf("Settle read %d bytes after a whole read, %v", file.read, err)
	}
}

func TestOnlyRepeatingColumnsAreCoded(t *testing.T) {
	source, _ := openCounting(t, longTable(""))
	r, _ := source.Read(work.With(t.Context(), work.Env{Threads: 1}), nil)
	var coded []bool
	err := column.Each(r, func(b *column.Batch) error {
		coded = []bool{b.Columns[0].Coded(), b.Columns[1].Coded() && b.Columns[1].Dict.Len() == 1000, b.Columns[2].Coded()}
		return nil
	})
	if err != nil || !slices.Equal(coded, []bool{false, true, true}) {
		t.Errorf("coded: %v, %v", coded, err)
	}
}

func TestALateDecimalCommaRestylesAColumn(t *testing.T) {
	source, _ := openCounting(t, []byte("a;b\n"+strings.Repeat("1.234;1\n", 200_000)+"1.234,5;1\n"))
	if _, err := countRows(source.Read(t.Context(), nil)); !errors.Is(err, column.ErrRetyped) {
		t.Fatalf("got %v", err)
	}
	if s := source.(*table); !s.Restyled(0) || s.Restyled(1) || typesOf(s.Schema()) != "a double, b int64" {
		t.Errorf("%s, restyled %v and %v", typesOf(s.Schema()), s.Restyled(0), s.Restyled(1))
	}
}

func TestLiveRowsArriveAsTheyAreWritten(t *testing.T) {
	pipe, feed := io.Pipe()
	defer feed.Close()
	send := func(text string) { go func() { _, _ = io.WriteString(feed, text) }() }
	in, release, _ := textin.FromPipe(t.Context(), "-", pipe, "", true)
	defer release()
	send("a,b,c\n1,\"x\ny\",\n2,")
	source, err := Open(t.Context(), in, textin.Options{Live: true})
	if err != nil || typesOf(source.Schema()) != "a int64, b string, c string" {
		t.Fatal(err)
	}
	r, _ := source.Read(t.Context(), nil)
	defer r.Close()
	expect := func(rows string, nextLine int64) {
		t.Helper()
		if b, err := r.Next(); err != nil || strings.Join(rowsOf(b), "; ") != rows || b.NextLine != nextLine {
			t.Fatalf("got %+v, %v; want %s", b, err, rows)
		}
	}
	expect("1|x\ny|∅", 4)
	send("z,7\n")
	expect("2|z|7", 5)
	send("3,z,8\n4.5,z,9\n5,z,10\n")
	expect("3|z|8", 6)
	if _, err := r.Next(); err == nil || !strings.Contains(err.Error(), `line 6, column "a"`) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkRead reads the file that INLAY_BENCH_CSV names, or a small table of its own.
func BenchmarkRead(b *testing.B) {
	file := storage.FromBytes("t.csv", longTable(""))
	if path := os.Getenv("INLAY_BENCH_CSV"); path != "" {
		var err error
		if file, err = storage.Open(b.Context(), path); err != nil {
			b.Fatal(err)
		}
	}
	defer file.Close()
	in, _ := textin.FromFile(file, "")
	b.SetBytes(file.Info().Size)
	ctx := work.With(context.Background(), work.Env{Threads: 1})
	for b.Loop() {
		source, err := Open(ctx, in, textin.Options{})
		if err == nil {
			_, err = countRows(source.Read(ctx, nil))
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
