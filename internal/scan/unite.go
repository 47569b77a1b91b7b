package scan

import (
	"context"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
)

// unite returns the schema that holds the rows of all members, with partition keys last.
func (t *Table) unite(ctx context.Context) (*column.Schema, error) {
	if fixed := t.options.Text.Schema; fixed != nil {
		return t.fitSchema(fixed)
	}
	if err := t.reconcileGuesses(ctx); err != nil {
		return nil, err
	}
	first := t.members[max(slices.IndexFunc(t.members, (*member).hasColumns), 0)]
	var union adapt.Union
	var previous *column.Schema
	alike := len(t.options.Text.Types) == 0
	for _, m := range t.members {
		if m.schema == previous || m != first && !m.hasColumns() {
			continue
		}
		if t.options.Strict && len(t.options.Text.Types) == 0 {
			if err := adapt.Compare(first.name(), first.schema, m.name(), m.schema); err != nil {
				return nil, err
			}
		} else if t.options.Strict {
			if err := t.compareRetyped(first, m); err != nil {
				return nil, err
			}
		}
		union.Add(m.name(), m.schema)
		previous, alike = m.schema, alike && m.schema.Equal(first.schema)
	}
	var keys []*column.Field
	for _, m := range t.members {
		if !slices.Equal(m.Keys, keys) && len(m.Keys) > 0 {
			keys, alike = m.Keys, false
			union.AddKeys(m.name(), keysNotIn(m))
		}
	}
	if alike {
		return t.withTextForNull(first.schema), nil
	}
	united, err := union.Schema(t.options.Text.Types)
	if err != nil {
		return nil, err
	}
	return t.withTextForNull(united), nil
}

// hasColumns is false for JSON without records, which suits any table.
func (m *member) hasColumns() bool { return len(m.schema.Fields) > 0 || !m.guessed() }

func keysNotIn(m *member) []*column.Field {
	return slices.DeleteFunc(slices.Clone(m.Keys), func(key *column.Field) bool { return m.schema.Field(key.Name) != nil })
}

// compareRetyped is the strict comparison after --type has had its say.
func (t *Table) compareRetyped(a, b *member) error {
	retyped := func(m *member) *column.Schema {
		var u adapt.Union
		u.Add(m.name(), m.schema)
		if s, err := u.Schema(t.options.Text.Types); err == nil {
			return s
		}
		return m.schema
	}
	return adapt.Compare(a.name(), retyped(a), b.name(), retyped(b))
}

// fitSchema checks typed members against --schema, which text readers do for themselves.
func (t *Table) fitSchema(fixed *column.Schema) (*column.Schema, error) {
	fields := slices.Clone(fixed.Fields)
	for _, m := range t.members {
		keys := keysNotIn(m)
		for _, key := range keys {
			if !slices.ContainsFunc(fields, func(f *column.Field) bool { return f.Name == key.Name }) {
				fields = append(fields, key)
			}
		}
		if !m.guessed() && slices.ContainsFunc(m.schema.Fields, func(f *column.Field) bool { return fixed.Field(f.Name) == nil }) {
			return nil, adapt.Fit("--schema", fixed, m.name(), m.schema)
		}
	}
	return column.NewSchema(fields), nil
}

// withTextForNull makes strings of the guessed columns that have no value in any input.
func (t *Table) withTextForNull(s *column.Schema) *column.Schema {
	if !slices.ContainsFunc(s.Leaves, isNull) {
		return s
	}
	s = column.NewSchema(s.Fields)
	for _, f := range s.Fields {
		if slices.ContainsFunc(t.members, func(m *member) bool { return !m.guessed() && m.schema.Field(f.Name) != nil }) {
			continue
		}
		for _, leaf := range s.Leaves[f.First:f.End] {
			if isNull(leaf) {
				leaf.Type = column.StringType
			}
		}
	}
	return s
}
