package dataset

import (
	"cmp"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/sorter"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// dealer hands rows to their partitions. The first few partitions are written as their rows
// come. The rows of the others are sorted by partition, on disk if need be, and written
// afterwards. So memory and descriptors are bounded, and a partition still gets one file.
//
// As a column.Reader it does the first, and yields the rows that must wait.
type dealer struct {
	*writing
	input  column.Reader
	router *router
	// leaves are the input's leaves that go into files.
	leaves []int

	// seats holds the partitions that are being written; nil is a free seat.
	seats []*partition
	// seatOf gives each path's seat, len(seats) if its rows must wait, or unseated.
	seatOf      []int32
	partitionOf []*partition
	// interleaved is set once a partition has returned after it gave up its seat.
	interleaved bool

	rows             [][]int32 // of the current batch, by seat
	takers           []column.Taker
	hands, waitHands *column.Pool
}

const (
	unseated = -1
	// leavingBytes is the size from which a partition that gets no more rows gives up its seat.
	// Should it return, it gets a second file.
	leavingBytes = 4 << 20
)

func (w *writing) seatCount() int {
	most := 48
	if storage.IsURL(w.dir) {
		most = 12 // An upload holds a part in memory.
	}
	return min(max(20_000/len(w.schema.Leaves), 2), most)
}

// deal writes all the rows of a partitioned table.
func (w *writing) deal(input column.Reader, schema *column.Schema) error {
	defer input.Close()
	numbered := column.NewSchema(append(slices.Clip(w.schema.Fields), &column.Field{Name: "partition", Type: column.Int32Type}))
	d := &dealer{writing: w, input: input, router: newRouter(w.Keys), seats: make([]*partition, w.seatCount()),
		takers: make([]column.Taker, work.Threads(w.ctx)), hands: column.NewPool(w.schema), waitHands: column.NewPool(numbered)}
	d.rows = make([][]int32, len(d.seats)+1)
	for _, f := range schema.Fields {
		for leaf := f.First; leaf < f.End && w.stores(f); leaf++ {
			d.leaves = append(d.leaves, leaf)
		}
	}
	sorting := work.With(w.ctx, work.Env{Threads: work.Threads(w.ctx), Memory: work.Memory(w.ctx) / 2})
	return w.writeSorted(sorter.New(sorting, d, numbered, []sorter.Key{{Leaf: len(d.leaves)}}, 0))
}

func (d *dealer) Close() {}

func (d *dealer) Next() (*column.Batch, error) {
	for {
		b, err := d.input.Next()
		if err == io.EOF {
			return nil, cmp.Or(d.vacate(func(int) bool { return true }), err)
		}
		if err != nil {
			return nil, err
		}
		waiting, err := d.dealBatch(b)
		if b.Release(); waiting != nil || err != nil {
			return waiting, err
		}
	}
}

func (d *dealer) dealBatch(b *column.Batch) (waiting *column.Batch, err error) {
	paths := d.router.route(b)
	if err := d.sortRows(paths); err != nil {
		return nil, err
	}
	hands, err := d.take(b)
	if err != nil {
		return nil, err
	}
	if waiting = hands[len(d.seats)]; waiting != nil {
		numbers := &waiting.Columns[len(d.leaves)]
		numbers.Len = waiting.Rows
		numbers.Values.Data, _ = column.Extend(numbers.Values.Data, 4*waiting.Rows)
		for i, row := range d.rows[len(d.seats)] {
			column.As[int32](numbers.Values.Data)[i] = d.partitionOf[paths[row]].number
		}
	}
	// The largest hands go first, so that the threads end together.
	var order []int
	for seat, hand := range hands[:len(d.seats)] {
		if hand != nil {
			order = append(order, seat)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return hands[b].Rows - hands[a].Rows })
	if err := work.Each(d.ctx, len(order), func(_, i int) error { return d.write(d.seats[order[i]], hands[order[i]]) }); err != nil {
		return nil, err
	}
	return waiting, d.relieve()
}

// sortRows lists the rows of each seat.
func (d *dealer) sortRows(paths []int32) error {
	for n := d.router.count(); len(d.seatOf) < n; {
		d.seatOf, d.partitionOf = append(d.seatOf, unseated), append(d.partitionOf, nil)
	}
	rows, seatOf := d.rows, d.seatOf
	for seat := range rows {
		rows[seat] = rows[seat][:0]
	}
	for row, path := range paths {
		seat := seatOf[path]
		if seat == unseated {
			if err := d.seat(path); err != nil {
				return err
			}
			seat = seatOf[path]
		}
		rows[seat] = append(rows[seat], int32(row))
	}
	return nil
}

// seat finds the place of a path that is new, or has returned.
func (d *dealer) seat(path int32) (err error) {
	p := d.partitionOf[path]
	if p == nil {
		if p, err = d.partition(d.router.spell(path)); err != nil {
			return err
		}
		d.partitionOf[path] = p
	}
	// Values that are spelled alike, such as two NaNs, are several paths to one partition.
	seat := slices.Index(d.seats, p)
	if seat < 0 && !p.waits {
		d.interleaved = d.interleaved || len(p.files) > 0
		if seat = slices.Index(d.seats, nil); seat >= 0 {
			d.seats[seat] = p
		}
	}
	if seat < 0 {
		seat, p.waits = len(d.seats), true
	}
	d.seatOf[path] = int32(seat)
	p.paths = append(p.paths, path)
	return nil
}

// take returns the rows of each seat, and then those that must wait, with nil for none.
func (d *dealer) take(b *column.Batch) ([]*column.Batch, error) {
	hands := make([]*column.Batch, len(d.rows))
	for seat, rows := range d.rows {
		switch {
		case len(rows) == 0:
			continue
		case seat == len(d.seats):
			hands[seat] = d.waitHands.Get()
		case len(rows) == b.Rows:
			columns := make([]column.Vector, len(d.leaves))
			for i, leaf := range d.leaves {
				columns[i] = b.Columns[leaf]
			}
			hands[seat] = b.View(d.schema, b.Rows, columns)
			return hands, nil
		default:
			hands[seat] = d.hands.Get()
		}
		hands[seat].Rows = len(rows)
	}
	return hands, work.Each(d.ctx, len(d.leaves), func(worker, i int) error {
		taker := &d.takers[worker]
		taker.Load(b.Schema.Leaves[d.leaves[i]], &b.Columns[d.leaves[i]])
		for seat, hand := range hands {
			if hand == nil {
				continue
			}
			v := &hand.Columns[i]
			// A writer keeps a table as long as each dictionary, which a few rows do not repay.
			if taker.Take(v, d.rows[seat]); v.Coded() && v.Dict.Len() > 1024+64*hand.Rows {
				v.Expand()
			}
		}
		return nil
	})
}

// relieve keeps the open row groups within their share of memory, and frees seats for
// input that comes one partition after another.
func (d *dealer) relieve() error {
	for {
		var total, most int64
		var largest *partition
		for _, p := range d.seats {
			if p != nil && p.writer != nil {
				if total += p.writer.Buffered(); p.writer.Buffered() > most {
					largest, most = p, p.writer.Buffered()
				}
			}
		}
		if total <= work.Memory(d.ctx)/4 {
			break
		}
		if err := largest.writer.FlushRowGroup(); err != nil {
			return err
		}
	}
	if d.interleaved || slices.Contains(d.seats[:len(d.seats)*3/4], nil) {
		return nil
	}
	return d.vacate(func(seat int) bool {
		p := d.seats[seat]
		return len(d.rows[seat]) == 0 && (p.writer == nil || p.writer.Size() >= leavingBytes)
	})
}

// vacate ends the files of the chosen seats, and frees them.
func (d *dealer) vacate(leaves func(seat int) bool) error {
	var leaving []*partition
	for seat, p := range d.seats {
		if p != nil && leaves(seat) {
			for _, path := range p.paths {
				d.seatOf[path] = unseated
			}
			leaving, d.seats[seat], p.paths = append(leaving, p), nil, nil
		}
	}
	return work.Each(d.ctx, len(leaving), func(_, i int) error { return d.endFile(leaving[i]) })
}

// writeSorted writes rows that come partition by partition, with its number as their last column.
func (w *writing) writeSorted(sorted column.Reader) error {
	type run struct {
		*partition
		rows *column.Batch // nil if the partition has only to be ended
	}
	var open *partition
	err := column.Each(sorted, func(b *column.Batch) error {
		defer b.Release()
		last := len(b.Columns) - 1
		numbers := column.As[int32](b.Columns[last].Plain(&column.Values{}).Data)
		var runs []run
		if open != nil && open.number != numbers[0] {
			runs = append(runs, run{open, nil})
		}
		at := make([]column.Position, last)
		for len(numbers) > 0 {
			n, _ := slices.BinarySearch(numbers, numbers[0]+1)
			columns := make([]column.Vector, last)
			for i, leaf := range w.schema.Leaves {
				end := b.Columns[i].Advance(leaf, at[i], n)
				columns[i], at[i] = b.Columns[i].Slice(at[i], end), end
			}
			open = w.partitions[numbers[0]]
			runs, numbers = append(runs, run{open, b.View(w.schema, n, columns)}), numbers[n:]
		}
		return each(w.ctx, w.dir, len(runs), func(i int) (err error) {
			if runs[i].rows != nil {
				err = w.write(runs[i].partition, runs[i].rows)
			}
			if err == nil && runs[i].partition != open {
				err = w.endFile(runs[i].partition)
			}
			return err
		})
	})
	if err == nil && open != nil {
		err = w.endFile(open)
	}
	return err
}
