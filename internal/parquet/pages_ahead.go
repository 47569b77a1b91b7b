package parquet

import (
	"context"

	"github.com/inlay/inlay/internal/parquet/pool"
	"github.com/inlay/inlay/internal/work"
)

// Pages are decompressed ahead if they are large enough to repay a goroutine, and several fit in aheadBytes.
const smallestPageAhead, aheadBytes = 64 << 10, 24 << 20

// plainPage is a data page with its decompressed bytes, in a pooled buffer, for a Body.
type plainPage struct {
	Page
	data []byte
}

// startAhead has the pages after the current one decompressed on all cores. The reader can then skip no more.
func (r *ColumnReader) startAhead(ctx context.Context, pageBytes int) {
	depth := min(work.Threads(ctx)+1, aheadBytes/max(pageBytes, 1))
	if pageBytes < smallestPageAhead || depth < 2 {
		return
	}
	c := r.page.Chunk
	r.ahead = work.NewStream(ctx, depth, func(context.Context) (work.Job[plainPage], error) {
		header, err := r.nextHeader()
		if err == nil {
			err = r.pages.checkSize()
		}
		if err != nil {
			return nil, err
		}
		if err := r.pages.ReadBodyTo(getBuffer(int(header.Header.CompressedPageSize))); err != nil {
			return nil, err
		}
		p := plainPage{Page: *header}
		return func(int) (_ plainPage, err error) {
			defer pool.Put(p.Body)
			p.data, err = c.decompress(&p.Page, getBuffer)
			return p, err
		}, nil
	})
}
