//go:build !purego

package codec

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"
	"golang.org/x/sys/cpu"
)

// snappyMargin is the room that the kernel needs in its input and output, since it moves whole blocks.
const snappyMargin = 160

// decodeSnappy fills dst from a block whose header gives that length. Columns compress to many short
// elements in no regular order, so the kernel treats literals and copies alike, without a branch.
func decodeSnappy(dst, src []byte) error {
	if !cpu.X86.HasAVX2 {
		_, err := s2.Decode(dst, src)
		return err
	}
	_, s := binary.Uvarint(src)
	d, ok := 0, true
	for s < len(src) && ok {
		if len(src)-s > snappyMargin && len(dst)-d > snappyMargin {
			d, s = snappyElementsAVX2(dst[:len(dst)-snappyMargin], src[:len(src)-snappyMargin], d, s, &snappyTags)
		}
		d, s, ok = snappyElement(dst, src, d, s)
	}
	if !ok || d != len(dst) {
		return s2.ErrCorrupt
	}
	return nil
}

// snappyTag is what an element's first byte says. Its offset is the next two bytes & mask, plus high.
type snappyTag struct {
	length, mask, high, _ uint16
}

var snappyTags = func() (tags [256]snappyTag) {
	const unusual = 0xffff // a length that makes the kernel stop
	for tag := range uint16(len(tags)) {
		t := snappyTag{length: tag>>2 + 1}
		switch {
		case tag&3 == 0 && t.length <= 60:
			t.high = t.length // A literal passes the checks of a copy from just that far back.
		case tag&3 == 1:
			t = snappyTag{length: 4 + tag>>2&7, mask: 0xff, high: tag >> 5 << 8}
		case tag&3 == 2:
			t.mask = 0xffff
		default:
			t.length = unusual
		}
		tags[tag] = t
	}
	return tags
}()

// snappyElementsAVX2 decodes elements that start inside dst and src, and may touch snappyMargin bytes
// past both. It stops before one that is unusual or invalid, and returns the new positions.
//
//go:noescape
func snappyElementsAVX2(dst, src []byte, d, s int, tags *[256]snappyTag) (newD, newS int)

// snappyElement decodes any one element, with every check.
func snappyElement(dst, src []byte, d, s int) (newD, newS int, ok bool) {
	tag := int(src[s])
	extra := [...]int{max(tag>>2-59, 0), 1, 2, 4}[tag&3]
	if s++; extra > len(src)-s {
		return 0, 0, false
	}
	operand, length := 0, tag>>2+1
	for i, b := range src[s : s+extra] {
		operand |= int(b) << (8 * i)
	}
	switch s += extra; tag & 3 {
	case 0:
		if extra > 0 {
			length = operand + 1
		}
		if length > len(src)-s || length > len(dst)-d {
			return 0, 0, false
		}
		return d + copy(dst[d:], src[s:s+length]), s + length, true
	case 1:
		length, operand = 4+tag>>2&7, tag>>5<<8|operand
	}
	if operand == 0 || operand > d || length > len(dst)-d {
		return 0, 0, false
	}
	for from, end := d-operand, d+length; d < end; {
		d += copy(dst[d:end], dst[from:d])
	}
	return d, s, true
}
