package parquet

import (
	"sync"
	"unsafe"
	"weak"

	"github.com/inlay/inlay/internal/parquet/format"
)

// leanFooterBytes is the length from which OpenLean leaves chunks encoded. Decoded, they take about six times as much.
const leanFooterBytes = 4 << 20

// encodedGroups holds a long footer's row groups as they are stored, and each one's chunks
// for as long as something refers to them.
type encodedGroups struct {
	stored  [][]byte
	mu      sync.Mutex
	decoded []weak.Pointer[format.ColumnChunk]
}

// Columns returns the chunks of a row group, one for each leaf.
func (f *File) Columns(rowGroup int) []format.ColumnChunk {
	e := f.encoded
	if e == nil {
		return f.Meta.RowGroups[rowGroup].Columns
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if first := e.decoded[rowGroup].Value(); first != nil {
		return unsafe.Slice(first, len(f.Schema.Leaves))
	}
	var g format.RowGroup
	if _, err := g.Decode(e.stored[rowGroup]); err != nil {
		panic(err) // Opening the file decoded these very bytes.
	}
	if len(g.Columns) > 0 {
		e.decoded[rowGroup] = weak.Make(&g.Columns[0])
	}
	return g.Columns
}

// eachGroup is quicker than Columns for one pass over the footer. The chunks are valid only during the call.
func (f *File) eachGroup(do func(rowGroup int, columns []format.ColumnChunk) error) error {
	var arena *format.Arena
	if f.encoded != nil {
		arena = new(format.Arena)
	}
	for i, g := range f.Meta.RowGroups {
		if arena != nil {
			arena.Reset()
			if _, err := g.DecodeIn(arena, f.encoded.stored[i]); err != nil {
				return err
			}
		}
		if err := do(i, g.Columns); err != nil {
			return err
		}
	}
	return nil
}
