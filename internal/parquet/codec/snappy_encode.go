package codec

import (
	"slices"

	"github.com/klauspost/compress/s2"
)

// compressSnappy appends a Snappy block.
func compressSnappy(dst, src []byte, hint Hint) []byte {
	dst = slices.Grow(dst, max(s2.MaxEncodedLen(len(src)), len(src)+len(src)/16+64))
	room := dst[len(dst):cap(dst)]
	if hint.Width == 8 {
		if n, suits := trySnappyWords(room, src); suits {
			return dst[:len(dst)+n]
		}
	}
	return dst[:len(dst)+len(s2.EncodeSnappy(room, src))]
}
