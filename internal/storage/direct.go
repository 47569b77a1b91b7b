package storage

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/inlay/inlay/internal/work"
)

// These bound the memory of direct writers. The first has a ring that outlasts a sync, those
// beside it have the least that overlaps, and further outputs use the page cache.
const maxDirect, firstRingBlocks, otherRingBlocks = 8, 8, 2

var directWriters atomic.Int32

// device is what the direct writers of one disk share.
type device struct {
	// turn keeps all but one of them out of the kernel, where each would hold a thread of the scheduler.
	turn      sync.Mutex
	unwritten atomic.Int32 // blocks
}

var devices sync.Map // by number

// directWriter sends whole blocks to the disk past the page cache. An output is synced
// anyway, and filling the cache would cost several times the CPU of the write itself.
// The blocks form a ring: one is filled while the others are written.
type directWriter struct {
	disk   disk
	file   *os.File
	path   string
	device *device
	ring   []byte
	free   func()

	filled  chan int64 // the offsets of the blocks to write
	vacant  chan error // an item for each block that may be filled
	writing work.Background
}

// newDirectWriter returns nil if the file system or the limit does not allow one.
func newDirectWriter(d disk, f *os.File, path string) *directWriter {
	blocks, writers := otherRingBlocks, directWriters.Add(1)
	if writers == 1 {
		blocks = firstRingBlocks
	}
	w := &directWriter{disk: d, file: f, path: path, filled: make(chan int64, blocks), vacant: make(chan error, blocks)}
	var number uint64
	if writers <= maxDirect {
		w.ring, w.free, number = startDirect(f, blocks*blockSize)
	}
	if w.ring == nil {
		directWriters.Add(-1)
		return nil
	}
	shared, _ := devices.LoadOrStore(number, new(device))
	w.device = shared.(*device)
	for range blocks - 1 {
		w.vacant <- nil
	}
	w.writing.Start(w.writeFilled)
	return w
}

// at returns the ring from the place of an offset of the file on.
func (w *directWriter) at(offset int64) []byte { return w.ring[offset%int64(len(w.ring)):] }

// send hands over the block at an offset, and waits until the next may be filled. A failure shows some blocks later.
func (w *directWriter) send(offset int64) error {
	w.device.unwritten.Add(1)
	w.filled <- offset
	runtime.Gosched()
	return <-w.vacant
}

// writeFilled joins the blocks that wait, since after each call its goroutine must wait for a CPU.
func (w *directWriter) writeFilled() (err error) {
	for offset := range w.filled {
		blocks := min(1+len(w.filled), len(w.at(offset))/blockSize, cap(w.filled)/2)
		for range blocks - 1 {
			<-w.filled
		}
		err = w.write(offset, blocks, err)
	}
	return err
}

// write frees some blocks, and writes them first unless there has been a failure.
func (w *directWriter) write(offset int64, blocks int, err error) error {
	w.device.turn.Lock()
	defer w.device.turn.Unlock()
	if err == nil {
		err = work.Guard(func() error {
			_, err := w.disk.writeAt(w.file, w.path, w.at(offset)[:blocks*blockSize], offset)
			return err
		})
	}
	for range blocks {
		w.vacant <- err
	}
	if w.device.unwritten.Add(-int32(blocks)) > 0 || err != nil {
		return err
	}
	// A disk that waits for the CPUs empties its own cache meanwhile. That of a virtual
	// disk can hold the whole output, which the final sync would then wait for.
	return work.Guard(func() error { return w.disk.sync(w.file, w.path) })
}

func (w *directWriter) stop() error {
	if w.writing.Started() {
		close(w.filled)
	}
	return w.writing.Wait()
}

// finish writes the last part of a block, through the page cache because it is not aligned.
func (w *directWriter) finish(tail Range) error {
	err := w.stop()
	if err == nil {
		err = failure("write", w.path, endDirect(w.file))
	}
	if err == nil {
		_, err = w.disk.writeAt(w.file, w.path, w.at(tail.Offset)[:tail.Length], tail.Offset)
	}
	return err
}

func (w *directWriter) close() {
	_ = w.stop()
	w.free()
	directWriters.Add(-1)
}
