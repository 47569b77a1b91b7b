package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

var errNUL = errors.New("the text has NUL bytes: it is not CSV, or it is UTF-16 without a byte-order mark and needs --charset utf-16le")

// checkFirstRow refuses a first row that shows the input to be no table.
func checkFirstRow(r *record, isHeader bool) error {
	if r.width() > column.MaxColumns {
		return errs.Unsupportedf("the table has more than the limit of %d columns", column.MaxColumns)
	}
	for _, field := range r.fields {
		switch {
		case !isHeader:
		case bytes.IndexByte(field, 0) >= 0:
			return errNUL
		case !utf8.Valid(field):
			return errCharset
		case r.flawed && bytes.ContainsAny(field, "\r\n"): // It may have swallowed rows.
			return errors.New("a quote in the header is left open")
		}
	}
	return nil
}

// uniqueNames names the columns that have no name or one that is taken. A name that was
// written keeps its first column, so a,b,b,b_2 becomes a,b,b_3,b_2.
func uniqueNames(written []string) (names []string, renamed []string) {
	taken, used, suffix := map[string]bool{}, map[string]bool{}, map[string]int{}
	for _, name := range written {
		taken[name] = true
	}
	names = slices.Clone(written)
	for i, name := range written {
		if name != "" && !used[name] {
			used[name] = true
			continue
		}
		if name == "" {
			name = fmt.Sprintf("column%d", i+1)
		}
		for names[i] = name; taken[names[i]]; suffix[name]++ {
			names[i] = fmt.Sprintf("%s_%d", name, suffix[name]+2)
		}
		if taken[names[i]] = true; written[i] != "" {
			renamed = append(renamed, names[i])
		}
	}
	return names, renamed
}

// bindColumns lists the table's columns, and gives their types to those that the options fix.
// exact holds the names with their spaces, which a schema may have too.
func (t *table) bindColumns(names, exact []string) error {
	fields := make([]*column.Field, len(names))
	for i, name := range names {
		fields[i] = column.Optional(name, column.NullType)
		t.columns = append(t.columns, &tableColumn{field: fields[i], position: i, unnamed: exact[i] == "" && !t.options.NoHeader})
	}
	if t.options.Schema != nil {
		if err := t.bindSchema(column.NewSchema(fields), exact); err != nil {
			return err
		}
	}
	draft := column.NewSchema(fieldsOf(t.columns))
	index := indexOf(draft)
	for _, want := range t.options.Types {
		if f, err := draft.Lookup(want.Name); err == nil && f.Parent == nil {
			fixed, col := *want, t.columns[index[f]]
			fixed.Name = f.Name
			col.field, col.fixed, col.round = &fixed, true, !t.options.Exact
		}
	}
	return nil
}

func fieldsOf(columns []*tableColumn) []*column.Field {
	fields := make([]*column.Field, len(columns))
	for i, col := range columns {
		fields[i] = col.field
	}
	return fields
}

func indexOf(s *column.Schema) map[*column.Field]int {
	index := make(map[*column.Field]int, len(s.Fields))
	for i, f := range s.Fields {
		index[f] = i
	}
	return index
}

// bindSchema puts the columns in the order of the schema. A header may have them in any order.
func (t *table) bindSchema(written *column.Schema, exact []string) error {
	want, index := t.options.Schema, indexOf(written)
	inOrder := t.options.NoHeader || slices.Equal(exact, want.Names())
	var bound []*tableColumn
	var differences []string
	for i, f := range want.Fields {
		if !inOrder {
			found, err := written.Lookup(f.Name)
			if i = index[found]; err != nil || t.columns[i].fixed {
				differences = append(differences, fmt.Sprintf("column %q is only in the schema", f.Name))
				continue
			}
		}
		t.columns[i].field, t.columns[i].fixed = f, true
		bound = append(bound, t.columns[i])
	}
	for _, col := range slices.Backward(t.columns) {
		if col.fixed || !col.unnamed {
			break
		}
		// A delimiter at the end of each line makes a column that the schema need not have.
		col.fixed, col.ignored = true, true
		bound = append(bound, col)
	}
	for _, col := range t.columns {
		if !col.fixed {
			differences = append(differences, fmt.Sprintf("column %q is only in the header", col.field.Name))
		}
	}
	if t.columns = bound; len(differences) > 0 {
		return &errs.Schema{A: t.input.Name, B: "the schema", Differences: differences,
			Advice: "The first line is taken for the header: --skip-rows passes over titles, and --no-header says that there is none."}
	}
	return nil
}
