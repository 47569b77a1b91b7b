package avro

import (
	"context"
	"crypto/sha256"
	"io"

	hamba "github.com/hamba/avro/v2"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// blockBytes is about the most that a written block holds before compression.
const blockBytes = 2 << 20

// Writer is a column.Writer of an Avro container file.
type Writer struct {
	*work.Blocks
	schema  *column.Schema
	packing packing
	sync    []byte
	cutter  *column.Cutter
	workers []blockWriter
}

type blockWriter struct {
	encoder       *encoder
	pack          packer
	plain, packed []byte
}

// NewWriter writes the header and returns a writer of rows. compression is NAME[:LEVEL], or empty.
func NewWriter(ctx context.Context, out io.Writer, s *column.Schema, compression string) (*Writer, error) {
	packing, codecName, err := parsePacking(compression)
	if err != nil {
		return nil, err
	}
	var speller schemaWriter
	schema, err := speller.text(s)
	if err != nil {
		return nil, err
	}
	if n := len(speller.renamed); n > 0 {
		work.Notef(ctx, "Avro forbids %d of the column names, such as %q; other readers see them escaped, and inlay restores them", n, speller.renamed[0])
	}
	// The marker is usually random. This one makes equal tables give equal files.
	sum := sha256.Sum256(schema)
	w := &Writer{
		Blocks: work.NewBlocks(ctx, out, blockBytes), schema: s, packing: packing, sync: sum[:syncBytes],
		cutter: column.NewCutter(s, blockBytes), workers: make([]blockWriter, work.Threads(ctx)),
	}
	err = w.Submit(func(_ int, dst []byte) ([]byte, error) { return append(dst, header(schema, codecName, w.sync)...), nil })
	if err != nil {
		w.Abort()
		return nil, err
	}
	return w, nil
}

func header(schema []byte, codecName string, sync []byte) []byte {
	h := hamba.NewWriter(nil, len(schema)+128)
	h.WriteLong(2)
	for _, text := range [...]string{schemaKey, string(schema), codecKey, codecName} {
		h.WriteString(text)
	}
	h.WriteLong(0)
	return append(append([]byte(magic), h.Buffer()...), sync...)
}

// Write implements column.Writer.
func (w *Writer) Write(b *column.Batch) error {
	return w.cutter.Cut(b, func(part *column.Batch) error {
		return w.Submit(func(worker int, dst []byte) (_ []byte, err error) {
			defer part.Release()
			state := &w.workers[worker]
			if state.encoder == nil {
				state.encoder, state.pack = newEncoder(w.schema), w.packing.newPacker()
			}
			if state.plain, err = state.encoder.rows(state.plain[:0], part); err != nil {
				return nil, err
			}
			if state.packed, err = state.pack(state.packed[:0], state.plain); err != nil {
				return nil, err
			}
			dst = appendLong(appendLong(dst, int64(part.Rows)), int64(len(state.packed)))
			return append(append(dst, state.packed...), w.sync...), nil
		})
	})
}
