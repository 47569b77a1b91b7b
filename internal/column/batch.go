package column

import (
	"sync"
	"sync/atomic"
)

// BatchBytes is the size that producers aim for: enough to repay a hand-over between
// goroutines, and small enough for a few batches to stay in the cache.
const BatchBytes = 2 << 20

// Batch is some rows of a table. Whoever receives one owns it, treats it as read-only,
// and calls Release when done. A batch that is never released is merely not reused.
type Batch struct {
	Schema  *Schema
	Rows    int
	Columns []Vector // one for each of Schema.Leaves
	// NextLine is the line of the text input that follows the last row, or 0.
	NextLine int64

	holders atomic.Int32 // beyond the first
	parent  *Batch
	pool    *Pool
}

// NewBatch returns an empty batch.
func NewBatch(s *Schema) *Batch {
	b := &Batch{Schema: s, Columns: make([]Vector, len(s.Leaves))}
	b.Reset()
	return b
}

// Reset empties a batch that is not a view, and keeps its memory.
func (b *Batch) Reset() {
	b.Rows, b.NextLine = 0, 0
	for i, leaf := range b.Schema.Leaves {
		b.Columns[i].Reset(leaf)
	}
}

// Release gives the batch up. Dictionaries outlive it; nothing else of it may be used again.
func (b *Batch) Release() {
	if b.holders.Add(-1) >= 0 {
		return
	}
	if b.parent != nil {
		b.parent.Release()
	}
	if b.pool != nil {
		b.pool.put(b)
	}
}

// View returns a batch whose vectors may share memory with b. Both must be released.
func (b *Batch) View(s *Schema, rows int, columns []Vector) *Batch {
	b.holders.Add(1)
	return &Batch{Schema: s, Rows: rows, Columns: columns, parent: b}
}

// Slice returns a View of the rows from up to end.
func (b *Batch) Slice(from, end int) *Batch {
	columns := make([]Vector, len(b.Columns))
	for i, leaf := range b.Schema.Leaves {
		columns[i] = b.Columns[i].Rows(leaf, from, end-from)
	}
	return b.View(b.Schema, end-from, columns)
}

// Next is Vector.Next for as many of the first columns as there are positions.
func (b *Batch) Next(at []Position, rows int) []Vector {
	columns := make([]Vector, len(at))
	for i := range columns {
		columns[i] = b.Columns[i].Next(b.Schema.Leaves[i], &at[i], rows)
	}
	return columns
}

// Append copies in every row of src, which has the same schema.
func (b *Batch) Append(src *Batch) {
	for i, leaf := range b.Schema.Leaves {
		b.Columns[i].Append(leaf, &src.Columns[i])
	}
	b.Rows += src.Rows
}

// Take copies in the given rows of src, which has the same schema.
func (b *Batch) Take(src *Batch, rows []int32, taker *Taker) {
	for i, leaf := range b.Schema.Leaves {
		taker.Load(leaf, &src.Columns[i])
		taker.Take(&b.Columns[i], rows)
	}
	b.Rows += len(rows)
}

// Size is the bytes that the batch holds, without dictionaries.
func (b *Batch) Size() (size int) {
	for i := range b.Columns {
		size += b.Columns[i].Size()
	}
	return size
}

// Pool reuses the released batches of one schema. It is safe for concurrent use.
type Pool struct {
	schema *Schema
	mu     sync.Mutex
	free   []*Batch
}

// NewPool returns an empty pool.
func NewPool(s *Schema) *Pool { return &Pool{schema: s} }

// Get returns an empty batch that comes back to the pool when it is released.
func (p *Pool) Get() *Batch {
	var b *Batch
	p.mu.Lock()
	if n := len(p.free); n > 0 {
		b, p.free = p.free[n-1], p.free[:n-1]
	}
	p.mu.Unlock()
	if b == nil {
		b = NewBatch(p.schema)
		b.pool = p
	}
	b.holders.Store(0)
	return b
}

func (p *Pool) put(b *Batch) {
	b.Reset()
	p.mu.Lock()
	p.free = append(p.free, b)
	p.mu.Unlock()
}
