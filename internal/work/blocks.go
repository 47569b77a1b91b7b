package work

import (
	"context"
	"io"
)

// Blocks writes blocks of bytes that are made in parallel, in order, and reuses their memory.
type Blocks struct {
	out     io.Writer
	queue   *Queue[block]
	free    chan []byte
	written int64
}

// block is bytes to write, or a request for the count of those written so far.
type block struct {
	data   []byte
	answer chan<- int64
}

// NewBlocks starts a writer of blocks that have about blockBytes. End it with Finish or Abort.
func NewBlocks(ctx context.Context, out io.Writer, blockBytes int) *Blocks {
	ahead := min(2*Threads(ctx)+2, max(int(Memory(ctx)/8)/blockBytes, 2))
	w := &Blocks{out: out, free: make(chan []byte, ahead+1)}
	w.queue = NewQueue(ctx, ahead, w.commit)
	return w
}

// Submit hands over a job that appends a block to an empty dst. It is Queue.Submit otherwise.
func (w *Blocks) Submit(job func(worker int, dst []byte) ([]byte, error)) error {
	return w.queue.Submit(func(worker int) (b block, err error) {
		select {
		case b.data = <-w.free:
		default:
		}
		b.data, err = job(worker, b.data)
		return b, err
	})
}

func (w *Blocks) commit(b block) (err error) {
	if b.answer != nil {
		b.answer <- w.written
	}
	if len(b.data) > 0 {
		_, err = w.out.Write(b.data)
		w.written += int64(len(b.data))
		select {
		case w.free <- b.data[:0]:
		default:
		}
	}
	return err
}

// Size waits for the blocks submitted so far to be written, and returns the bytes of output.
func (w *Blocks) Size() (int64, error) {
	answer := make(chan int64, 1)
	// The queue reports a failure only to Submit, so keep it fed until the answer is there.
	err := w.queue.Submit(func(int) (block, error) { return block{answer: answer}, nil })
	for ; err == nil; err = w.queue.Submit(func(int) (block, error) { return block{}, nil }) {
		if len(answer) > 0 {
			return <-answer, nil
		}
	}
	return 0, err
}

// Finish writes every submitted block. Call it once.
func (w *Blocks) Finish() error { return w.queue.Wait() }

// Abort drops what is not yet written and waits for the workers. It may follow Finish.
func (w *Blocks) Abort() { w.queue.Abort() }
