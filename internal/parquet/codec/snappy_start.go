package codec

import "encoding/binary"

// SnappyStart decodes as much of the start of a block as fits dst, and returns its length.
// src may be cut short. It stops early at damage, which only Decompress reports.
func SnappyStart(dst, src []byte) (d int) {
	const longestTag = 5
	_, s := binary.Uvarint(src)
	for s > 0 && d < len(dst) && s+longestTag <= len(src) {
		tag, operand := int(src[s]), uint64(binary.LittleEndian.Uint32(src[s+1:]))
		extra := [...]int{max(tag>>2-59, 0), 1, 2, 4}[tag&3]
		length, operand := uint64(tag>>2+1), operand&(1<<(8*extra)-1)
		switch s += 1 + extra; tag & 3 {
		case 0:
			if extra > 0 {
				length = operand + 1
			}
			n := copy(dst[d:], src[s:][:min(length, uint64(len(src)-s))])
			d, s = d+n, s+n
			continue
		case 1:
			length, operand = uint64(4+tag>>2&7), uint64(tag>>5<<8)|operand
		}
		if operand == 0 || operand > uint64(d) {
			break
		}
		for from, end := d-int(operand), min(d+int(length), len(dst)); d < end; {
			d += copy(dst[d:end], dst[from:d])
		}
	}
	return d
}
