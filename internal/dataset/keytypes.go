package dataset

import (
	"context"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// keyTypes finds the types of partition keys: the one that the user fixed, else the one that
// the files record or have as a column, else a guess from the directory names.
type keyTypes struct {
	fixed   []*column.Field
	fields  []*column.Field
	byName  map[string]*keyType
	learned map[*node]bool
	// changed is set when a type that has been handed out is replaced.
	changed bool
}

type keyType struct {
	index    int // in fields
	texts    map[string]bool
	recorded []column.Type // distinct
	stale    bool
	used     bool
}

func (t *keyTypes) see(keys []Key) {
	for _, key := range keys {
		k := t.byName[key.Name]
		if k == nil {
			if t.byName == nil {
				t.byName, t.learned = map[string]*keyType{}, map[*node]bool{}
			}
			k = &keyType{index: len(t.fields), texts: map[string]bool{}, stale: true}
			t.byName[key.Name], t.fields = k, append(t.fields, column.Optional(key.Name, column.NullType))
		}
		if !key.Null && !k.texts[key.Text] {
			k.texts[key.Text], k.stale = true, true
		}
	}
}

// learn reads a file's footer: always, or only if one of its keys has not been looked up.
// A file that has none, or a damaged one, is left for its reader to judge.
func (t *keyTypes) learn(ctx context.Context, file *node, always bool) {
	unknown := func(key Key) bool { return len(t.byName[key.Name].recorded) == 0 }
	if len(file.keys) == 0 || t.learned[file] || !always && (len(t.learned) > 0 || !slices.ContainsFunc(file.keys, unknown)) {
		return
	}
	t.learned[file] = true
	footer, err := readFooter(ctx, file.Info)
	if err != nil {
		return
	}
	for _, f := range slices.Concat(footer.Schema.Fields, decodeKeys(recorded(footer, keysRecord))) {
		if k := t.byName[f.Name]; k != nil && f.Kind == column.Leaf && !slices.Contains(k.recorded, f.Type) {
			k.recorded, k.stale = append(k.recorded, f.Type), true
		}
	}
}

// guess brings the types up to date with what has been seen and learned.
func (t *keyTypes) guess() {
	for name, k := range t.byName {
		if !k.stale {
			continue
		}
		k.stale = false
		if chosen := t.choose(name, k); chosen != t.fields[k.index].Type {
			t.fields[k.index], t.changed = column.Optional(name, chosen), t.changed || k.used
		}
	}
}

func (t *keyTypes) choose(name string, k *keyType) column.Type {
	for _, f := range t.fixed {
		if strings.EqualFold(f.Name, name) && f.Kind == column.Leaf {
			return f.Type
		}
	}
	switch {
	case slices.ContainsFunc(k.recorded, column.Type.IsText) && len(k.recorded) > 1:
		return column.StringType
	case len(k.recorded) == 1 && holdsAll(k.recorded[0], k.texts):
		return k.recorded[0]
	}
	return guessType(k.texts)
}

// settle reports whether a type has changed since it was handed out.
func (t *keyTypes) settle() bool {
	t.guess()
	defer func() { t.changed = false }()
	return t.changed
}

// values returns the keys of a node. Of two with one name, the inner counts.
func (t *keyTypes) values(n *node) (fields []*column.Field, values [][]byte, err error) {
	for i, key := range n.keys {
		if slices.ContainsFunc(n.keys[i+1:], func(inner Key) bool { return inner.Name == key.Name }) {
			continue
		}
		k := t.byName[key.Name]
		k.used = true
		value, err := key.value(t.fields[k.index].Type)
		if err != nil {
			return nil, nil, &errs.Data{Path: n.Path, Column: key.Name, Err: err}
		}
		fields, values = append(fields, t.fields[k.index]), append(values, value)
	}
	return fields, values, nil
}
