// Package scan reads any number of inputs, in any formats, as one table. It unites their columns,
// chooses rows and columns, and yields stored Parquet rows undecoded to sinks that can copy them.
package scan

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/textin"
)

// Input is one file of a table. It is opened by its Info, unless File, Stream or Source is set.
type Input struct {
	Info   storage.Info
	File   storage.File
	Stream io.Reader
	Source column.Source
	// Keys are columns that have one value, or NULL for nil, throughout the file.
	// A column of the same name in the file comes first.
	Keys   []*column.Field
	Values [][]byte
}

// Options say how to read the inputs, and which rows and columns to keep.
type Options struct {
	From string
	Text textin.Options // its Types and Schema apply to typed inputs too, as casts; its Widen rules out Columns and Where
	// Hints are the exact types of text columns that Text.Types does not name. They cast no typed input.
	Hints   []*column.Field
	Charset string
	BadRows BadRows
	// Strict demands the same names, order and types of all inputs.
	Strict bool

	RowGroup *int
	Where    string
	SortBy   []string
	Offset   int64
	Limit    *int64
	FromEnd  bool
	Columns  []string
	Explain  func(line string)
	// NoSkipping has Where test every row, whatever the metadata says. Tests compare the two ways.
	NoSkipping bool

	// OnInput is told of each input in order, as it is opened.
	OnInput func(name string, schema *column.Schema, metadata []format.KeyValue)
	// OnClose is called when the table is closed, or fails to open.
	OnClose func()
}

// Table is the united inputs. It can be read more than once, by one goroutine at a time.
type Table struct {
	ctx     context.Context // the one that open files are bound to
	options Options
	members []*member
	// Metadata is what the footers say of the inputs.
	Metadata tablemeta.Set

	united  *column.Schema
	chosen  view // by Options.Columns
	output  view // chosen, unless it is reshaped
	query   query
	account *account
	log     *badRowLog // of the walk that is under way
}

// view is a choice of the united columns.
type view struct {
	schema *column.Schema
	adapt.Options
}

// Open reads the footer or the start of every input.
func Open(ctx context.Context, inputs []Input, options Options) (_ *Table, err error) {
	t := &Table{ctx: ctx, options: options, account: newAccount(options)}
	defer func() {
		if err != nil {
			t.Close()
		}
	}()
	switch {
	case len(inputs) == 0:
		return nil, errs.Usagef("no source was given")
	case options.Offset < 0 || options.Limit != nil && *options.Limit < 0:
		return nil, errs.Usagef("an offset or a limit cannot be negative")
	}
	if err := t.survey(inputs); err != nil {
		return nil, err
	}
	if err := t.checkRowGroup(); err != nil {
		return nil, err
	}
	// A read that stops early would not see the late value that changes a type, and
	// a wrong guess could make a valid condition look like an error.
	if options.Limit != nil || options.Where != "" || options.FromEnd || len(options.SortBy) > 0 {
		err = t.Settle(ctx)
	} else if err = t.resolve(ctx); errors.As(err, new(*errs.Usage)) && !t.Settled() {
		err = t.Settle(ctx) // the column may be one that appears late
	}
	if err == nil && options.FromEnd {
		err = t.countFromStart(ctx)
	}
	return t, err
}

// resolve derives the schemas from those of the members, as far as they are known.
func (t *Table) resolve(ctx context.Context) (err error) {
	if t.united, err = t.unite(ctx); err != nil {
		return err
	}
	t.output = view{schema: t.united}
	if len(t.options.Columns) > 0 {
		if t.output.schema, t.output.Options, err = adapt.Project(t.united, t.options.Columns); err != nil {
			return err
		}
	}
	t.chosen = t.output
	return t.bindQuery()
}

// Schema is that of the rows that the table yields. Until it is Settled, it may be a guess.
func (t *Table) Schema() *column.Schema { return t.output.schema }

// Origins says where the fields of Schema that are not top-level source columns come from.
func (t *Table) Origins() map[*column.Field][]string { return t.output.Origins }

// Reshape makes a settled table yield its rows under another schema. The options
// lead there from the schema that the table had before its first Reshape.
func (t *Table) Reshape(schema *column.Schema, options adapt.Options) {
	t.output = view{schema, options}
	t.output.Origins = map[*column.Field][]string{}
	maps.Copy(t.output.Origins, options.Origins)
	if len(t.options.Columns) == 0 {
		return
	}
	for _, f := range schema.Fields {
		origin := t.output.origin(f)
		if len(origin) == 0 {
			continue
		}
		t.output.Origins[f] = nil
		if chosen := t.chosen.schema.Field(origin[0]); chosen != nil {
			t.output.Origins[f] = slices.Concat(t.chosen.origin(chosen), origin[1:])
		}
	}
}

// Settled reports whether Schema is final.
func (t *Table) Settled() bool {
	for _, m := range t.members {
		if !m.settled {
			return false
		}
	}
	return true
}

// Settle makes Schema final, which may take a pass over the text inputs.
// Without it, a read may end with column.ErrRetyped.
func (t *Table) Settle(ctx context.Context) error {
	if t.united != nil && t.Settled() {
		return nil
	}
	// Uniting may fix a column's type and open its input anew, so it takes turns with settling.
	for first := true; first || !t.Settled(); first = false {
		if err := t.settleMembers(ctx); err != nil {
			return err
		}
		if err := t.resolve(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Attempt calls do, which reads the table. If a guessed type proves wrong,
// it settles the table and calls do again.
func (t *Table) Attempt(ctx context.Context, do func() error) error {
	err := do()
	if !errors.Is(err, column.ErrRetyped) {
		return err
	}
	if err := t.Settle(ctx); err != nil {
		return err
	}
	return do()
}

// Close closes the inputs.
func (t *Table) Close() {
	t.explain()
	for _, m := range t.members {
		m.close()
	}
	if t.options.OnClose != nil {
		t.options.OnClose()
		t.options.OnClose = nil
	}
}
