//go:build !purego

package write

import (
	"golang.org/x/sys/cpu"

	"github.com/inlay/inlay/internal/column"
)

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

// narrowDoubles returns a few of the values, with the same extremes, and with a NaN if they have one.
func narrowDoubles(values *column.Values) *column.Values {
	if !cpu.X86.HasAVX2 || values.Len() < 64 {
		return values
	}
	var lanes [16]float64
	laneExtremesAVX2(column.As[float64](values.Data), &lanes)
	return &column.Values{Width: 8, Data: column.Bytes(lanes[:])}
}

// laneExtremesAVX2 takes at least eight values, and gives the least and greatest of each of eight lanes.
//
//go:noescape
func laneExtremesAVX2(values []float64, lanes *[16]float64)
