// Package avro reads and writes Avro container files. Blocks are decoded into columns,
// and encoded from them, in parallel.
package avro

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

type source struct {
	file   storage.File
	head   head
	schema *column.Schema
	nodes  []*node
}

// Open reads the header of a file, which the caller closes after the last read.
func Open(_ context.Context, f storage.File) (column.Source, error) {
	s := &source{file: f}
	if err := s.readSchema(); err != nil {
		return nil, &errs.Data{Path: f.Info().Path, Err: err}
	}
	return s, nil
}

func (s *source) readSchema() (err error) {
	if s.head, err = readHead(s.file); err != nil {
		return err
	}
	if _, err = newUnpacker(s.head.codec); err != nil {
		return err
	}
	parsed, err := parseSchema(s.head.schema)
	if err != nil {
		return fmt.Errorf("the schema in the header is invalid: %w", err)
	}
	s.schema, s.nodes, err = planRows(parsed)
	return err
}

func (s *source) Schema() *column.Schema { return s.schema }

func (s *source) Settle(context.Context) error { return nil }

// One job takes blocks until it has this many, or this many of their bytes or values.
const jobBlocks, jobBytes, jobValues = 64, 512 << 10, 256 << 10

// maxBatchBytes ends a batch early where blocks unpack to far more than is usual.
const maxBatchBytes = 16 << 20

// job is blocks to decode, and the batch last made from them.
type job struct {
	blocks []block // that are left
	row    int64   // of the first of them
	buffer []byte
	batch  *column.Batch
}

// reader decodes every field even if few are wanted: to skip a value is to decode it.
type reader struct {
	*source
	ctx        context.Context
	window     window
	prefetched int64
	rows       int64 // in the blocks taken so far
	free       chan []byte
	pool       *column.Pool
	unpackers  []*unpacker
	stream     *work.Stream[*job]
	current    *job
	large      *largeBlock // the first block of current, once it is begun
	fields     []int
	selected   *column.Schema
}

func (s *source) Read(ctx context.Context, fields []int) (column.Reader, error) {
	threads := work.Threads(ctx)
	r := &reader{
		source: s, ctx: ctx, window: window{file: s.file, offset: s.head.size, stride: jobBytes / 4},
		free: make(chan []byte, threads+1), pool: column.NewPool(s.schema), unpackers: make([]*unpacker, threads+1),
		fields: fields, selected: s.schema.Select(fields),
	}
	work.Progress(ctx, 0, r.window.left())
	r.stream = work.NewStream(ctx, 2*threads, r.nextJob)
	return r, nil
}

func (r *reader) nextJob(context.Context) (work.Job[*job], error) {
	var buffer []byte
	select {
	case buffer = <-r.free:
	default:
	}
	w := &r.window
	buffer = slices.Grow(buffer[:0], int(min(w.left(), 2*jobBytes)))
	w.pending = append(buffer, w.pending...)
	r.prefetch()
	var blocks []block
	start, firstRow := w.offset, r.rows
	for len(blocks) < jobBlocks && w.offset-start < jobBytes && r.rows-firstRow <= int64(jobValues/(len(r.schema.Leaves)+1)) {
		b, err := w.block(r.head.sync)
		if err == io.EOF && len(blocks) > 0 {
			break
		} else if err == io.EOF {
			return nil, err
		} else if err != nil {
			return nil, &errs.Data{Path: r.file.Info().Path, Row: r.rows + 1, Err: err}
		}
		blocks, r.rows = append(blocks, b), r.rows+b.rows
	}
	w.pending = slices.Clone(w.pending) // The buffer now belongs to the job.
	work.Progress(r.ctx, w.offset-start, 0)
	j := &job{blocks: blocks, row: firstRow, buffer: buffer}
	return func(worker int) (*job, error) { return j, r.decode(worker, j) }, nil
}

// prefetch keeps announced as much as was read so far, so that a look at the start costs little.
func (r *reader) prefetch() {
	w := &r.window
	lead := min(max(w.offset, 2*jobBytes), 16<<20)
	if from := max(r.prefetched, w.offset); from < w.offset+min(lead, w.left()) {
		r.prefetched = w.offset + min(2*lead, w.left())
		r.file.Prefetch([]storage.Range{{Offset: from, Length: r.prefetched - from}})
	}
}

func (r *reader) unpacker(worker int) (_ *unpacker, err error) {
	if r.unpackers[worker] == nil {
		r.unpackers[worker], err = newUnpacker(r.head.codec)
	}
	return r.unpackers[worker], err
}

// locate gives an error its file, and counts its row from the start of that.
func (r *reader) locate(j *job, failure *errs.Data) error {
	failure.Path, failure.Row = r.file.Info().Path, j.row+failure.Row
	return failure
}

// decode makes a batch of the job's next blocks, up to a large one.
func (r *reader) decode(worker int, j *job) error {
	u, err := r.unpacker(worker)
	if err != nil {
		return err
	}
	j.batch = r.pool.Get()
	d := decoder{batch: j.batch}
	for ; len(j.blocks) > 0 && !j.blocks[0].large && j.batch.Size() < maxBatchBytes; j.blocks = j.blocks[1:] {
		b := &j.blocks[0]
		data, err := u.whole(b.packed, smallBlockBytes)
		if b.large = err == errLargeBlock; b.large {
			break
		} else if err != nil {
			return r.locate(j, &errs.Data{Row: 1, Err: errUnpack(err)})
		}
		if _, failure := d.rows(r.nodes, data, b.rows, math.MaxInt); failure != nil {
			return r.locate(j, failure)
		}
		j.row += b.rows
	}
	if len(j.blocks) == 0 {
		select {
		case r.free <- j.buffer:
		default:
		}
	}
	return nil
}

// decodeLarge makes a batch of the next rows of the job's first block.
func (r *reader) decodeLarge(worker int, j *job) error {
	if b := j.blocks[0]; r.large == nil {
		u, err := r.unpacker(worker)
		if r.large = (&largeBlock{rows: b.rows}); err == nil {
			r.large.content, err = u.stream(r.file, b.at)
		}
		if err != nil {
			return r.locate(j, &errs.Data{Row: 1, Err: errUnpack(err)})
		}
	}
	j.batch = r.pool.Get()
	if failure := r.large.next(r.nodes, j.batch); failure != nil {
		return r.locate(j, failure)
	}
	if j.row += int64(j.batch.Rows); r.large.ended() {
		r.large, j.blocks = nil, j.blocks[1:]
	}
	return r.ctx.Err()
}

func (r *reader) Next() (_ *column.Batch, err error) {
	for own := len(r.unpackers) - 1; ; { // The last unpacker is no worker's.
		switch j := r.current; {
		case j == nil || len(j.blocks) == 0:
			r.current, err = r.stream.Next()
		case j.blocks[0].large:
			err = r.decodeLarge(own, j)
		default:
			err = r.decode(own, j)
		}
		if err != nil {
			return nil, err
		}
		if b := r.current.batch; b.Rows > 0 {
			return b.Select(r.selected, r.fields), nil
		}
		r.current.batch.Release()
	}
}

func (r *reader) Close() { r.stream.Close() }
