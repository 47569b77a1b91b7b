package avro

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

const (
	magic               = "Obj\x01"
	syncBytes           = 16
	schemaKey, codecKey = "avro.schema", "avro.codec"
)

var errTruncated = errors.New("the file ends too soon; it may have been cut short")

// window reads a file forwards. What it has returned stays valid until it is given another buffer.
type window struct {
	file    storage.File
	offset  int64  // of pending
	pending []byte // read but not yet taken
	stride  int    // the least to read at once
}

func (w *window) left() int64 { return w.file.Info().Size - w.offset }

// need makes n bytes pending, or all that are left.
func (w *window) need(n int) error {
	have := len(w.pending)
	if n = int(min(int64(n), w.left())); have >= n {
		return nil
	}
	n = int(min(int64(max(n, w.stride)), w.left()))
	w.pending = slices.Grow(w.pending, n-have)[:n]
	return storage.ReadFull(w.file, w.pending[have:], w.offset+int64(have))
}

func (w *window) take(n int64) (taken []byte, err error) {
	switch {
	case n < 0:
		return nil, errors.New("a length is negative; the file is damaged")
	case n > w.left():
		return nil, errTruncated
	case n > maxHeldBytes:
		return nil, errs.Unsupportedf("an entry of the header has more than %d MiB", maxHeldBytes>>20)
	}
	if err = w.need(int(n)); err == nil {
		taken, w.pending, w.offset = w.pending[:n:n], w.pending[n:], w.offset+n
	}
	return taken, err
}

func (w *window) long() (int64, error) {
	if err := w.need(binary.MaxVarintLen64); err != nil {
		return 0, err
	}
	value, next := long(w.pending, 0)
	if next == failed {
		return 0, errTruncated
	}
	_, err := w.take(int64(next))
	return value, err
}

// bytes reads a length and that many bytes.
func (w *window) bytes() ([]byte, error) {
	size, err := w.long()
	if err != nil {
		return nil, err
	}
	return w.take(size)
}

// head is what a file starts with.
type head struct {
	schema, sync []byte
	codec        string
	size         int64
}

func readHead(f storage.File) (h head, err error) {
	w := &window{file: f, stride: 16 << 10}
	if start, err := w.take(int64(len(magic))); err != nil && !errors.Is(err, errTruncated) {
		return h, err
	} else if string(start) != magic {
		return h, errors.New("not an Avro container file: it does not start with Obj; name its format with --from")
	}
	for count := int64(1); count != 0 && err == nil; {
		if count, err = w.long(); count < 0 {
			count = -count
			_, err = w.long()
		}
		for i := int64(0); i < count && err == nil; i++ {
			err = h.readEntry(w)
		}
	}
	if err == nil {
		h.sync, err = w.take(syncBytes)
	}
	h.size = w.offset
	return h, err
}

func (h *head) readEntry(w *window) error {
	key, err := w.bytes()
	if err != nil {
		return err
	}
	value, err := w.bytes()
	switch string(key) {
	case schemaKey:
		h.schema = value
	case codecKey:
		h.codec = string(value)
	}
	return err
}

// block is rows as a file has them.
type block struct {
	rows   int64
	at     storage.Range
	packed []byte // unless it is large
	large  bool
}

// block reads the next block, or returns io.EOF.
func (w *window) block(sync []byte) (b block, err error) {
	if w.left() == 0 {
		return b, io.EOF
	}
	start := w.offset
	var marker []byte
	if b.rows, err = w.long(); err == nil {
		b.at.Length, err = w.long()
	}
	if b.at.Offset, b.large = w.offset, b.at.Length > smallBlockBytes && b.at.Length <= w.left(); b.large {
		w.offset, w.pending = b.at.End(), nil
	} else if err == nil {
		b.packed, err = w.take(b.at.Length)
	}
	if err == nil {
		marker, err = w.take(syncBytes)
	}
	if err == nil && (b.rows < 0 || !bytes.Equal(marker, sync)) {
		err = errors.New("it does not end with the file's marker; the file is damaged")
	}
	if err != nil {
		return b, fmt.Errorf("the block at byte %d: %w", start, err)
	}
	return b, nil
}
