//go:build !amd64 || purego

package csv

func classify(out []classes, text []byte, delimiter byte) { classifyPortable(out, text, delimiter) }

func flatten(out []uint32, masks []uint64, base uint32) { flattenPortable(out, masks, base) }

func (d *dictionary) lookup(c cells, out []int32, row int) (int, int32) {
	return d.lookupPortable(c, out, row)
}

func readDoubles(c cells, out []uint64, row int, point byte) (n int, shapes uint64) {
	return doublesPortable(c, out, row, point)
}
