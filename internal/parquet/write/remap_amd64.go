//go:build !purego

package write

import "golang.org/x/sys/cpu"

// mapBlocks is mapKnown by blocks of eight. It stops before a block with an index that is
// unmapped or out of range.
func mapBlocks(out, in, remap []int32) int {
	switch {
	case !cpu.X86.HasAVX2 || len(remap) == 0:
		return 0
	case len(remap) > 8:
		return gatherAVX2(out, in, remap)
	}
	table := [8]int32{unmapped, unmapped, unmapped, unmapped, unmapped, unmapped, unmapped, unmapped}
	copy(table[:], remap)
	return permuteAVX2(out, in, &table)
}

//go:noescape
func gatherAVX2(out, in, remap []int32) int

//go:noescape
func permuteAVX2(out, in []int32, table *[8]int32) int
