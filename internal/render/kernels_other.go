//go:build !amd64 || purego

package render

func joinPieces(out []byte, at int, ends []int, runs []run) { joinPortable(out, at, ends, runs) }

func (s *byteSet) index(text []byte) int { return s.indexPortable(text) }

func putDoubles(*sheet, []float64) int { return 0 }

func (style) stringPutter() func(*sheet, []byte, []uint32) int { return nil }

func putIntegers(*sheet, []int64, int) int { return 0 }
