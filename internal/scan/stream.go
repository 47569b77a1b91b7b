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
	stream, live := bufio.NewReader(m.Stream), t.options.Text.Live
	if t.options.From == "" {
		wanted := startBytes
		if live { // The producer may send no more for now, so ask for one read only.
			wanted = 1
		}
		if _, err := stream.Peek(wanted); err != nil && err != io.EOF {
			return err
		}
		start, _ := stream.Peek(stream.Buffered())
		if m.Format = formats.OfContent(start, m.Format); m.Format == nil && live {
			m.Format = formats.OfText(start)
		}
	}
	if m.Format != nil && m.Format.OpenText == nil {
		m.File, err = storage.Spool(t.ctx, m.name(), stream)
		return err
	}
	m.text, m.release, err = textin.FromPipe(t.ctx, m.name(), stream, t.options.Charset, live)
	return err
}

// formatOfText tells JSON from CSV, after decompression and decoding.
func formatOfText(ctx context.Context, text textin.Input) (*formats.Format, error) {
	r, err := text.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	start, err := io.ReadAll(io.LimitReader(r, startBytes))
	return formats.OfText(start), err
}
