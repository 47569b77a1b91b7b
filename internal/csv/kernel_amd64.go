//go:build !purego

package csv

import "golang.org/x/sys/cpu"

func vectorised() bool {
	return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT
}

func classify(out []classes, text []byte, delimiter byte) {
	if vectorised() {
		classifyAVX2(out, text[:64*len(out)], delimiter)
	} else {
		classifyPortable(out, text, delimiter)
	}
}

func flatten(out []uint32, masks []uint64, base uint32) {
	if vectorised() {
		flattenBMI(out, masks, base)
	} else {
		flattenPortable(out, masks, base)
	}
}

//go:noescape
func classifyAVX2(out []classes, text []byte, delimiter byte)

//go:noescape
func flattenBMI(out []uint32, masks []uint64, base uint32)

func (d *dictionary) lookup(c cells, out []int32, row int) (int, int32) {
	if vectorised() {
		return lookupBMI(c, out, row, &d.slots[0], d.shift)
	}
	return d.lookupPortable(c, out, row)
}

//go:noescape
func lookupBMI(c cells, out []int32, row int, slots *slot, shift uint) (stop int, all int32)
