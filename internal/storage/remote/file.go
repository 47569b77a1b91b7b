// Package remote reads objects over a network by byte ranges, and is the back end of HTTP addresses.
package remote

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/inlay/inlay/internal/storage"
)

// TailSize is how much of an object's end comes with its description. It holds most Parquet footers.
const TailSize = 64 << 10

// Attempts is how often a request is tried, and how often a broken transfer is taken up again.
const Attempts = 4

// StallTimeout ends a transfer in which no byte has moved.
const StallTimeout = time.Minute

var errStalled = errors.New("the server stopped sending")

// Fetch starts to read a range of one version of an object, or fails with storage.ErrChanged.
// It retries the request itself.
type Fetch func(ctx context.Context, r storage.Range) (io.ReadCloser, error)

// File is a storage.File over a Fetch.
type File struct {
	ctx    context.Context
	cancel context.CancelFunc
	info   storage.Info
	fetch  Fetch

	mu        sync.Mutex
	queue     []span   // announced and not yet requested
	blocks    []*block // requested and not yet read to the end, oldest first
	transfers sync.WaitGroup
}

// NewFile returns the object that info describes.
func NewFile(ctx context.Context, info storage.Info, fetch Fetch) *File {
	f := &File{info: info, fetch: fetch}
	f.ctx, f.cancel = context.WithCancel(ctx)
	return f
}

// Info describes the object.
func (f *File) Info() storage.Info { return f.info }

// Close stops the transfers that are under way.
func (f *File) Close() error {
	f.cancel()
	f.mu.Lock()
	for f.queue = nil; len(f.blocks) > 0; {
		f.drop(f.blocks[0])
	}
	f.mu.Unlock()
	f.transfers.Wait()
	return nil
}

// tailStart is where the bytes begin that need no request.
func (f *File) tailStart() int64 { return f.info.Size - int64(len(f.info.Tail)) }

// ReadAt takes what it can from the tail and from prefetched blocks, and requests the rest.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, &storage.Error{Action: "read", Path: f.info.Path, Err: errors.New("the offset is negative")}
	}
	end := min(offset+int64(len(p)), f.info.Size)
	for at := offset; at < end; at = offset + int64(n) {
		if at >= f.tailStart() {
			n += copy(p[n:], f.info.Tail[at-f.tailStart():])
			continue
		}
		read, err := f.readSome(p[n:min(end, f.tailStart())-offset], at)
		if n += read; err != nil {
			return n, &storage.Error{Action: "read", Path: f.info.Path, Err: err}
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (f *File) readSome(p []byte, offset int64) (int, error) {
	if f.info.Size <= TailSize {
		f.keepWhole()
	}
	b, until := f.claim(storage.Range{Offset: offset, Length: int64(len(p))})
	if p = p[:until-offset]; b == nil {
		return f.download(p, offset)
	}
	if <-b.done; b.err != nil {
		return 0, b.err
	}
	n := copy(p, b.data[offset-b.Offset:])
	f.consume(b, int64(n))
	return n, nil
}

// download fills p, and carries on from where a connection drops.
func (f *File) download(p []byte, offset int64) (n int, err error) {
	for attempt := 1; ; attempt++ {
		var read int
		var started bool
		read, started, err = f.transfer(p[n:], offset+int64(n))
		if n += read; err == nil || !started || f.ctx.Err() != nil {
			return n, err
		}
		if attempt == Attempts {
			return n, Dropped(err)
		}
	}
}

func (f *File) transfer(p []byte, offset int64) (n int, started bool, err error) {
	body, err := f.fetch(f.ctx, storage.Range{Offset: offset, Length: int64(len(p))})
	if err != nil {
		return 0, false, err
	}
	defer body.Close()
	n, err = io.ReadFull(Watch(body), p)
	return n, true, err
}

// Dropped describes a transfer that broke. It never reads as the end of a file.
func Dropped(cause error) error {
	return errors.New("the connection was dropped: " + Scrub(cause).Error())
}

// Watch returns a reader that gives up on a body that stalls.
func Watch(body io.ReadCloser) io.Reader { return watched{body} }

type watched struct{ body io.ReadCloser }

func (w watched) Read(p []byte) (int, error) {
	timer := time.AfterFunc(StallTimeout, func() { w.body.Close() })
	n, err := w.body.Read(p)
	if !timer.Stop() {
		err = errStalled
	}
	return n, err
}

// ReadTail reads the body of a request for an object's last bytes into its description.
// If the connection drops they are left to be requested again.
func ReadTail(info *storage.Info, body io.ReadCloser) {
	tail := make([]byte, min(info.Size, TailSize))
	if _, err := io.ReadFull(Watch(body), tail); err == nil {
		info.Tail = string(tail)
	}
}
