package avro

import (
	"errors"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// windowBytes is how much of a large block is held, unless one row needs more.
const windowBytes = 2 << 20

// largeBlock decodes a block as it is unpacked. Some writers put a whole table in one.
type largeBlock struct {
	content io.Reader // nil once it has ended
	window  []byte
	rows    int64 // that are left
}

func (l *largeBlock) fill(size int) error {
	have := len(l.window)
	if l.content == nil || have >= size {
		return nil
	}
	l.window = slices.Grow(l.window, size-have)[:size]
	var err error
	for have < size && err == nil { // io.ReadFull would report the block's end as it does a stream that is cut short.
		var n int
		n, err = l.content.Read(l.window[have:])
		have += n
	}
	if l.window = l.window[:have]; err == io.EOF {
		l.content, err = nil, nil
	}
	return err
}

func (l *largeBlock) ended() bool { return l.rows == 0 && l.content == nil && len(l.window) == 0 }

// next decodes the rows that start in the first half of the window into an empty batch.
// If the last of them runs past its end, it starts again with a larger one.
func (l *largeBlock) next(nodes []*node, b *column.Batch) *errs.Data {
	for size := windowBytes; ; size *= 2 {
		if err := l.fill(size); err != nil {
			return &errs.Data{Row: 1, Err: errUnpack(err)}
		}
		d := decoder{batch: b}
		used, failure := d.rows(nodes, l.window, l.rows, size/2)
		switch {
		case failure == nil:
			l.rows, l.window = l.rows-int64(b.Rows), l.window[:copy(l.window, l.window[used:])]
			return nil
		case l.content == nil || !errors.Is(failure.Err, errShort):
			return failure
		case size >= maxHeldBytes:
			failure.Err = errLargeRow
			return failure
		}
		b.Reset()
	}
}
