package parquet

import (
	"slices"
	"strings"
)

// The writers that have ways or faults to allow for.
const (
	inlay      = "inlay"
	polars     = "Polars"
	parquetMR  = "parquet-mr"
	parquetCPP = "parquet-cpp" // later versions call themselves parquet-cpp-arrow
)

// writerVersion is a parsed created_by. A version that is missing counts as the oldest.
type writerVersion struct {
	name    string
	version [3]int
}

// parseWriter reads text like "parquet-mr version 1.8.0-SNAPSHOT (build 0fda28a)".
func parseWriter(createdBy string) (w writerVersion) {
	name, rest, _ := strings.Cut(createdBy, " ")
	w.name = name
	part := 0
	for _, c := range strings.TrimPrefix(rest, "version ") {
		switch {
		case c >= '0' && c <= '9':
			w.version[part] = 10*w.version[part] + int(c-'0')
		case c == '.' && part < len(w.version)-1:
			part++
		default:
			return w
		}
	}
	return w
}

func (w writerVersion) before(name string, major, minor, patch int) bool {
	return w.name == name && slices.Compare(w.version[:], []int{major, minor, patch}) < 0
}

// ShortChunkSizes reports whether the file's writer, parquet-mr up to 1.2.8, left the header of
// each dictionary page out of its chunk's size. Chunk.Extent allows for that.
func (f *File) ShortChunkSizes() bool { return f.writer.before(parquetMR, 1, 2, 9) }
