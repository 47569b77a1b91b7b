package arrowio

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// resizeDecimals gives two's-complement integers another width, and another byte order if asked. It fills out.
func resizeDecimals(out []byte, in *column.Values, width int, fromBigEndian, toBigEndian bool) ([]byte, error) {
	if min(in.Width, width) >= 4 && max(in.Width, width) <= 16 {
		return out, resizeShortDecimals(out, in, width, fromBigEndian, toBigEndian)
	}
	var little []byte
	for i := range in.Len() {
		if little = append(little[:0], in.At(i)...); fromBigEndian {
			slices.Reverse(little)
		}
		var sign byte
		if len(little) > 0 {
			sign = byte(int8(little[len(little)-1]) >> 7)
		}
		for len(little) < width {
			little = binary.LittleEndian.AppendUint32(little, uint32(int32(int8(sign))))
		}
		if (little[width-1]^sign)>>7 != 0 || slices.ContainsFunc(little[width:], func(b byte) bool { return b != sign }) {
			return nil, errRange
		}
		target := out[i*width:][:width]
		if copy(target, little); toBigEndian {
			slices.Reverse(target)
		}
	}
	return out, nil
}

// resizeShortDecimals moves values of 4 to 16 bytes as two numbers each, which may overlap.
func resizeShortDecimals(out []byte, in *column.Values, width int, fromBigEndian, toBigEndian bool) error {
	for i := range in.Len() {
		low, high := loadDecimal(in.Data[i*in.Width:][:in.Width], fromBigEndian)
		target := out[i*width:][:width]
		if storeDecimal(target, low, high, toBigEndian); width < in.Width {
			if keptLow, keptHigh := loadDecimal(target, toBigEndian); keptLow != low || keptHigh != high {
				return errRange
			}
		}
	}
	return nil
}

func loadDecimal(value []byte, bigEndian bool) (low uint64, high int64) {
	le, n := binary.LittleEndian, len(value)
	if n >= 8 {
		bottom, top := le.Uint64(value), le.Uint64(value[n-8:])
		if bigEndian {
			bottom, top = bits.ReverseBytes64(top), bits.ReverseBytes64(bottom)
		}
		return bottom, int64(top) >> min(128-8*n, 63)
	}
	bottom, top := le.Uint32(value), le.Uint32(value[n-4:])
	if bigEndian {
		bottom, top = bits.ReverseBytes32(top), bits.ReverseBytes32(bottom)
	}
	whole := int64(int32(top))<<(8*n-32) | int64(bottom)
	return uint64(whole), whole >> 63
}

func storeDecimal(target []byte, low uint64, high int64, bigEndian bool) {
	le, n := binary.LittleEndian, len(target)
	if n >= 8 {
		bottom, top := low, uint64(high)<<(128-8*n)|low>>(8*n-64)
		if bigEndian {
			bottom, top = bits.ReverseBytes64(top), bits.ReverseBytes64(bottom)
		}
		le.PutUint64(target, bottom)
		le.PutUint64(target[n-8:], top)
		return
	}
	bottom, top := uint32(low), uint32(low>>(8*n-32))
	if bigEndian {
		bottom, top = bits.ReverseBytes32(top), bits.ReverseBytes32(bottom)
	}
	le.PutUint32(target, bottom)
	le.PutUint32(target[n-4:], top)
}
