package encoding

import (
	"fmt"
	"math"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
)

// MaxBytes is the most that the values of one vector may take. With a page on top,
// their offsets still fit in 32 bits.
const MaxBytes = math.MaxInt32

// ErrTooLarge reports that values would pass MaxBytes.
var ErrTooLarge = errs.Unsupportedf("one row holds more than the limit of 2 GiB in a column")

// Values decodes the values of one column's pages, in any encoding but the dictionary's.
// The zero value is ready for Reset.
type Values struct {
	encoding format.Encoding
	width    int
	boolean  bool
	data     []byte
	at       int // the next value of BYTE_STREAM_SPLIT
	bits     Hybrid
	deltas   *deltaStrings
}

// Reset starts on a page's values.
func (d *Values) Reset(encoding format.Encoding, t column.Type, data []byte) (err error) {
	d.encoding, d.width, d.boolean, d.data, d.at = encoding, t.Width(), t.Physical == column.Boolean, padded(data), 0
	integer := t.Physical == column.Int32 || t.Physical == column.Int64
	switch {
	case encoding == format.Plain && d.boolean:
		d.bits.resetPacked(d.data, 1)
	case encoding == format.Plain:
	case encoding == format.RLE && d.boolean && len(data) == 0:
		d.bits = Hybrid{}
	case encoding == format.RLE && d.boolean:
		_, err = d.bits.ResetPrefixed(d.data, 1)
	case encoding == format.DeltaBinaryPacked && integer:
		err = d.delta().lengths.reset(d.data)
	case encoding == format.DeltaLengthByteArray && t.Physical == column.ByteArray:
		err = d.delta().reset(d.data, false)
	case encoding == format.DeltaByteArray && t.Physical >= column.ByteArray:
		err = d.delta().reset(d.data, true)
	case encoding == format.ByteStreamSplit && d.width > 0 && !d.boolean:
		if len(data)%d.width != 0 {
			err = errShort
		}
	case encoding >= format.ALP:
		err = errs.Unsupportedf("the %s encoding is not supported", encoding)
	default:
		err = fmt.Errorf("the %s encoding does not apply to %s", encoding, format.Type(t.Physical))
	}
	return err
}

func (d *Values) delta() *deltaStrings {
	if d.deltas == nil {
		d.deltas = new(deltaStrings)
	}
	return d.deltas
}

// Read appends n values to dst, or passes them if dst is nil.
func (d *Values) Read(dst *column.Values, n int) error {
	switch {
	case n == 0:
		return nil
	case dst != nil && len(dst.Data)+n*d.width > MaxBytes:
		return ErrTooLarge
	case d.boolean && dst == nil:
		return d.bits.Skip(n)
	case d.boolean:
		var added []byte
		dst.Data, added = column.Extend(dst.Data, n)
		return d.bits.Levels(added, 1)
	case d.encoding == format.DeltaBinaryPacked:
		return d.deltas.lengths.integers(dst, n)
	case d.encoding == format.DeltaLengthByteArray:
		return d.deltas.whole(dst, n)
	case d.encoding == format.DeltaByteArray:
		return d.deltas.prefixed(dst, n)
	case d.encoding == format.ByteStreamSplit:
		return d.joinStreams(dst, n)
	case d.width == 0 && dst == nil:
		return d.skipStrings(n)
	case d.width == 0:
		return d.plainStrings(dst, n)
	case n*d.width > len(d.data):
		return errShort
	case dst != nil:
		dst.Data = append(dst.Data, d.data[:n*d.width]...)
	}
	d.data = d.data[n*d.width:]
	return nil
}

func extendOffsets(v *column.Values, n int) (ends []uint32) {
	if len(v.Offsets) == 0 {
		v.Offsets = append(slices.Grow(v.Offsets, n+1), 0)
	}
	v.Offsets, ends = column.Extend(v.Offsets, n)
	return ends
}

func (d *Values) plainStrings(dst *column.Values, n int) error {
	if 4*n > len(d.data) {
		return errShort
	}
	// Short strings are moved as a block of fixed size, which is quicker than a call.
	const block = 32
	ends := extendOffsets(dst, n)
	src, size, from := d.data[:len(d.data)+Padding], len(d.data), 0
	out, to := dst.Data[:cap(dst.Data)], len(dst.Data)
	for i := range ends {
		head := (*[4 + block]byte)(src[from:])
		length := int(le.Uint32(head[:]))
		if from += 4 + length; from > size {
			return errShort
		}
		if to+length+block > len(out) {
			out = slices.Grow(out[:to], length+block+to/2)
			out = out[:cap(out)]
		}
		if length <= block {
			target := (*[block]byte)(out[to:])
			*(*[16]byte)(target[:]) = [16]byte(head[4:])
			*(*[16]byte)(target[16:]) = [16]byte(head[20:])
		} else {
			copy(out[to:], src[from-length:from])
		}
		to += length
		ends[i] = uint32(to)
	}
	dst.Data, d.data = out[:to], d.data[from:]
	return nil
}

func (d *Values) skipStrings(n int) error {
	src, size, from := d.data[:len(d.data)+Padding], len(d.data), 0
	for range n {
		if from += 4 + int(le.Uint32(src[from:])); from > size {
			return errShort
		}
	}
	d.data = d.data[from:]
	return nil
}

// joinStreams undoes BYTE_STREAM_SPLIT, which stores every value's first byte, then every second.
func (d *Values) joinStreams(dst *column.Values, n int) error {
	stride, from := len(d.data)/d.width, d.at
	if d.at += n; d.at > stride {
		return errShort
	}
	if dst == nil {
		return nil
	}
	var out []byte
	dst.Data, out = column.Extend(dst.Data, n*d.width)
	stream := func(k int) []byte { return d.data[k*stride+from:][:n] }
	k := 0
	for ; k+4 <= d.width; k += 4 {
		s0, s1, s2, s3 := stream(k), stream(k+1), stream(k+2), stream(k+3)
		for i := range s0 {
			le.PutUint32(out[i*d.width+k:], uint32(s0[i])|uint32(s1[i])<<8|uint32(s2[i])<<16|uint32(s3[i])<<24)
		}
	}
	for ; k < d.width; k++ {
		for i, b := range stream(k) {
			out[i*d.width+k] = b
		}
	}
	return nil
}
