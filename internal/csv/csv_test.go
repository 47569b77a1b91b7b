package csv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

// result is a whole table as text: "a int64, b string" and "1|x; ∅|y".
type result struct{ types, rows, notes string }

// settings are those that must not change a result.
type settings struct{ blockBytes, threads int }

func inputOf(t testing.TB, text string) textin.Input {
	in, err := textin.FromFile(storage.FromBytes("t.csv", []byte(text)), "")
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func typesOf(s *column.Schema) string {
	var parts []string
	for _, f := range s.Fields {
		parts = append(parts, f.Name+" "+f.TypeName())
	}
	return strings.Join(parts, ", ")
}

func rowsOf(b *column.Batch) []string {
	rows := make([]string, b.Rows)
	for i, f := range b.Schema.Fields {
		for row, cell := range render.TextCells(b, f) {
			if cell == nil {
				cell = []byte("∅")
			}
			rows[row] += strings.Repeat("|", min(i, 1)) + string(cell)
		}
	}
	return rows
}

func collect(r column.Reader, err error) (rows []string, _ error) {
	if err != nil {
		return nil, err
	}
	err = column.Each(r, func(b *column.Batch) error {
		rows = append(rows, rowsOf(b)...)
		b.Release()
		return nil
	})
	return rows, err
}

// readAll reads as a conversion does: by the guess, and again if that proves wrong.
func readAll(in textin.Input, o textin.Options, s settings) (got result, _ error) {
	ctx := work.With(context.Background(), work.Env{Threads: s.threads, Note: func(note string) { got.notes += note + "\n" }})
	source, err := open(ctx, &table{input: in, options: o, size: s.blockBytes})
	if err != nil {
		return got, err
	}
	rows, err := collect(source.Read(ctx, nil))
	if errors.Is(err, column.ErrRetyped) {
		if err = source.Settle(ctx); err == nil {
			rows, err = collect(source.Read(ctx, nil))
		}
	}
	got.types, got.rows = typesOf(source.Schema()), strings.Join(rows, "; ")
	return got, err
}

var allSettings = []settings{{0, 2}, {1, 1}, {7, 3}, {40, 2}}

type example struct {
	text        string
	types, rows string // empty if an error is expected
	says        string // part of a note or of the error; if empty, there must be none
	options     textin.Options
}

func (e example) check(t *testing.T) {
	t.Helper()
	for _, s := range allSettings {
		got, err := readAll(inputOf(t, e.text), e.options, s)
		said := got.notes
		if err != nil {
			got, said = result{}, err.Error()
		}
		if got.types != e.types || got.rows != e.rows || !strings.Contains(said, e.says) || e.says == "" && said != "" {
			t.Errorf("%.200q with %+v:\n got %.300s / %.300q\nwant %.300s / %.300q\nsaid %s\nwant %s", e.text, s, got.types, got.rows, e.types, e.rows, said, e.says)
			return
		}
	}
}

// oneColumn is an example whose values, apart by |, stand in a column beside a row number.
func oneColumn(values, typeName, want, says string) example {
	e := example{text: "n,v\n", types: "n int64, v " + typeName, says: says}
	wanted := strings.Split(want, "|")
	for i, value := range strings.Split(values, "|") {
		if want == "same" {
			wanted = append(wanted[:i], value)
		}
		if strings.Contains(value, ",") {
			value = `"` + value + `"`
		}
		e.text += fmt.Sprintf("%d,%s\n", i, value)
		e.rows += strings.Repeat("; ", min(i, 1)) + fmt.Sprintf("%d|%s", i, wanted[i])
	}
	return e
}

func (e example) with(o textin.Options) example {
	e.options = o
	return e
}

func fieldsFrom(t testing.TB, pairs ...string) (fields []*column.Field) {
	for _, pair := range pairs {
		name, typeName, _ := strings.Cut(pair, " ")
		f, err := column.ParseField(name, typeName)
		if err != nil {
			t.Fatal(err)
		}
		fields = append(fields, f)
	}
	return fields
}

// countingFile counts the bytes that are read of it.
type countingFile struct {
	io.ReaderAt
	read int
}

func (f *countingFile) ReadAt(p []byte, offset int64) (int, error) {
	f.read += len(p)
	return f.ReaderAt.ReadAt(p, offset)
}
