package pagezstd

import "encoding/binary"

var littleEndian = binary.LittleEndian

// bitWriter appends bits from the least significant up.
type bitWriter struct {
	out  []byte
	bits uint64
	n    uint
}

// add appends the n low bits of value, at most 56, whose other bits are zero.
func (w *bitWriter) add(value uint64, n uint) {
	w.bits |= value << w.n
	w.n += n
	whole := w.n / 8
	w.out = littleEndian.AppendUint64(w.out, w.bits)[:len(w.out)+int(whole)]
	w.bits >>= 8 * whole
	w.n %= 8
}

// pad fills the last byte with zeros.
func (w *bitWriter) pad() []byte {
	if w.n > 0 {
		return append(w.out, byte(w.bits))
	}
	return w.out
}

// mark ends a stream that is read backward, with the bit by which a reader finds its end.
func (w *bitWriter) mark() []byte {
	w.add(1, 1)
	return w.pad()
}
