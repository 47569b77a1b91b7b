package remote

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

const (
	// blockSize is the most that one prefetch requests, so that a long range has several connections.
	blockSize = 4 << 20
	// maxBlocks is how many requests one file may have under way or waiting to be read.
	maxBlocks = 32
	// maxHeld bounds the prefetched bytes of all files. A file without any may always have one block.
	maxHeld = 64 << 20
	// freeGap is a gap between two ranges that is always cheaper to fetch than a second request.
	freeGap = 16 << 10
)

var held atomic.Int64

// span is announced ranges, joined over the gaps between them.
type span struct {
	storage.Range
	wanted int64 // the bytes that are in no gap
}

// block is a span that has been requested.
type block struct {
	span
	done chan struct{}
	data []byte
	err  error
}

// Prefetch queues the parts of the ranges that are not yet queued or held.
func (f *File) Prefetch(ranges []storage.Range) {
	ranges = slices.SortedFunc(slices.Values(ranges), func(a, b storage.Range) int { return cmp.Compare(a.Offset, b.Offset) })
	f.mu.Lock()
	defer f.mu.Unlock()
	var spans []span
	var at int64
	for _, r := range ranges {
		end := min(r.End(), f.tailStart())
		for at = max(at, r.Offset); at < end; {
			covered, until := f.coverage(storage.Range{Offset: at, Length: end - at})
			if !covered {
				spans = join(spans, storage.Range{Offset: at, Length: until - at})
			}
			at = until
		}
	}
	f.queue = append(f.queue, spans...)
	f.advance()
}

// keepWhole fetches a small object once and holds it while memory allows. That saves a request
// for each later read, and those reads work even if a compaction deletes the object.
func (f *File) keepWhole() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.blocks) == 0 && held.Load() < maxHeld/2 && f.ctx.Err() == nil {
		f.queue = []span{{storage.Range{Length: f.info.Size}, math.MaxInt64}}
		f.advance()
	}
}

// join adds a range to the last span if the gap is small beside what is wanted.
func join(spans []span, r storage.Range) []span {
	if len(spans) > 0 {
		last := &spans[len(spans)-1]
		gaps, length := r.Offset-last.End(), r.End()-last.Offset
		if length <= blockSize && (gaps <= freeGap || gaps+last.Length-last.wanted <= (last.wanted+r.Length)/8) {
			last.Length, last.wanted = length, last.wanted+r.Length
			return spans
		}
	}
	return append(spans, span{r, r.Length})
}

func (s span) holds(offset int64) bool { return s.Offset <= offset && offset < s.End() }

// coverage reports whether the start of r is in a block or in the queue, and how far in r that stays so.
func (f *File) coverage(r storage.Range) (covered bool, until int64) {
	until = r.End()
	look := func(s span) bool {
		if covered = s.holds(r.Offset); covered {
			until = min(r.End(), s.End())
		} else if s.Offset > r.Offset {
			until = min(until, s.Offset)
		}
		return covered
	}
	_ = slices.ContainsFunc(f.blocks, func(b *block) bool { return look(b.span) }) || slices.ContainsFunc(f.queue, look)
	return covered, until
}

// claim returns the block that holds the start of r, or nil, and how far in r that stays so.
func (f *File) claim(r storage.Range) (b *block, until int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	covered, until := f.coverage(r)
	if !covered || f.ctx.Err() != nil {
		return nil, until
	}
	if i := slices.IndexFunc(f.blocks, func(b *block) bool { return b.holds(r.Offset) }); i >= 0 {
		return f.blocks[i], until
	}
	// The reader has passed the window, so the oldest block is likely one that it skipped.
	if len(f.blocks) > 0 && f.full() {
		f.drop(f.blocks[0])
	}
	b = f.request(slices.IndexFunc(f.queue, func(s span) bool { return s.holds(r.Offset) }), r.Offset)
	return b, min(until, b.End())
}

func (f *File) full() bool { return len(f.blocks) >= maxBlocks || held.Load() >= maxHeld }

func (f *File) advance() {
	for len(f.queue) > 0 && (len(f.blocks) == 0 || !f.full()) && f.ctx.Err() == nil {
		f.request(0, f.queue[0].Offset)
	}
}

// request starts the block of a queued span that holds an offset. A long span has no gaps.
func (f *File) request(i int, offset int64) *block {
	b := &block{span: f.queue[i], done: make(chan struct{})}
	var rest []span
	if whole := b.Range; whole.Length > blockSize {
		b.Offset = offset - (offset-whole.Offset)%blockSize
		b.Length = min(blockSize, whole.End()-b.Offset)
		b.wanted = b.Length
		for _, r := range []storage.Range{{Offset: b.End(), Length: whole.End() - b.End()}, {Offset: whole.Offset, Length: b.Offset - whole.Offset}} {
			if r.Length > 0 {
				rest = append(rest, span{r, r.Length})
			}
		}
	}
	f.queue, f.blocks = slices.Replace(f.queue, i, i+1, rest...), append(f.blocks, b)
	held.Add(b.Length)
	f.transfers.Go(func() { f.fill(b) })
	return b
}

func (f *File) fill(b *block) {
	defer close(b.done)
	b.data = make([]byte, b.Length)
	b.err = work.Guard(func() error {
		_, err := f.download(b.data, b.Offset)
		return err
	})
}

// consume frees a block once as many bytes have been read from it as were announced.
func (f *File) consume(b *block, n int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if b.wanted -= n; b.wanted <= 0 {
		f.drop(b)
		f.advance()
	}
}

func (f *File) drop(b *block) {
	if i := slices.Index(f.blocks, b); i >= 0 {
		f.blocks = slices.Delete(f.blocks, i, i+1)
		held.Add(-b.Length)
	}
}
