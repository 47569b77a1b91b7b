package scan

import (
	"context"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/csv"
	"github.com/inlay/inlay/internal/json"
)

// reconcileGuesses gives the text inputs of a table the types that they would have as one input,
// or those of a typed input beside them. Their text is parsed anew, because a cast
// could not give back the 1.50 that was guessed to be a number.
func (t *Table) reconcileGuesses(ctx context.Context) error {
	if len(t.members) == 1 || len(t.misguessed()) == 0 && !csv.Disagree(t.textSources()) {
		return nil
	}
	if err := t.settleTogether(ctx); err != nil {
		return err
	}
	wrong := t.misguessed()
	for m, fields := range wrong {
		if err := t.openSource(m, fields); err != nil {
			return err
		}
	}
	if len(wrong) == 0 {
		return nil
	}
	return t.settleTogether(ctx)
}

// settleTogether settles the members, and lets those of one format pool what they have seen.
func (t *Table) settleTogether(ctx context.Context) error {
	if err := t.settleMembers(ctx); err != nil {
		return err
	}
	sources := t.textSources()
	csv.Agree(ctx, sources)
	err := json.Agree(ctx, sources)
	for _, m := range t.members {
		if m.guessed() {
			m.schema = m.Source.Schema()
		}
	}
	return err
}

func (t *Table) textSources() (sources []column.Source) {
	for _, m := range t.members {
		if m.guessed() {
			sources = append(sources, m.Source)
		}
	}
	return sources
}

// misguessed returns, for each text input that needs them, the fields to parse it as.
func (t *Table) misguessed() map[*member][]*column.Field {
	if !slices.ContainsFunc(t.members, (*member).guessed) {
		return nil
	}
	typed, guessed := map[string]*column.Field{}, map[string]*column.Field{}
	for _, m := range t.members {
		for _, f := range m.schema.Fields {
			switch {
			case m.guessed():
				guessed[f.Name] = blend(guessed[f.Name], f)
			case typed[f.Name] == nil && !isNull(f):
				typed[f.Name] = f
			}
		}
	}
	wrong := map[*member][]*column.Field{}
	for _, m := range t.members {
		for _, f := range m.schema.Fields {
			want := guessed[f.Name]
			if other := typed[f.Name]; other != nil && want != nil && (t.options.Strict || widen(other, want) == nil) && m.mayParseAs(other) {
				want = other
			}
			// Outside a strict table, NULLs and missing members need no parsing.
			if m.guessed() && f.TypeName() != want.TypeName() && !t.hasFixedType(m, f) && (t.options.Strict || !fills(f, want)) {
				wrong[m] = append(wrong[m], want)
			}
		}
	}
	return wrong
}

func (t *Table) hasFixedType(m *member, f *column.Field) bool {
	return slices.ContainsFunc(slices.Concat(t.options.Text.Types, t.options.Hints), func(fixed *column.Field) bool {
		named, _ := m.schema.Lookup(fixed.Name)
		return named == f
	})
}

// mayParseAs keeps text from being taken for numbers: a code such as 007 would parse, and lose its zeros.
func (m *member) mayParseAs(f *column.Field) bool {
	number := f.Kind == column.Leaf && (f.Type.IsInteger() || f.Type.IsFloat() || f.Type.Logical == column.Decimal)
	return !number || !csv.HasWords(m.Source, f.Name) && !json.HasWords(m.Source, f.Name)
}

func isNull(f *column.Field) bool { return f.Type.Logical == column.Null }

// fills reports whether f becomes want by no more than the addition of NULLs.
func fills(f, want *column.Field) bool {
	if isNull(f) || f.Kind != want.Kind || f.Type != want.Type {
		return isNull(f)
	}
	for i, child := range f.Children {
		if f.Kind == column.Struct {
			i = memberIndex(want, child.Name)
		}
		if i < 0 || !fills(child, want.Children[i]) {
			return false
		}
	}
	return true
}

func memberIndex(parent *column.Field, name string) int {
	return slices.IndexFunc(parent.Children, func(f *column.Field) bool { return f.Name == name })
}

// widen returns the field that holds every value of two, or nil.
func widen(a, b *column.Field) *column.Field {
	var u adapt.Union
	u.Add("", column.NewSchema([]*column.Field{a}))
	u.Add("", column.NewSchema([]*column.Field{b}))
	if s, err := u.Schema(nil); err == nil && len(s.Fields) == 1 {
		return s.Fields[0]
	}
	return nil
}

// blend returns the guess for text that holds the values of two guesses. a may be nil.
func blend(a, b *column.Field) *column.Field {
	switch {
	case a == nil || isNull(a):
		return b
	case isNull(b) || a.Equal(b):
		return a
	case a.Kind != b.Kind || a.Type == column.JSONType || b.Type == column.JSONType:
		return column.Optional(a.Name, column.JSONType)
	case a.Kind == column.Leaf:
		return blendLeaves(a, b)
	}
	both := *a
	both.Children = slices.Clone(a.Children)
	for i, child := range b.Children {
		if a.Kind == column.Struct {
			i = memberIndex(a, child.Name)
		}
		if i < 0 {
			both.Children = append(both.Children, child)
		} else {
			both.Children[i] = blend(a.Children[i], child)
		}
	}
	return &both
}

func blendLeaves(a, b *column.Field) *column.Field {
	number := func(f *column.Field) bool { return f.Type == column.Int64Type || f.Type == column.DoubleType }
	if number(a) && number(b) {
		// The parser is told to be exact, so an integer that a double cannot hold is an error.
		return column.Optional(a.Name, column.DoubleType)
	}
	if wider := widen(a, b); wider != nil {
		return wider
	}
	return column.Optional(a.Name, column.StringType)
}
