package write

import (
	"context"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// part is some bytes of the output: pooled memory, or a range of a file.
type part struct {
	data   []byte
	source storage.File
	storage.Range
}

func (p *part) size() int64 { return int64(len(p.data)) + p.Length }

// sink hands out offsets at once and writes later, so that writing overlaps with encoding.
type sink struct {
	ctx     context.Context
	out     storage.Output
	offset  int64 // of the next part
	queue   []part
	ranges  bool // a part that may not be written yet refers to a file
	writing work.Background
}

// put queues parts, and joins ranges that are adjacent in their file.
func (s *sink) put(parts ...part) {
	for _, p := range parts {
		s.offset += p.size()
		s.ranges = s.ranges || p.source != nil
		if n := len(s.queue); n > 0 && p.source != nil {
			if last := &s.queue[n-1]; last.source == p.source && last.Offset+last.Length == p.Offset {
				last.Length += p.Length
				continue
			}
		}
		s.queue = append(s.queue, p)
	}
}

// putBytes queues a copy of data.
func (s *sink) putBytes(data []byte) { s.put(part{data: append(borrow[byte](len(data))[:0], data...)}) }

// start waits for the last write and begins on the queue, in the background if threads allow.
func (s *sink) start() error {
	if work.Threads(s.ctx) == 1 || len(s.queue) == 0 {
		return s.drain()
	}
	if err := s.writing.Wait(); err != nil {
		return err
	}
	parts := s.queue
	s.queue = nil
	s.writing.Start(func() error { return s.write(parts) })
	return nil
}

// drain writes everything that was put.
func (s *sink) drain() error {
	if err := s.writing.Wait(); err != nil {
		return err
	}
	parts := s.queue
	s.queue, s.ranges = nil, false
	return s.write(parts)
}

// gatherBytes is the size up to which parts are joined into one write.
const gatherBytes = 32 << 10

func (s *sink) write(parts []part) error {
	for len(parts) > 0 {
		if err := context.Cause(s.ctx); err != nil {
			return err
		}
		if first := parts[0]; first.source != nil {
			if err := s.out.CopyFrom(first.source, first.Range); err != nil {
				return err
			}
			parts = parts[1:]
			continue
		}
		n, size := 1, len(parts[0].data)
		for ; n < len(parts) && parts[n].source == nil && size+len(parts[n].data) <= gatherBytes; n++ {
			size += len(parts[n].data)
		}
		data := reserve(parts[0].data, size-len(parts[0].data))
		for _, p := range parts[1:n] {
			data = append(data, p.data...)
			recycle(p.data)
		}
		clear(parts[:n])
		if _, err := s.out.Write(data); err != nil {
			return err
		}
		recycle(data)
		parts = parts[n:]
	}
	return nil
}

// spoolBytes is how much a spool keeps in memory.
const spoolBytes = 4 << 20

// spool holds bytes that belong later in the file, and moves them to disk as they grow.
type spool struct {
	tail    []byte
	file    storage.ScratchFile
	spilled int64
}

func (s *spool) size() int64 { return s.spilled + int64(len(s.tail)) }

// trim moves the tail to disk if it is long.
func (s *spool) trim(ctx context.Context) error {
	if len(s.tail) < spoolBytes {
		return nil
	}
	_, err := s.spill(ctx, s.tail)
	s.tail = s.tail[:0]
	return err
}

// spill writes data to disk and says where it is.
func (s *spool) spill(ctx context.Context, data []byte) (_ part, err error) {
	if s.file == nil {
		if s.file, err = storage.Scratch(ctx); err != nil {
			return part{}, err
		}
	}
	p := part{source: s.file, Range: storage.Range{Offset: s.spilled, Length: int64(len(data))}}
	s.spilled += p.Length
	_, err = s.file.Write(data)
	return p, err
}

// read returns a range that was added in one piece.
func (s *spool) read(r storage.Range) ([]byte, error) {
	if r.Offset >= s.spilled {
		return s.tail[r.Offset-s.spilled:][:r.Length], nil
	}
	data := make([]byte, r.Length)
	_, err := s.file.ReadAt(data, r.Offset)
	return data, err
}

// pour queues the whole spool. It must stay open until the sink has drained.
func (s *spool) pour(to *sink) {
	if s.file != nil {
		to.put(part{source: s.file, Range: storage.Range{Length: s.spilled}})
	}
	if len(s.tail) > 0 {
		to.putBytes(s.tail)
	}
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
	}
	*s = spool{}
}
