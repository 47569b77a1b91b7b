package dataset

import (
	"cmp"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/work"
)

// A partition's share of a span is a row group of its own from either of these sizes on.
// Smaller shares are gathered, to be joined with those of later spans.
const (
	ownGroupRows  = 16 << 10
	ownGroupBytes = 1 << 20
)

// routeRows is how many rows of a span's keys are decoded at a time.
const routeRows = 16 << 10

// dealSpan deals a stored row group column by column, unless too much of it would have to be gathered.
func (d *dealer) dealSpan(s parquet.Span) error {
	if err := d.allowLargeShares(s); err != nil {
		return err
	}
	shares, numbers := make([]write.Share, len(d.seats)+1), column.Vector{Values: column.Values{Width: 4}}
	if err := d.routeSpan(s, shares, &numbers); err != nil {
		return err
	}
	stored := func(seat int) int64 {
		return int64(float64(s.StoredSize()) * float64(shares[seat].Rows) / float64(s.Rows()))
	}
	owns, gathered := make([]bool, len(shares)), 0
	for seat, share := range shares {
		if owns[seat] = seat < len(d.seats) && (share.Rows >= ownGroupRows || stored(seat) >= ownGroupBytes); !owns[seat] {
			gathered += share.Rows
		}
	}
	if float64(gathered)*decodedRowBytes(s) > float64(work.Memory(d.ctx)/8) {
		return column.Each(s.Reader(d.ctx), d.dealBatch)
	}
	hands := make([]*column.Batch, len(shares))
	for seat := range shares {
		share := &shares[seat]
		if owns[seat] {
			p := d.seats[seat]
			if err := cmp.Or(d.play(p), d.makeRoom(p, stored(seat))); err != nil {
				return err
			}
			share.Writer = p.writer
		} else if share.Rows > 0 {
			share.Batch = d.handOf(seat, share.Rows)
			hands[seat] = share.Batch
		}
	}
	if waiting := hands[len(d.seats)]; waiting != nil {
		waiting.Columns[len(d.leaves)] = numbers
	}
	if err := write.Scatter(d.ctx, s, d.leaves, d.owners, shares); err != nil {
		return err
	}
	return d.handOut(hands, func(seat int) int { return shares[seat].Rows }, len(d.owners))
}

// allowLargeShares gives a wide table a seat for each partition, if they are so few that their
// shares of a span become row groups at once, and none stays open.
func (d *dealer) allowLargeShares(s parquet.Span) error {
	most := min(int(s.StoredSize()/(4*ownGroupBytes)), len(d.seats))
	if most <= d.allowed {
		return nil
	}
	err := d.readKeys(s, func(rows int, vector func(key int) *column.Vector) error {
		d.router.route(rows, vector)
		return nil
	})
	if d.router.count() <= most {
		d.allowed = most
	}
	return err
}

// routeSpan sets the seat of each row, counts each seat's rows, and numbers those that wait.
func (d *dealer) routeSpan(s parquet.Span, shares []write.Share, numbers *column.Vector) error {
	d.owners, _ = column.Extend(d.owners[:0], int(s.Rows()))
	rest := d.owners
	return d.readKeys(s, func(rows int, vector func(key int) *column.Vector) error {
		paths, err := d.route(rows, vector)
		for row, path := range paths {
			seat := d.seatOf[path]
			rest[row] = uint8(seat)
			if shares[seat].Rows++; int(seat) == len(d.seats) {
				d.addNumber(numbers, path)
			}
		}
		rest = rest[rows:]
		return err
	})
}

// readKeys decodes a span's keys, some rows at a time.
func (d *dealer) readKeys(s parquet.Span, use func(rows int, vector func(key int) *column.Vector) error) error {
	keys, vectors := make([]*parquet.SpanColumn, len(d.Keys)), make([]column.Vector, len(d.Keys))
	for i, f := range d.Keys {
		keys[i] = s.Column(f.First)
		defer keys[i].Close()
	}
	for left := int(s.Rows()); left > 0; left -= routeRows {
		rows := min(left, routeRows)
		for i, key := range keys {
			vectors[i].Reset(d.Keys[i])
			for vectors[i].Len < rows {
				v, _, err := key.Next(rows - vectors[i].Len)
				if err != nil {
					return err
				}
				vectors[i].Append(d.Keys[i], &v)
			}
		}
		if err := use(rows, func(key int) *column.Vector { return &vectors[key] }); err != nil {
			return err
		}
	}
	return nil
}

// decodedRowBytes estimates the memory of a row without dictionaries. For text that is coded it is a guess.
func decodedRowBytes(s parquet.Span) (size float64) {
	const text = 32
	for i, leaf := range s.Schema().Leaves {
		width := float64(cmp.Or(leaf.Type.Width(), text))
		if c, ok := s.Source(i); ok {
			m := &c.Meta.MetaData
			width = max(width*float64(m.NumValues), float64(m.TotalUncompressedSize)) / float64(c.Rows())
		}
		size += width
	}
	return size
}
