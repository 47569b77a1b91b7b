package dataset

import (
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/sorter"
	"github.com/inlay/inlay/internal/work"
)

// dealer hands rows to their partitions. The first few partitions are written as their rows
// come. The rows of the others are sorted by partition, on disk if need be, and written
// afterwards. So memory and descriptors are bounded, and a partition still gets one file.
//
// As a column.Reader it does the first, and yields the rows that must wait.
type dealer struct {
	*writing
	next func() (*column.Batch, error, bool)
	// wait takes the rows that must wait, or nil.
	wait   func(*column.Batch) error
	router *router
	// leaves are the input's leaves that go into files.
	leaves []int

	// seats holds the partitions that are being written; nil is a free seat.
	seats   []*partition
	allowed int // how many of them may be taken
	// seatOf gives each path's seat, len(seats) if its rows must wait, or unseated.
	seatOf      []int32
	partitionOf []*partition
	// interleaved is set once a partition has returned after it gave up its seat.
	interleaved bool
	crowded     bool // some partition has found no seat

	rows             [][]int32 // of the current batch, by seat
	owners           []uint8   // the seat of each row of the current span
	takers           []column.Taker
	hands, waitHands *column.Pool
}

const (
	unseated = -1
	// leavingBytes is the size from which a partition that gets no more rows gives up its seat.
	// Should it return, it gets a second file.
	leavingBytes = 4 << 20
	// openingRows are gathered before a row group is begun. From so many a writer can tell at once
	// which columns need no dictionary, and need not keep one for every column of every partition.
	openingRows = 2048
	// openingBytes for each column are as good, where values are long.
	openingBytes = 256 << 10
)

// deal writes all the rows of a partitioned table.
func (w *writing) deal(table Table) error {
	numbered := column.NewSchema(append(slices.Clip(w.schema.Fields), &column.Field{Name: "partition", Type: column.Int32Type}))
	d := &dealer{writing: w, router: newRouter(w.Keys), seats: make([]*partition, w.mostSeats()),
		takers: make([]column.Taker, work.Threads(w.ctx)), hands: column.NewPool(w.schema), waitHands: column.NewPool(numbered)}
	d.allowed = min(max(20_000/len(w.schema.Leaves), 2), len(d.seats)) // An open row group has an encoder for each column.
	d.rows = make([][]int32, len(d.seats)+1)
	for _, f := range table.Schema().Fields {
		for leaf := f.First; leaf < f.End && w.stores(f); leaf++ {
			d.leaves = append(d.leaves, leaf)
		}
	}
	next, stop := iter.Pull2(d.waitingRows(table))
	defer stop()
	d.next = next
	sorting := work.With(w.ctx, work.Env{Threads: work.Threads(w.ctx), Memory: work.Memory(w.ctx) / 4})
	return w.writeSorted(sorter.New(sorting, d, numbered, []sorter.Key{{Leaf: len(d.leaves)}}, 0))
}

func (d *dealer) Close() {}

func (d *dealer) Next() (*column.Batch, error) {
	waiting, err, more := d.next()
	if !more {
		return nil, io.EOF
	}
	return waiting, err
}

var errStopped = errors.New("the rows are no longer wanted")

// waitingRows deals a table, and yields the rows that must wait.
func (d *dealer) waitingRows(table Table) iter.Seq2[*column.Batch, error] {
	return func(yield func(*column.Batch, error) bool) {
		d.wait = func(b *column.Batch) error {
			if b != nil && !yield(b, nil) {
				return errStopped
			}
			return nil
		}
		keep := func(s parquet.Span) bool { return d.parquet.Scatters(d.ctx, s) && s.StoredSize() <= d.TargetSize }
		err := walk(d.ctx, table, keep, func(piece scan.Piece) error {
			if piece.Batch == nil {
				return d.dealSpan(piece.Span)
			}
			return d.dealBatch(piece.Batch)
		})
		if err == nil {
			err = d.vacate(func(int) bool { return true })
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

func (d *dealer) dealBatch(b *column.Batch) error {
	defer b.Release()
	paths, err := d.route(b.Rows, func(key int) *column.Vector { return &b.Columns[d.Keys[key].First] })
	if err != nil {
		return err
	}
	d.sortRows(paths)
	hands, err := d.take(b)
	if err != nil {
		return err
	}
	for _, row := range d.rows[len(d.seats)] {
		d.addNumber(&hands[len(d.seats)].Columns[len(d.leaves)], paths[row])
	}
	return d.handOut(hands, func(seat int) int { return len(d.rows[seat]) }, b.Rows)
}

// handOut passes on the hands that took some of so many rows. A hand that took all may be a view.
func (d *dealer) handOut(hands []*column.Batch, took func(seat int) int, rows int) error {
	var ready []*partition
	for seat, p := range d.seats {
		if hand := hands[seat]; hand != nil {
			if p.hand = hand; hand.Rows >= openingRows || took(seat) == rows || p.buffered() > 0 || plainSize(hand) >= openingBytes*int64(len(d.leaves)) {
				ready = append(ready, p)
			}
		}
	}
	// The largest hands go first, so that the threads end together.
	slices.SortFunc(ready, func(a, b *partition) int { return b.hand.Rows - a.hand.Rows })
	if err := work.Each(d.ctx, len(ready), func(_, i int) error { return d.play(ready[i]) }); err != nil {
		return err
	}
	if err := d.relieve(func(seat int) bool { return took(seat) == 0 }); err != nil {
		return err
	}
	return d.wait(hands[len(d.seats)])
}

// sortRows lists the rows of each seat.
func (d *dealer) sortRows(paths []int32) {
	rows, seatOf := d.rows, d.seatOf
	for seat := range rows {
		rows[seat] = rows[seat][:0]
	}
	for row, path := range paths {
		seat := seatOf[path]
		rows[seat] = append(rows[seat], int32(row))
	}
}

// addNumber notes the partition of a row that waits.
func (d *dealer) addNumber(numbers *column.Vector, path int32) {
	numbers.Len++
	numbers.Values.Data = binary.LittleEndian.AppendUint32(numbers.Values.Data, uint32(d.partitionOf[path].number))
}

// handOf returns the batch that some more rows of a seat are to be added to.
func (d *dealer) handOf(seat, rows int) (hand *column.Batch) {
	if seat == len(d.seats) {
		hand = d.waitHands.Get()
	} else if hand = d.seats[seat].hand; hand == nil {
		hand = d.hands.Get()
	}
	hand.Rows += rows
	return hand
}

// take returns the rows of each seat, and then those that must wait, with nil for none.
func (d *dealer) take(b *column.Batch) ([]*column.Batch, error) {
	hands := make([]*column.Batch, len(d.rows))
	for seat, rows := range d.rows {
		if len(rows) == b.Rows && seat < len(d.seats) && d.seats[seat].hand == nil {
			columns := make([]column.Vector, len(d.leaves))
			for i, leaf := range d.leaves {
				columns[i] = b.Columns[leaf]
			}
			hands[seat] = b.View(d.schema, b.Rows, columns)
			return hands, nil
		}
		if len(rows) > 0 {
			hands[seat] = d.handOf(seat, len(rows))
		}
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
			open = w.partitions[numbers[0]]
			runs, numbers = append(runs, run{open, b.View(w.schema, n, b.Next(at, n))}), numbers[n:]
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
