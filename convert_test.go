package inlay

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/storage/faultfs"
)

// lateText is a CSV file of some megabytes, whose price column is a number until its last line.
func lateText() []byte {
	rng := rand.New(rand.NewPCG(1, 9))
	text := []byte("id,price,noise\n")
	for row := range 150_000 {
		text = fmt.Appendf(text, "%d,1.50,x%x%x%x%x\n", row, rng.Uint64(), rng.Uint64(), rng.Uint64(), rng.Uint64())
	}
	return append(text, "-1,free,x\n"...)
}

func TestALateValueRedoesOnlyItsColumn(t *testing.T) {
	src, dst := storeCSV(t, lateText()), filepath.Join(t.TempDir(), "t.parquet")
	var disk faultfs.FS
	result, err := Convert(disk.Context(t.Context()), Files(src), ToFile(dst), ConvertOptions{})
	if err != nil || result.NumRows != 150_001 {
		t.Fatal(result, err)
	}
	columntest.Equal(t, spelledRows(t, Files(dst), ReadOptions{}), spelledRows(t, Files(src), ReadOptions{Types: map[string]string{"price": "string"}}))
	if copied, size := disk.Counts().Copied, len(contentOf(t, dst)); copied < int64(size)/4 {
		t.Errorf("only %d of %d bytes were copied from the draft", copied, size)
	}
}

func TestOutputDoesNotDependOnThreads(t *testing.T) {
	src := storeCSV(t, lateText())
	var first []byte
	for _, threads := range []int{1, 2, 7} {
		dst := filepath.Join(t.TempDir(), "t.parquet")
		if _, err := Convert(t.Context(), Files(src), ToFile(dst), ConvertOptions{Resources: Resources{Threads: threads}}); err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = contentOf(t, dst)
		} else if !bytes.Equal(first, contentOf(t, dst)) {
			t.Errorf("%d threads give other bytes than one", threads)
		}
	}
}

func TestFootersAnswerCountAndTailReadsOneRowGroup(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	options := ConvertOptions{Write: WriteOptions{RowGroupRows: 10_000}}
	if _, err := Convert(t.Context(), Files(storeCSV(t, lateText())), ToFile(path), options); err != nil {
		t.Fatal(err)
	}
	size := int64(len(contentOf(t, path)))
	var counting, tailing faultfs.FS
	if result, err := Count(counting.Context(t.Context()), Files(path), CountOptions{}); err != nil || result.NumRows != 150_001 {
		t.Fatal(result, err)
	}
	var out bytes.Buffer
	tail := ConvertOptions{Read: ReadOptions{Limit: new(int64(2)), FromEnd: true, Columns: []string{"id"}}}
	if _, err := Convert(tailing.Context(t.Context()), Files(path), ToWriter(&out), tail); err != nil || out.String() != "id\n149999\n-1\n" {
		t.Fatal(out.String(), err)
	}
	if a, b := counting.Counts().Read, tailing.Counts().Read; a > size/20 || b > size/10 {
		t.Errorf("of %d bytes, count read %d and tail %d", size, a, b)
	}
}
