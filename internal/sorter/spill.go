package sorter

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// A run is sorted rows, in blocks that are loaded one at a time.
type run []block

// block is a packed batch, either held in memory or at a place in the shelf's file.
type block struct {
	rows      int
	plainSize int // if it is compressed, and else 0
	held      []byte
	at        storage.Range
}

// shelf keeps blocks in memory while it has room, and then in a temporary file without a name.
type shelf struct {
	room int64
	file storage.ScratchFile
	size int64
}

func (s *shelf) put(ctx context.Context, b block, packed []byte) (_ block, err error) {
	if s.room -= int64(len(packed)); s.room >= 0 {
		b.held = append([]byte(nil), packed...)
		return b, nil
	}
	if s.file == nil {
		file, err := storage.Scratch(ctx)
		if err != nil {
			return b, spillError(err)
		}
		s.file = file
	}
	b.at = storage.Range{Offset: s.size, Length: int64(len(packed))}
	s.size += b.at.Length
	if _, err = s.file.Write(packed); err != nil {
		return b, spillError(err)
	}
	return b, nil
}

func spillError(err error) error {
	return fmt.Errorf("sorting on disk: %w; set TMPDIR to a folder with more room, or raise --memory", err)
}

// blockBuffers hold a block as it is packed and as it is compressed.
type blockBuffers struct{ plain, compressed []byte }

// get returns a block's packed bytes, in the buffers unless they are held.
func (s *shelf) get(b block, buffers *blockBuffers) ([]byte, error) {
	stored := b.held
	if stored == nil {
		buffers.compressed, stored = column.Extend(buffers.compressed[:0], int(b.at.Length))
		if n, err := s.file.ReadAt(stored, b.at.Offset); n < len(stored) {
			return nil, fmt.Errorf("reading back sorted rows: %w", err)
		}
	}
	if b.plainSize == 0 {
		return stored, nil
	}
	buffers.plain, _ = column.Extend(buffers.plain[:0], b.plainSize)
	return buffers.plain, codec.Decompress(codec.Zstd, buffers.plain, stored)
}

func (s *shelf) close() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}

// shelve appends sorted rows to a run. It takes over the batch.
func (s *sorter) shelve(to *shelf, r run, sorted *column.Batch) (run, error) {
	type packedBlock struct {
		block
		bytes []byte
	}
	ahead := 2 * work.Threads(s.ctx)
	buffers, turn := make([]blockBuffers, ahead+1), 0
	compress := max(s.shelf.size, to.size) > s.budget.plainSpill
	pieces, step := newCutter(sorted), max(1, int(int64(sorted.Rows)*int64(s.budget.block)/int64(sorted.Size()+1)))
	defer pieces.close()
	stream := work.NewStream(s.ctx, ahead, func(context.Context) (work.Job[packedBlock], error) {
		if pieces.left == 0 {
			return nil, io.EOF
		}
		piece := pieces.next(step, 2*s.budget.block) // sorting can bring the long values together
		buffer := &buffers[turn%len(buffers)]
		turn++
		return func(int) (_ packedBlock, err error) {
			defer piece.Release()
			if buffer.plain = pack(buffer.plain[:0], piece); !compress {
				return packedBlock{block{rows: piece.Rows}, buffer.plain}, nil
			}
			buffer.compressed, err = codec.Compress(codec.Zstd, 0, buffer.compressed[:0], buffer.plain, codec.Hint{})
			return packedBlock{block{rows: piece.Rows, plainSize: len(buffer.plain)}, buffer.compressed}, err
		}, nil
	})
	defer stream.Close()
	for {
		packed, err := stream.Next()
		if err == io.EOF {
			return r, nil
		} else if err != nil {
			return nil, err
		}
		b, err := to.put(s.ctx, packed.block, packed.bytes)
		if err != nil {
			return nil, err
		}
		r = append(r, b)
	}
}

// pack appends each column as a header of six numbers, then its levels, offsets and values.
// Indices take one or two bytes, and leave their dictionary with the coder.
func pack(dst []byte, b *column.Batch) []byte {
	for i := range b.Columns {
		v := &b.Columns[i]
		data, offsets, indexWidth := v.Values.Data, v.Values.Offsets, 0
		if len(offsets) > 0 {
			data = data[offsets[0]:]
		}
		size := len(data)
		if v.Coded() {
			indexWidth = 1 + min(1, (v.Dict.Len()-1)>>8)
			size = indexWidth * len(v.Index)
		}
		for _, n := range [...]int{v.Len, len(v.Def), len(v.Rep), 4 * len(offsets), size, indexWidth} {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(n))
		}
		dst = append(append(append(dst, v.Def...), v.Rep...), column.Bytes(offsets)...)
		var values []byte
		switch dst, values = column.Extend(dst, size); indexWidth {
		case 0:
			copy(values, data)
		case 1:
			convert(values, v.Index)
		default:
			convert(column.As[uint16](values), v.Index)
		}
	}
	return dst
}

func convert[To, From uint8 | uint16 | int32](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = To(x)
	}
}

// unpack is the reverse of pack, into an empty batch. It expands the columns whose coder has given up.
func unpack(b *column.Batch, rows int, packed []byte, coders []coder) {
	take := func(n uint32) (part []byte) {
		if n > 0 {
			part, packed = packed[:n], packed[n:]
		}
		return part
	}
	b.Rows = rows
	for i := range b.Columns {
		v, header := &b.Columns[i], column.As[uint32](take(6*4))
		v.Len, v.Def, v.Rep = int(header[0]), append(v.Def, take(header[1])...), append(v.Rep, take(header[2])...)
		offsets, values, indexWidth := column.As[uint32](take(header[3])), take(header[4]), int(header[5])
		if indexWidth == 0 {
			v.Values.Data = append(v.Values.Data, values...)
			for _, offset := range offsets {
				v.Values.Offsets = append(v.Values.Offsets, offset-offsets[0])
			}
			continue
		}
		v.Dict = coders[i].dict
		if v.Index, _ = column.Extend(v.Index, len(values)/indexWidth); indexWidth == 1 {
			convert(v.Index, values)
		} else {
			convert(v.Index, column.As[uint16](values))
		}
		if !coders[i].active() {
			v.Expand()
		}
	}
}
