package format

// Arena is the memory of a decoded footer's schema and chunks, which may number millions.
// The zero value is ready.
type Arena struct {
	elements  slab[SchemaElement]
	chunks    slab[ColumnChunk]
	encodings slab[Encoding]
	strings   slab[string]
	int64s    slab[int64]
	pageStats slab[PageEncodingStats]
	sizeStats slab[SizeStatistics]
}

// Reset makes the memory available again. What was decoded into it must no longer be used.
func (a *Arena) Reset() {
	a.elements.reset()
	a.chunks.reset()
	a.encodings.reset()
	a.strings.reset()
	a.int64s.reset()
	a.pageStats.reset()
	a.sizeStats.reset()
}

type slab[T any] struct {
	block, free []T
	used        int
}

// cut takes n zero elements, and never returns nil. Blocks grow with use, up to a limit.
func (s *slab[T]) cut(n int) []T {
	if n > len(s.free) || s.free == nil {
		s.block = make([]T, max(n, min(s.used, 512)))
		s.free = s.block
	}
	part := s.free[:n:n]
	s.free, s.used = s.free[n:], s.used+n
	return part
}

// reset leaves one block that holds a footer like the last.
func (s *slab[T]) reset() {
	if s.used > len(s.block) {
		s.block = make([]T, s.used)
	} else {
		clear(s.block[:len(s.block)-len(s.free)])
	}
	s.free, s.used = s.block, 0
}
