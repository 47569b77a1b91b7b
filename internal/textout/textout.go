// Package textout writes tables as CSV, JSON Lines or a JSON array. Blocks of rows are formatted
// and compressed in parallel, and written in order.
package textout

import (
	"cmp"
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/work"
)

// Options say how to write text. The zero value is uncompressed, with commas and a header.
type Options struct {
	Delimiter string // CSV
	NoHeader  bool   // CSV
	// Codec is codec.Gzip or codec.Zstd to compress. Each block is a member or frame of its own.
	Codec codec.Codec
	Level int // 0 is the codec's default
}

// layout is what tells the formats apart.
type layout struct {
	newRows func(cacheBytes int) *render.Rows
	header  []byte
	// opening replaces the first byte of the first row.
	opening byte
	// trailer ends an output that has rows, and emptyTrailer one that has none.
	trailer, emptyTrailer string
}

// NewCSVWriter returns a writer of CSV, or of TSV if the delimiter is a tab.
func NewCSVWriter(ctx context.Context, out io.Writer, s *column.Schema, o Options) (*Writer, error) {
	delimiter := cmp.Or(o.Delimiter, ",")
	if strings.ContainsAny(delimiter, "\"\r\n") || !utf8.ValidString(delimiter) {
		return nil, errs.Usagef("%q cannot be a delimiter; use text without a quote or a line break", delimiter)
	}
	l := layout{newRows: func(cacheBytes int) *render.Rows { return render.NewCSV(s, delimiter, cacheBytes) }}
	if !o.NoHeader {
		l.header = render.CSVHeader(s, delimiter)
	}
	return newWriter(ctx, out, s, o, l)
}

// NewJSONLinesWriter returns a writer of one JSON object on each line.
func NewJSONLinesWriter(ctx context.Context, out io.Writer, s *column.Schema, o Options) (*Writer, error) {
	return newWriter(ctx, out, s, o, layout{
		newRows: func(cacheBytes int) *render.Rows { return render.NewJSON(s, "", "\n", cacheBytes) },
	})
}

// NewJSONWriter returns a writer of a JSON array that has one object on each line.
func NewJSONWriter(ctx context.Context, out io.Writer, s *column.Schema, o Options) (*Writer, error) {
	return newWriter(ctx, out, s, o, layout{
		newRows: func(cacheBytes int) *render.Rows { return render.NewJSON(s, ",\n", "", cacheBytes) },
		opening: '[', trailer: "\n]\n", emptyTrailer: "[]\n",
	})
}

// Writer is a column.Writer of text.
type Writer struct {
	*work.Blocks
	layout
	options    Options
	cacheBytes int
	cutter     *column.Cutter
	workers    []worker
	started    bool // a row has been submitted
}

type worker struct {
	rows *render.Rows
	text []byte // before compression
}

// blockBytes is about the most text in a block, unless one row has more or the table is very wide.
const blockBytes = 2 << 20

func newWriter(ctx context.Context, out io.Writer, s *column.Schema, o Options, l layout) (*Writer, error) {
	if o.Codec != codec.Uncompressed && o.Codec != codec.Gzip && o.Codec != codec.Zstd {
		return nil, errs.Usagef("text cannot be compressed with %s; use gzip or zstd", o.Codec)
	}
	threads := work.Threads(ctx)
	// With few rows in a block, a wide table would find every column cold for a handful of values.
	size := min(max(2048*len(s.Leaves), blockBytes), 4*blockBytes)
	w := &Writer{
		Blocks: work.NewBlocks(ctx, out, size), layout: l, options: o, cacheBytes: int(work.Memory(ctx)) / 8 / threads,
		cutter: column.NewCutter(s, size), workers: make([]worker, threads),
	}
	if l.header != nil {
		if err := w.submitText(l.header); err != nil {
			w.Abort()
			return nil, err
		}
	}
	return w, nil
}

// Write implements column.Writer.
func (w *Writer) Write(b *column.Batch) error {
	return w.cutter.Cut(b, func(part *column.Batch) error {
		first := !w.started
		w.started = true
		return w.submit(func(state *worker, text []byte) []byte {
			defer part.Release()
			if state.rows == nil {
				state.rows = w.newRows(w.cacheBytes)
			}
			if text = state.rows.Append(text, part); first && w.opening != 0 {
				text[0] = w.opening
			}
			return text
		})
	})
}

func (w *Writer) submitText(text []byte) error {
	return w.submit(func(_ *worker, dst []byte) []byte { return append(dst, text...) })
}

func (w *Writer) submit(appendText func(*worker, []byte) []byte) error {
	return w.Submit(func(i int, dst []byte) ([]byte, error) {
		state := &w.workers[i]
		if w.options.Codec == codec.Uncompressed {
			return appendText(state, dst), nil
		}
		state.text = appendText(state, state.text[:0])
		return codec.Compress(w.options.Codec, w.options.Level, dst, state.text, codec.Hint{})
	})
}

// Finish implements column.Writer.
func (w *Writer) Finish() error {
	trailer := w.emptyTrailer
	if w.started {
		trailer = w.trailer
	}
	// Even a compressed file that holds nothing needs a frame.
	if trailer != "" || !w.started && w.header == nil {
		if err := w.submitText([]byte(trailer)); err != nil {
			return err
		}
	}
	return w.Blocks.Finish()
}
