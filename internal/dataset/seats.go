package dataset

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

func (w *writing) mostSeats() int {
	if storage.IsURL(w.dir) {
		return 12 // An upload holds a part in memory.
	}
	return 32
}

// route returns the path of each row, and makes sure that each has a seat or waits.
func (d *dealer) route(rows int, vector func(key int) *column.Vector) ([]int32, error) {
	paths := d.router.route(rows, vector)
	for n := d.router.count(); len(d.seatOf) < n; {
		d.seatOf, d.partitionOf = append(d.seatOf, unseated), append(d.partitionOf, nil)
	}
	seatOf := d.seatOf
	for _, path := range paths {
		if seatOf[path] == unseated {
			if err := d.seat(path); err != nil {
				return nil, err
			}
		}
	}
	return paths, nil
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
		if seat = slices.Index(d.seats[:d.allowed], nil); seat >= 0 {
			d.seats[seat] = p
		}
	}
	if seat < 0 {
		seat, p.waits, d.crowded = len(d.seats), true, true
	}
	d.seatOf[path] = int32(seat)
	p.paths = append(p.paths, path)
	return nil
}

// play gives a partition's writer the rows that were held for it.
func (d *dealer) play(p *partition) error {
	hand := p.hand
	if p.hand = nil; hand == nil {
		return nil
	}
	if err := d.startFile(p); err != nil {
		return err
	}
	if p.writer.Buffered() == 0 {
		p.writer.Economize(d.budget() / int64(d.seated()))
	}
	return d.write(p, hand)
}

// budget is the memory of all open row groups. The sorter needs some of it once rows wait.
func (d *dealer) budget() int64 {
	if d.crowded {
		return work.Memory(d.ctx) / 8
	}
	return work.Memory(d.ctx) / 4
}

func (d *dealer) seated() (n int) {
	for _, p := range d.seats {
		if p != nil {
			n++
		}
	}
	return max(n, 1)
}

// buffered is the memory of the partition's open row group.
func (p *partition) buffered() int64 {
	if p.writer == nil {
		return 0
	}
	return p.writer.Buffered()
}

func (p *partition) memory() int64 {
	if p.hand == nil {
		return p.buffered()
	}
	return p.buffered() + plainSize(p.hand)
}

// relieve keeps the open row groups within their share of memory, and frees seats for
// input that comes one partition after another.
func (d *dealer) relieve(idle func(seat int) bool) error {
	for {
		var total, most int64
		var largest *partition
		for _, p := range d.seats {
			if p != nil {
				memory := p.memory()
				if total += memory; memory > most {
					largest, most = p, memory
				}
			}
		}
		if total <= d.budget() {
			break
		}
		err := d.play(largest)
		if err == nil && largest.writer != nil {
			err = largest.writer.FlushRowGroup()
		}
		if err != nil {
			return err
		}
	}
	if d.interleaved || slices.Contains(d.seats[:d.allowed*3/4], nil) {
		return nil
	}
	return d.vacate(func(seat int) bool {
		p := d.seats[seat]
		return idle(seat) && (p.writer == nil && p.hand == nil || p.writer != nil && p.writer.Size() >= leavingBytes)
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
	return work.Each(d.ctx, len(leaving), func(_, i int) error {
		if err := d.play(leaving[i]); err != nil {
			return err
		}
		return d.endFile(leaving[i])
	})
}
