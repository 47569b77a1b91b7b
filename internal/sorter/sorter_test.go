package sorter

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/storage/faultfs"
	"github.com/inlay/inlay/internal/work"
)

// expected sorts rows one comparison at a time.
func expected(schema *column.Schema, keys []Key, batches []*column.Batch) []string {
	var rows []*column.Batch
	for _, b := range batches {
		for c := newCutter(b); c.left > 0; {
			rows = append(rows, c.next(1, 0))
		}
	}
	order := NewOrder(schema, keys)
	slices.SortStableFunc(rows, func(a, b *column.Batch) int { return order.Compare(a, 0, b, 0) })
	return columntest.Rows(rows...)
}

func readerOf(batches []*column.Batch) column.Reader {
	views := make([]*column.Batch, len(batches))
	for i, b := range batches {
		views[i] = b.Slice(0, b.Rows)
	}
	return column.ReaderOf(views...)
}

func TestAgainstAPlainSort(t *testing.T) {
	types := append(columntest.Types(), column.Type{Physical: column.ByteArray, Logical: column.Decimal, Precision: 30})
	for seed := range columntest.Rounds(uint64(150)) {
		rng := rand.New(rand.NewPCG(seed, 1))
		schema := columntest.RandomSchema(rng, 2, types...)
		var keys []Key
		for _, i := range rng.Perm(len(schema.Leaves)) {
			if schema.Leaves[i].Rep == 0 && len(keys) <= int(seed%3) {
				keys = append(keys, Key{i, rng.IntN(2) == 0})
			}
		}
		var batches []*column.Batch
		for range rng.IntN(6) {
			batches = append(batches, columntest.RandomBatch(rng, schema, 1+rng.IntN(500)))
		}
		want := expected(schema, keys, batches)
		limit := []int{0, 0, 3, 400}[rng.IntN(4)]
		if limit > 0 {
			want = want[:min(limit, len(want))]
		}
		for _, memory := range []int64{0, 30 << 10, 200 << 10} {
			ctx := work.With(t.Context(), work.Env{Threads: 1 + rng.IntN(4), Memory: memory})
			columntest.Equal(t, columntest.Collect(t, New(ctx, readerOf(batches), schema, keys, int64(limit))), want)
		}
	}
}

func TestLargeGroupsOnSeveralCores(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	schema := column.NewSchema([]*column.Field{{Name: "s", Type: column.StringType}, {Name: "n", Type: column.Int64Type}})
	b := column.NewBatch(schema)
	for b.Rows = 0; b.Rows < 5*parallelRows; b.Rows++ {
		b.AddValue(schema.Leaves[0], 0, []byte(strings.Repeat("shared start\x00", 2)[:rng.IntN(2)*rng.IntN(26)]))
		b.AddValue(schema.Leaves[1], 0, columntest.RandomValue(rng, column.Int64Type))
	}
	keys, batches := []Key{{0, true}, {1, false}}, []*column.Batch{b}
	want := expected(schema, keys, batches)
	ctx := work.With(t.Context(), work.Env{Threads: 4})
	columntest.Equal(t, columntest.Collect(t, New(ctx, readerOf(batches), schema, keys, 0)), want)

	disk := &faultfs.FS{}
	ctx = disk.Context(work.With(ctx, work.Env{Memory: 1 << 20}))
	columntest.Equal(t, columntest.Collect(t, New(ctx, readerOf(batches), schema, keys, 10)), want[:10])
	if written := disk.Counts().Written; written > 0 {
		t.Errorf("the first ten rows spilled %d bytes", written)
	}
}

func TestBatchEndsDependOnValuesAlone(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	schema := column.NewSchema([]*column.Field{column.Optional("s", column.StringType), column.Optional("n", column.DecimalType(70, 0))})
	batches := slices.Repeat([]*column.Batch{columntest.RandomBatch(rng, schema, 5000)}, 30)
	lengths := func(memory int64) (rows []int) {
		err := column.Each(NewWithin(t.Context(), readerOf(batches), schema, []Key{{}}, 0, memory), func(b *column.Batch) error {
			rows = append(rows, b.Rows)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return rows
	}
	if whole, merged := lengths(1<<30), lengths(4<<20); len(whole) < 2 || !slices.Equal(whole, merged) {
		t.Errorf("batches of %v rows in memory, and of %v when merged", whole, merged)
	}
}

func TestALargeSpillIsCompressed(t *testing.T) {
	const rows, width = 4000, 1000
	schema := column.NewSchema([]*column.Field{{Name: "s", Type: column.StringType}})
	b := column.NewBatch(schema)
	for b.Rows = 0; b.Rows < rows; b.Rows++ {
		b.AddValue(schema.Leaves[0], 0, fmt.Appendf(nil, "%*d", width, b.Rows*7919%rows))
	}
	keys, batches, disk := []Key{{}}, []*column.Batch{b}, &faultfs.FS{}
	ctx := disk.Context(work.With(t.Context(), work.Env{Memory: 64 << 10}))
	columntest.Equal(t, columntest.Collect(t, New(ctx, readerOf(batches), schema, keys, 0)), expected(schema, keys, batches))
	if written := disk.Counts().Written; written == 0 || written > rows*width*3/4 {
		t.Errorf("%d bytes of rows spilled %d", rows*width, written)
	}
}

func TestFailedSpillLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	schema := column.NewSchema([]*column.Field{column.Optional("x", column.DoubleType)})
	batches := []*column.Batch{columntest.RandomBatch(rand.New(rand.NewPCG(3, 3)), schema, 1000)}
	failures := 0
	for call := 1; ; call++ {
		disk := &faultfs.FS{FailAt: call, Err: syscall.ENOSPC}
		ctx := disk.Context(work.With(t.Context(), work.Env{Memory: 16 << 10}))
		err := column.Each(New(ctx, readerOf(batches), schema, []Key{{}}, 0), func(*column.Batch) error { return nil })
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Fatalf("call %d left %v", call, left)
		}
		if !disk.Failed() {
			break
		}
		if errors.Is(err, syscall.ENOSPC) {
			failures++
		} else if err != nil {
			t.Fatal(err)
		}
	}
	if failures < 10 {
		t.Fatalf("only %d calls made the sort fail", failures)
	}
}

func TestParse(t *testing.T) {
	list := &column.Field{Name: "tags", Kind: column.List, Children: []*column.Field{column.Optional("element", column.StringType)}}
	schema := column.NewSchema([]*column.Field{
		column.Optional("a", column.Int32Type), column.Optional("b", column.Int32Type), column.Optional("x,y", column.Int32Type), list,
	})
	keys, err := Parse(schema, "A:asc, b:DESC", "x,y:desc")
	if err != nil || !slices.Equal(keys, []Key{{0, false}, {1, true}, {2, true}}) {
		t.Errorf("got %v, %v", keys, err)
	}
	for spec, want := range map[string]string{"a:down": "NAME:desc", "a desc": "NAME:desc", "tags": "no order", "tag": "did you mean"} {
		if _, err := Parse(schema, spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", spec, err)
		}
	}
}
