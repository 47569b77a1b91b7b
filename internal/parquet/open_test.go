package parquet_test

import (
	"bytes"
	"errors"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
)

func TestOpenSaysWhatIsWrong(t *testing.T) {
	file, other, empty := encode(t, randomBatch(1, 500), write.Options{}), encode(t, randomBatch(2, 9), write.Options{}), encode(t, randomBatch(3, 0), write.Options{})
	footer := must(open(file)).FooterOffset
	slack := slices.Concat(file[:footer], make([]byte, 999), file[footer:])
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"empty":              {nil, parquet.ErrEmpty},
		"text":               {[]byte("a,b\n1,2\n"), parquet.ErrNotParquet},
		"magic alone":        {[]byte("PAR1"), parquet.ErrTruncated},
		"torn":               {file[:len(file)-1], parquet.ErrTruncated},
		"zeros after":        {slices.Concat(file, make([]byte, 100)), parquet.ErrTruncated},
		"huge footer":        {parquet.AppendTrailer([]byte("PAR1"), 1<<31), parquet.ErrFooter},
		"garbled footer":     {slices.Concat(file[:footer], []byte{0xff}, file[footer+1:]), parquet.ErrFooter},
		"twice":              {slices.Concat(file, file), parquet.ErrJoined},
		"small after large":  {slices.Concat(file, other), parquet.ErrJoined},
		"empty after":        {slices.Concat(file, empty), parquet.ErrJoined},
		"after a torn file":  {slices.Concat(file[:len(file)/2], other), parquet.ErrJoined},
		"joined, with slack": {slices.Concat(other, slack), parquet.ErrJoined},
		"slack":              {slack, nil},
		"stranded footer":    {slices.Concat(file, file[footer:]), nil},
		"stranded and empty": {slices.Concat(empty, empty[4:]), nil},
	} {
		_, err := open(c.data)
		if !errors.Is(err, c.want) || err != nil && !strings.HasPrefix(err.Error(), "t.parquet: ") {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestFootersThatCannotBeRead(t *testing.T) {
	file := encode(t, flatBatch(10, func(row int) (int64, string) { return int64(row), "" }), write.Options{})
	for want, change := range map[string]func(*format.FileMetaData){
		"in another file":     func(m *format.FileMetaData) { m.RowGroups[0].Columns[0].FilePath = "part-0.parquet" },
		"declares -1 rows":    func(m *format.FileMetaData) { m.RowGroups[0].NumRows = -1 },
		"has 1 columns":       func(m *format.FileMetaData) { m.RowGroups[0].Columns = m.RowGroups[0].Columns[:1] },
		"not a tree":          func(m *format.FileMetaData) { m.Schema[0].NumChildren.Value = 1 << 30 },
		"stored as FLOAT":     func(m *format.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.Type = format.Float },
		"outside the file":    func(m *format.FileMetaData) { m.RowGroups[0].Columns[1].MetaData.TotalCompressedSize = 1 << 50 },
		"fewer rows":          func(m *format.FileMetaData) { m.RowGroups[0].NumRows++ },
		"LZO compression is":  func(m *format.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.Codec = format.LZO },
		"#300 is not support": func(m *format.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.Codec = 300 },
	} {
		f, err := open(withFooter(file, change))
		if err == nil {
			err = drain(f.Reader(t.Context()))
		}
		if !errors.As(err, new(*errs.Data)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOpenTakesOneRead(t *testing.T) {
	m := metered(encode(t, randomBatch(4, 20_000), write.Options{}))
	if must(parquet.Open(m)); m.reads.Load() != 1 {
		t.Errorf("%d reads", m.reads.Load())
	}
}

func TestLongFooter(t *testing.T) {
	value := strings.Repeat("0123456789", 1_700_000)
	f := must(open(withFooter(encode(t, randomBatch(4, 1), write.Options{}), func(m *format.FileMetaData) {
		m.KeyValueMetadata = []format.KeyValue{{Key: "long", Value: format.Some(value)}}
	})))
	if got, _ := f.Meta.Lookup("long"); got != value {
		t.Error("the value changed")
	}
}

func TestLeanFooterGivesTheSameChunks(t *testing.T) {
	b := randomBatch(9, 200)
	data := withFooter(encode(t, b, write.Options{RowGroupRows: 20}), func(m *format.FileMetaData) {
		m.KeyValueMetadata = []format.KeyValue{{Key: strings.Repeat("long", 2<<20)}}
	})
	lean, full := must(parquet.OpenLean(storage.FromBytes("t.parquet", data))), must(open(data))
	for i, g := range full.Meta.RowGroups {
		runtime.GC()
		if held := lean.Columns(i); lean.Meta.RowGroups[i].Columns != nil || !reflect.DeepEqual(held, g.Columns) || &held[0] != lean.Chunk(i, 0).Meta {
			t.Fatalf("row group %d differs", i)
		}
	}
	columntest.Equal(t, columntest.Collect(t, lean.Reader(t.Context())), columntest.Rows(b))
	if _, err := parquet.OpenLean(storage.FromBytes("t.parquet", slices.Concat(data, data))); !errors.Is(err, parquet.ErrJoined) {
		t.Errorf("joined files gave %v", err)
	}
}

func TestUnfinishedAppendShowsTheOldRows(t *testing.T) {
	b := randomBatch(5, 100)
	file := encode(t, b, write.Options{})
	const padding = 40 << 20
	old := must(open(file))
	m := metered(parquet.AppendTrailer(slices.Concat(file, make([]byte, padding)), len(file)+padding-int(old.FooterOffset)))
	f := must(parquet.Open(m))
	if f.Padding != padding+parquet.TrailerSize || m.bytes.Load() > padding/2 {
		t.Errorf("%d bytes of padding, %d read", f.Padding, m.bytes.Load())
	}
	columntest.Equal(t, columntest.Collect(t, f.Reader(t.Context())), columntest.Rows(b))
}

func TestOpenFollowsAnEndThatMoved(t *testing.T) {
	file := encode(t, randomBatch(6, 100), write.Options{})
	for _, staleSize := range []int{len(file) - 100, len(file) + 100} {
		f, err := parquet.Open(storage.FromReaderAt("t.parquet", bytes.NewReader(file), int64(staleSize)))
		if err != nil || f.Size != int64(len(file)) {
			t.Errorf("after a size of %d: %v", staleSize, err)
		}
	}
}

func TestReleaseKeepsWhatDescribesTheFile(t *testing.T) {
	labelled := func(seed uint64, label string) []byte {
		return withFooter(encode(t, randomBatch(seed, 10), write.Options{}), func(m *format.FileMetaData) {
			m.CreatedBy, m.KeyValueMetadata = label, []format.KeyValue{{Key: label, Value: format.Some(label)}}
		})
	}
	first, second := labelled(7, "first"), labelled(8, "other")
	f := must(open(first))
	f.Release()
	columntest.Equal(t, columntest.Collect(t, must(open(second)).Reader(t.Context())), columntest.Rows(randomBatch(8, 10)))
	value, _ := f.Meta.Lookup("first")
	if f.Meta.CreatedBy != "first" || value != "first" || !must(parquet.DecodeSchema(f.Meta.Schema)).Equal(randomBatch(7, 0).Schema) {
		t.Errorf("the released footer changed: %+v", f.Meta)
	}
}
