//go:build !purego

package csv

import (
	"golang.org/x/sys/cpu"

	"github.com/inlay/inlay/internal/parse"
)

// vectorised stands for the CPUs since 2013, which have LZCNT too.
func vectorised() bool {
	return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT && cpu.X86.HasFMA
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

func readDoubles(c cells, out []uint64, row int, point byte) (n int, shapes uint64) {
	if vectorised() {
		return doublesAVX2(c, out, row, point, &parse.ExactPowers)
	}
	return doublesPortable(c, out, row, point)
}

//go:noescape
func doublesAVX2(c cells, out []uint64, row int, point byte, powers *[23]float64) (n int, shapes uint64)
