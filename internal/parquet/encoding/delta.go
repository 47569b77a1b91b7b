package encoding

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/parquet-go/bitpack"

	"github.com/inlay/inlay/internal/column"
)

var errDelta = errors.New("its delta encoding is malformed")

// deltaStep is how many integers are decoded at a time. It is a multiple of 8.
const deltaStep = 256

// delta decodes DELTA_BINARY_PACKED. 32-bit values are the low halves of its results.
type delta struct {
	blocks
	last   int64
	ready  []int64
	buffer [deltaStep]int64
}

// blocks walks the miniblocks of a delta stream.
type blocks struct {
	rest               []byte
	miniblocks, length int // per block; values per miniblock
	left               int // values not yet unpacked
	minDelta           int64
	widths             []byte // of the block's later miniblocks
	mini               []byte // with padding
	width              uint
	inMini             int
}

func (d *delta) reset(data []byte) error {
	d.blocks, d.ready = blocks{rest: padded(data)}, nil
	if len(data) == 0 {
		return nil
	}
	var header [3]int
	for i := range header {
		value, n := binary.Uvarint(d.rest)
		if n <= 0 || value > math.MaxInt32 {
			return errDelta
		}
		header[i], d.rest = int(value), d.rest[n:]
	}
	first, n := binary.Varint(d.rest)
	if n <= 0 || header[0] == 0 || header[1] == 0 || header[0]%(8*header[1]) != 0 {
		return errDelta
	}
	d.rest, d.miniblocks, d.length = d.rest[n:], header[1], header[0]/header[1]
	if header[2] > 0 {
		d.last, d.buffer[0], d.ready, d.left = first, first, d.buffer[:1], header[2]-1
	}
	return nil
}

func (b *blocks) nextMiniblock() error {
	if len(b.widths) == 0 {
		minDelta, n := binary.Varint(b.rest)
		if n <= 0 || b.miniblocks > len(b.rest)-n {
			return errShort
		}
		b.minDelta, b.widths, b.rest = minDelta, b.rest[n:n+b.miniblocks], b.rest[n+b.miniblocks:]
	}
	b.width, b.widths, b.inMini = uint(b.widths[0]), b.widths[1:], min(b.length, b.left)
	if b.width > 64 {
		return errWidth
	}
	if (b.inMini*int(b.width)+7)/8 > len(b.rest) {
		return errShort
	}
	b.mini = b.rest[:len(b.rest)+Padding]
	b.rest = b.rest[min(b.length/8*int(b.width), len(b.rest)):]
	return nil
}

// after returns what follows the stream. It works on a copy, and so consumes nothing.
func (b blocks) after() ([]byte, error) {
	for ; b.left > 0; b.left -= b.inMini {
		if err := b.nextMiniblock(); err != nil {
			return nil, err
		}
	}
	return b.rest, nil
}

// peek returns between one and most of the next values.
func (d *delta) peek(most int) ([]int64, error) {
	if len(d.ready) == 0 {
		if err := d.refill(); err != nil {
			return nil, err
		}
	}
	return d.ready[:min(most, len(d.ready))], nil
}

// next is peek that also consumes the values.
func (d *delta) next(most int) ([]int64, error) {
	values, err := d.peek(most)
	d.ready = d.ready[len(values):]
	return values, err
}

func (d *delta) refill() error {
	if d.left == 0 {
		return errShort
	}
	if d.inMini == 0 {
		if err := d.nextMiniblock(); err != nil {
			return err
		}
	}
	values := d.buffer[:min(d.inMini, deltaStep)]
	if d.width == 0 {
		clear(values)
	} else {
		bitpack.Unpack(values, d.mini, d.width)
	}
	last, minDelta := d.last, d.minDelta
	for i, step := range values {
		last += minDelta + step
		values[i] = last
	}
	d.mini = d.mini[len(values)/8*int(d.width):]
	d.last, d.ready, d.inMini, d.left = last, values, d.inMini-len(values), d.left-len(values)
	return nil
}

// integers appends n values to dst, or passes them if dst is nil.
func (d *delta) integers(dst *column.Values, n int) error {
	for n > 0 {
		values, err := d.next(n)
		switch n -= len(values); {
		case err != nil:
			return err
		case dst == nil:
		case dst.Width == 8:
			dst.Data = append(dst.Data, column.Bytes(values)...)
		default:
			var added []byte
			dst.Data, added = column.Extend(dst.Data, 4*len(values))
			narrow := column.As[int32](added)[:len(values)]
			for i, value := range values {
				narrow[i] = int32(value)
			}
		}
	}
	return nil
}

// deltaStrings decodes DELTA_LENGTH_BYTE_ARRAY, and with prefixes DELTA_BYTE_ARRAY.
type deltaStrings struct {
	prefixes, lengths delta
	data              []byte
	// previous outlives a page, because parquet-mr before 1.8 took a page's first prefix from the last page.
	previous []byte
}

func (d *deltaStrings) reset(data []byte, prefixed bool) (err error) {
	if prefixed {
		if err = d.prefixes.reset(data); err != nil {
			return err
		}
		if data, err = d.prefixes.after(); err != nil {
			return err
		}
	}
	if err = d.lengths.reset(data); err == nil {
		d.data, err = d.lengths.after()
	}
	return err
}

func (d *deltaStrings) whole(dst *column.Values, n int) error {
	for n > 0 {
		lengths, err := d.lengths.next(n)
		if err != nil {
			return err
		}
		total := 0
		for _, length := range lengths {
			if total += int(uint32(length)); total > len(d.data) {
				return errShort
			}
		}
		if dst != nil {
			end, ends := uint32(len(dst.Data)), extendOffsets(dst, len(lengths))
			for i, length := range lengths {
				end += uint32(length)
				ends[i] = end
			}
			dst.Data = append(dst.Data, d.data[:total]...)
		}
		d.data, n = d.data[total:], n-len(lengths)
	}
	return nil
}

func (d *deltaStrings) prefixed(dst *column.Values, n int) error {
	for n > 0 {
		prefixes, err := d.prefixes.peek(n)
		if err != nil {
			return err
		}
		lengths, err := d.lengths.next(len(prefixes))
		if err != nil {
			return err
		}
		d.prefixes.ready, n = d.prefixes.ready[len(lengths):], n-len(lengths)
		for i := range lengths {
			prefix, length := int(uint32(prefixes[i])), int(uint32(lengths[i]))
			if prefix > len(d.previous) || length > len(d.data) {
				return errDelta
			}
			d.previous, d.data = append(d.previous[:prefix], d.data[:length]...), d.data[length:]
			switch {
			case dst == nil:
			case dst.Width > 0 && len(d.previous) != dst.Width:
				return errDelta
			case len(dst.Data)+len(d.previous) > MaxBytes:
				return ErrTooLarge
			default:
				dst.Add(d.previous)
			}
		}
	}
	return nil
}
