package csv

import (
	"math"
	"math/bits"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/guess"
	"github.com/inlay/inlay/internal/parse"
)

// A fastPath appends the values of the rows from row up to end while they have the commonest
// spelling of the column's type, tallies them, and returns the row that it stopped at.
type fastPath func(d *decoder, c cells, v *column.Values, row, end int) int

func chooseFastPath(t column.Type) fastPath {
	switch {
	case t == column.Int64Type:
		return (*decoder).integers
	case t == column.DoubleType:
		return (*decoder).doubles
	case t.Logical == column.Timestamp:
		return (*decoder).timestamps
	case t == column.StringType:
		return (*decoder).texts
	}
	return nil
}

// lastBytes[n] keeps the last n bytes of a word, or all of them.
var lastBytes = [32]uint64{
	0, 0xFF << 56, 0xFFFF << 48, 0xFFFFFF << 40, 0xFFFFFFFF << 32, 0xFFFFFFFFFF << 24, 0xFFFFFFFFFFFF << 16, 0xFFFFFFFFFFFFFF << 8,
	1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1,
}

// digitsBefore loads the values of the last n bytes before end, or of eight if there are more.
func (c cells) digitsBefore(end, n int) uint64 {
	return (c.word(end-8) ^ parse.Zeros) & lastBytes[n&31]
}

// longDigits reads the 9 to 19 digits before end. wrong is not zero if any is no digit.
func (c cells) longDigits(end, n int) (value, wrong uint64) {
	low, middle := c.digitsBefore(end, 8), c.digitsBefore(end-8, n-8)
	value, wrong = parse.EightDigits(middle)*1e8+parse.EightDigits(low), parse.NonDigits(low)|parse.NonDigits(middle)
	if n > 16 {
		high := c.digitsBefore(end-16, n-16)
		value, wrong = value+parse.EightDigits(high)*1e16, wrong|parse.NonDigits(high)
	}
	return value, wrong
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (d *decoder) integers(c cells, v *column.Values, row, end int) int {
	data, added := column.Extend(v.Data, 8*(end-row))
	out := column.As[int64](added)
	n, longest, signs := 0, 0, 0
	for ; n < len(out); n++ {
		from, size := c.bare(row + n)
		minus := bit(c.at(from) == '-')
		from, size = from+minus, size-minus
		if uint(size-1) >= 19 || size > 1 && c.at(from) == '0' {
			break
		}
		word := c.digitsBefore(from+size, size)
		value, wrong := parse.EightDigits(word), parse.NonDigits(word)
		if size > 8 {
			if value, wrong = c.longDigits(from+size, size); value >= 1<<53 {
				wrong |= value >> 63
				// An integer has a faithful double only if that is exact.
				d.run.NoDouble = d.run.NoDouble || wrong == 0 && bits.Len64(value)-bits.TrailingZeros64(value) > 53
			}
		}
		if wrong != 0 {
			break
		}
		out[n] = int64(value) ^ int64(-minus) + int64(minus)
		longest, signs = max(longest, size-bit(value == 0)), signs|minus
	}
	v.Data = data[:len(v.Data)+8*n]
	d.run.Whole, d.run.Forms = max(d.run.Whole, int32(longest)), d.run.Forms|parse.Form(signs)*parse.Minus
	d.run.Integers = d.run.Integers || n > 0
	return row + n
}

func (d *decoder) doubles(c cells, v *column.Values, row, end int) int {
	point := byte('.')
	if d.parser.Style == guess.DecimalComma {
		point = ','
	}
	data, added := column.Extend(v.Data, 8*(end-row))
	n, shapes := readDoubles(c, column.As[uint64](added), row, point)
	v.Data, d.shapes = data[:len(v.Data)+8*n], d.shapes|shapes
	// Only short, positive fractions can be versions.
	if d.shapes&^(0b111|1<<30|0b110<<32) == 0 {
		for i := 0; i < n && !d.run.Tenth; i++ {
			from, size := c.bare(row + i)
			d.run.Tenth = size > 3 && string(c.bytes(from+size-3, 3)) == ".10" && c.at(from) != '0'
		}
	}
	return row + n
}

// doublesPortable reads up to seven digits, and then perhaps a decimal mark and more, 19 in all.
func doublesPortable(c cells, out []uint64, row int, point byte) (n int, shapes uint64) {
	for ; n < len(out); n++ {
		from, size := c.bare(row + n)
		minus := bit(c.at(from) == '-')
		from, size = from+minus, size-minus
		word := c.word(from) ^ parse.Zeros
		whole := bits.TrailingZeros64(parse.NonDigits(word)) >> 3
		scale, zero := size-whole-1, bit(word&0xFF == 0)
		if uint(whole-1) >= 7 || whole&^1*zero != 0 || whole-zero+scale > 19 {
			break
		}
		if scale == -1 {
			scale = 0
		} else if scale <= 0 || c.at(from+whole) != point {
			break
		}
		mantissa := parse.EightDigits(word<<((64-8*whole)&63)) * parse.Pow10[scale]
		var value float64
		if scale <= 8 {
			word = c.digitsBefore(from+size, scale)
			if parse.NonDigits(word) != 0 {
				break
			}
			value = float64(int64(mantissa+parse.EightDigits(word))) / parse.ExactPowers[scale]
		} else {
			fraction, wrong := c.longDigits(from+size, scale)
			var faithful, decided bool
			if value, faithful, decided = parse.ScaleLong(mantissa+fraction, -scale); wrong != 0 || !faithful || !decided || mantissa+fraction == 0 {
				break
			}
		}
		out[n] = math.Float64bits(value) | uint64(minus)<<63
		ungrouped := bit(scale > 0) & (bit(scale != 3) | whole>>2 | zero)
		shapes |= 1<<((whole-zero)&63) | 1<<((32+scale)&63) | uint64(minus<<31|ungrouped<<30)
	}
	return n, shapes
}

func (d *decoder) texts(c cells, v *column.Values, row, end int) int {
	if len(v.Offsets) == 0 {
		v.Offsets = append(v.Offsets, 0)
	}
	offsets, out := column.Extend(v.Offsets, end-row)
	n, data := 0, v.Data
	for ; n < len(out); n++ {
		from, size := c.span(row + n)
		data = column.Reserve(data, size)
		switch first := c.at(from); {
		case size == 0 || first == ' ' && d.spaced || d.nullSizes>>(size&63)&1 != 0:
			v.Data, v.Offsets = data, offsets[:len(v.Offsets)+n]
			return row + n
		case first != '"':
			data = append(data, c.bytes(from, size)...)
		case d.escapes:
			data = appendUnquoted(data, c.bytes(from, size))
		default:
			data = append(data, c.bytes(from+1, size-2)...)
		}
		out[n] = uint32(len(data))
	}
	v.Data, v.Offsets = data, offsets
	return end
}

// tallyFastPaths moves what the fast paths saw to the tally.
func (d *decoder) tallyFastPaths() {
	if shapes := d.shapes; shapes != 0 {
		d.run.Whole, d.run.Scale = int32(bits.Len16(uint16(shapes))-1), int32(bits.Len64(shapes)-33)
		d.run.Forms = parse.Form(shapes>>31&1)*parse.Minus | parse.Form(bit(d.run.Scale > 0))*parse.Point
		d.run.Ungrouped, d.run.Integers, d.run.OneDecimal = shapes>>30&1 != 0, shapes>>32&1 != 0, shapes>>33&1 != 0
	}
	if d.run != (guess.Run{}) {
		d.tally.AddRun(d.run, d.parser.Style)
	}
	if d.moments != 0 {
		d.tally.AddMoments(d.moments)
	}
}
