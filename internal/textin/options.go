// Package textin holds what the readers of CSV, JSON and spreadsheets share: their options,
// and an input that can be read more than once.
package textin

import (
	"context"
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// Input is text that has been decompressed and turned into UTF-8, without a BOM.
// Its bytes are not validated: the reader does that, as only it can name the line.
type Input struct {
	Name string
	// Open starts again from the first byte, and reports progress as it is read.
	Open func(ctx context.Context) (io.ReadCloser, error)
}

// Options say how to read text. The zero value guesses everything.
type Options struct {
	Delimiter    string
	NoHeader     bool
	SkipRows     *int     // lines above the header; nil finds them
	Nulls        []string // words that are NULL in every column
	DateFormat   string   // in strftime's notation
	DecimalComma *bool
	Sheet        string

	// ImpliedDelimiter is that of the file's extension. Another is used if only that makes a table.
	ImpliedDelimiter string

	// Types fix the types of the columns that they name, by the rule of Schema.Lookup.
	// A name that the input lacks is ignored, as another input may have it.
	Types []*column.Field
	// Schema fixes every column. Nothing is guessed and no row is skipped.
	Schema *column.Schema
	// Exact refuses a number with more digits than a float in Types holds, as Schema always
	// does. Otherwise naming a float type is the way to ask for the nearest value.
	Exact bool

	// BadRow receives, in order, the rows that cannot be read, which are then left out.
	// Every pass reports them again. If it is nil, such a row is an error.
	BadRow func(line int64, raw []byte, cause error) error

	// Live is for an input that stays open and is read once: rows are delivered as they
	// arrive, with Batch.NextLine, and the good rows before a bad one are delivered first.
	// Types that are not fixed are guessed from the first rows that arrive.
	Live bool
	// Widen, if set, lets live JSON bring new keys and wider values, so that its later batches have
	// a wider schema. It returns the field that holds both, or old if there is to be none.
	Widen func(old, seen *column.Field) *column.Field
}

// NoteDroppedZeros tells of a column whose fixed type makes 7 of 007.
func NoteDroppedZeros(ctx context.Context, input, name string) {
	work.Notef(ctx, "%s: column %q: read as numbers, so values such as 007 lose their zeros; only a string column keeps them", input, name)
}
