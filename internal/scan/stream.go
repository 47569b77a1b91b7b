package scan

import (
	"bufio"
	"context"
	"io"

	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

// startBytes is how much of an input is looked at to tell its format.
const startBytes = 512

// openUntilCancelled is open for a member that may be a pipe, on which a read blocks
// whatever the context says. It leaves such a read behind.
func (t *Table) openUntilCancelled(m *member) error {
	if m.Stream == nil && !m.Info.Stream {
		return t.open(m)
	}
	opening, done := *m, make(chan error)
	go func() {
		err := work.Guard(func() error { return t.open(&opening) })
		select {
		case done <- err:
		case <-t.ctx.Done():
			opening.close()
		}
	}()
	select {
	case err := <-done:
		*m = opening
		return err
	case <-t.ctx.Done():
		return context.Cause(t.ctx)
	}
}

// openStream leaves the Format nil for text that has yet to be told apart.
func (t *Table) openStream(m *member) (err error) {
	stream := bufio.NewReader(m.Stream)
	if t.options.From == "" {
		start, err := t.peek(stream)
		if err != nil {
			return err
		}
		m.Format = formats.OfContent(start, m.Format)
	}
	if m.Format != nil && m.Format.OpenText == nil {
		m.File, err = storage.Spool(t.ctx, m.name(), stream)
		return err
	}
	m.text, m.release, err = textin.FromPipe(t.ctx, m.name(), stream, t.options.Charset, t.options.Text.Live)
	return err
}

// formatOfText tells JSON from CSV, after decompression and decoding.
func (t *Table) formatOfText(m *member) (*formats.Format, error) {
	ctx, cancel := context.WithCancel(t.ctx)
	r, err := m.text.Open(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	text := bufio.NewReader(r)
	start, err := t.peek(text)
	if !t.options.Text.Live {
		cancel()
		r.Close()
		return formats.OfText(start), err
	}
	// A live input opens only once, so its reader goes on from here.
	m.text.Open = func(reading context.Context) (io.ReadCloser, error) {
		context.AfterFunc(reading, cancel)
		return struct {
			io.Reader
			io.Closer
		}{text, r}, nil
	}
	return formats.OfText(start), err
}

// peek returns the start of a stream. A live producer may send no more for now, so it gets one read only.
func (t *Table) peek(stream *bufio.Reader) ([]byte, error) {
	wanted := startBytes
	if t.options.Text.Live {
		wanted = 1
	}
	if _, err := stream.Peek(wanted); err != nil && err != io.EOF {
		return nil, err
	}
	return stream.Peek(stream.Buffered())
}
