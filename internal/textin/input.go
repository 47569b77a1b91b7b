package textin

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// FromFile returns the text in a file, which the caller closes after the last read.
// gzip and zstd are known by their magic bytes. An empty charset is UTF-8.
func FromFile(f storage.File, charset string) (Input, error) {
	info := f.Info()
	return newInput(info.Path, charset, false, func(ctx context.Context) (io.ReadCloser, error) {
		work.Progress(ctx, 0, info.Size)
		return &fileReader{ctx: ctx, file: f, size: info.Size}, nil
	})
}

// OpenAt is Open, but starts at an offset in the text.
func (in Input) OpenAt(ctx context.Context, offset int64) (io.ReadCloser, error) {
	r, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	if plain, ok := r.(*text); ok && plain.skipInFile(offset) {
		return r, nil
	}
	if _, err := io.CopyN(io.Discard, r, offset); err != nil {
		r.Close()
		return nil, fmt.Errorf("reading %s again: %w", in.Name, err)
	}
	return r, nil
}

func newInput(name, charset string, live bool, open func(context.Context) (io.ReadCloser, error)) (Input, error) {
	if charset == "" {
		charset = "utf-8"
	}
	named, err := htmlindex.Get(charset)
	if err != nil || named == encoding.Replacement { // The index has labels of charsets that it cannot decode.
		return Input{}, errs.Usagef("unknown charset %q: use a name such as utf-8, windows-1252, utf-16le or shift_jis", charset)
	}
	return Input{Name: name, Open: func(ctx context.Context) (io.ReadCloser, error) {
		ctx, cancel := context.WithCancel(ctx)
		raw, err := open(ctx)
		if err != nil {
			cancel()
			return nil, err
		}
		t := &text{raw: raw, stop: cancel, buffered: bufio.NewReaderSize(raw, 64<<10)}
		if err := t.decompress(ctx, name, live); err != nil {
			t.Close()
			return nil, err
		}
		// Any transformer costs two copies, so UTF-8 without a byte-order mark gets none.
		t.Reader = t.buffered
		if first, _ := t.buffered.Peek(1); named != unicode.UTF8 || len(first) > 0 && first[0] >= 0xEF {
			t.Reader = transform.NewReader(t.buffered, decoderFor(named))
		}
		return t, nil
	}}, nil
}

// text is one pass over an input.
type text struct {
	io.Reader
	raw      io.ReadCloser
	buffered *bufio.Reader // of raw, or of unpacked
	unpacked *readAhead
	stop     context.CancelFunc
}

func (t *text) startsWith(magic string) bool {
	if first, _ := t.buffered.Peek(1); len(first) == 0 || first[0] != magic[0] {
		return false // without waiting for more of a live input
	}
	head, _ := t.buffered.Peek(len(magic))
	return bytes.Equal(head, []byte(magic))
}

func (t *text) decompress(ctx context.Context, name string, live bool) (err error) {
	if _, err := t.buffered.Peek(1); err != nil && err != io.EOF {
		return err
	}
	source := &damageReader{name: name}
	switch {
	case t.startsWith("\x1f\x8b"):
		source.format = "gzip"
		source.r, err = gzip.NewReader(t.buffered)
	case t.startsWith("\x28\xb5\x2f\xfd") || t.startsWith("\x50\x2a\x4d\x18"): // pzstd starts with a skippable frame
		const largestWindow = 128 << 20 // as zstd's own default
		source.format = "zstd"
		source.r, err = zstd.NewReader(t.buffered, zstd.WithDecoderConcurrency(1),
			zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(largestWindow))
	default:
		return nil
	}
	if err != nil {
		return source.describe(err)
	}
	t.unpacked = startReadAhead(ctx, source, live)
	t.buffered = bufio.NewReader(contextReader{ctx, t.unpacked})
	return nil
}

// skipInFile moves to an offset without reading, if the text is a file's own bytes.
func (t *text) skipInFile(offset int64) bool {
	file, ok := t.raw.(*fileReader)
	if !ok || t.unpacked != nil || t.Reader != io.Reader(t.buffered) {
		return false
	}
	work.Progress(file.ctx, offset-file.offset, 0)
	file.offset = offset
	t.buffered.Reset(file)
	return true
}

func (t *text) Close() error {
	t.stop()
	if t.unpacked != nil {
		<-t.unpacked.done
	}
	return t.raw.Close()
}

// damageReader says what a decompressor's errors are about.
type damageReader struct {
	r            io.Reader
	name, format string
}

func (d *damageReader) Read(p []byte) (int, error) {
	n, err := d.r.Read(p)
	if err != nil && err != io.EOF {
		err = d.describe(err)
	}
	return n, err
}

func (d *damageReader) describe(err error) error {
	return &errs.Data{Path: d.name, Err: fmt.Errorf("cannot unpack the %s data, which may be damaged or cut short: %w", d.format, err)}
}

type fileReader struct {
	ctx                      context.Context
	file                     storage.File
	offset, size, prefetched int64
}

func (r *fileReader) Read(p []byte) (int, error) {
	if err := context.Cause(r.ctx); err != nil {
		return 0, err
	}
	if r.offset >= r.size {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), r.size-r.offset)]
	r.prefetch(int64(len(p)))
	n, err := r.file.ReadAt(p, r.offset)
	r.offset += int64(n)
	work.Progress(r.ctx, int64(n), 0)
	if n == len(p) {
		return n, nil
	}
	if err == io.EOF {
		err = &errs.Data{Path: r.file.Info().Path, Err: fmt.Errorf("the file shrank while it was read: %w", io.ErrUnexpectedEOF)}
	}
	return n, err
}

// prefetch keeps announced as much as was read so far, so that a look at the start costs little.
func (r *fileReader) prefetch(next int64) {
	lead := min(max(r.offset, next), 32<<20)
	if from := max(r.prefetched, r.offset); from < r.offset+lead && from < r.size {
		r.prefetched = min(r.offset+lead+lead/2, r.size)
		r.file.Prefetch([]storage.Range{{Offset: from, Length: r.prefetched - from}})
	}
}

// Close takes what was not read off the total, so that progress adds up.
func (r *fileReader) Close() error {
	work.Progress(r.ctx, 0, min(r.offset-r.size, 0))
	r.offset = r.size
	return nil
}
