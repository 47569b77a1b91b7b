package write

import (
	"cmp"
	"slices"
	"sort"

	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
)

// hold keeps a small row group in memory, undecoded. If more small rows follow it is joined
// to them, and if not it is copied.
func (w *Writer) hold(s parquet.Span) error {
	var ranges []storage.Range
	for leaf := range w.settings {
		c, ok := s.Source(leaf)
		if !ok {
			continue
		}
		pages, err := c.Extent()
		if err != nil {
			return err
		}
		bloom, err := optional(c.BloomExtent())
		if err != nil {
			return err
		}
		ranges = append(ranges, pages, bloom, c.ColumnIndexExtent(), c.OffsetIndexExtent())
	}
	kept, err := newExcerpt(s.File.Source, ranges, s.File.FooterOffset)
	if err != nil {
		return err
	}
	s.File = s.File.With(storage.FromReaderAt(s.File.Name, kept, s.File.Size))
	w.held = &s
	return nil
}

func (w *Writer) takeHeld() *deal {
	s := *w.held
	w.held = nil
	return &deal{writers: []*Writer{w}, spans: []parquet.Span{s}, inMemory: true}
}

func (w *Writer) copyHeld() error { return w.takeHeld().transfer() }

func (w *Writer) joinHeld() error {
	if w.held == nil {
		return nil
	}
	return w.takeHeld().decode()
}

// excerpt is some ranges of a file, in order. The bytes between them read as zeros.
type excerpt []excerptRange

type excerptRange struct {
	storage.Range
	data []byte
}

func (r *excerptRange) end() int64 { return r.Offset + r.Length }

// newExcerpt reads the ranges that lie before end. The others fail when they are used.
func newExcerpt(f storage.File, ranges []storage.Range, end int64) (e excerpt, err error) {
	ranges = slices.DeleteFunc(ranges, func(r storage.Range) bool { return r.Length <= 0 || r.Length > end-r.Offset })
	slices.SortFunc(ranges, func(a, b storage.Range) int { return cmp.Compare(a.Offset, b.Offset) })
	f.Prefetch(ranges)
	for _, r := range ranges {
		if n := len(e); n > 0 && r.Offset <= e[n-1].end() {
			e[n-1].Length = max(e[n-1].Length, r.Offset+r.Length-e[n-1].Offset)
		} else {
			e = append(e, excerptRange{Range: r})
		}
	}
	for i := 0; i < len(e) && err == nil; i++ {
		e[i].data = make([]byte, e[i].Length)
		err = storage.ReadFull(f, e[i].data, e[i].Offset)
	}
	return e, err
}

func (e excerpt) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	first := sort.Search(len(e), func(i int) bool { return e[i].end() > offset })
	for _, r := range e[first:] {
		if r.Offset >= offset+int64(len(p)) {
			break
		}
		copy(p[max(r.Offset-offset, 0):], r.data[max(offset-r.Offset, 0):])
	}
	return len(p), nil
}
