// Package adapt shows rows of one schema under another, and finds the schema that several share.
// It works leaf by leaf on levels and dictionaries, and never assembles records.
package adapt

import (
	"fmt"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// Options say where target fields come from when it is not the source field of the same name.
// Their keys are fields of the target schema, so one value serves any number of sources.
type Options struct {
	// Origins gives the names that lead from the parent's source to a field's source: one for
	// a renamed field, several for a struct member lifted out, none for a field that is new.
	Origins map[*column.Field][]string
	// Constants gives the value of a leaf in every row, as column.Values holds it; nil is NULL.
	// A source field of the same name is ignored.
	Constants map[*column.Field][]byte
}

// Mapping turns rows of From into rows of To. It is safe for concurrent use.
type Mapping struct {
	From, To *column.Schema
	leaves   []leafMapping
	needs    []int
	identity bool // every leaf is unchanged and in its place, though names may differ
}

// leafMapping makes one target leaf.
type leafMapping struct {
	source int // in From.Leaves, or -1
	// levels gives the target's definition level for each of the source's; nil if they are equal.
	levels []uint8
	cast   *cast // nil if the values keep their bytes
	// filler is set when the source has no values for the leaf. Then source only lends
	// the shape of the structs and lists around it.
	filler *filler
}

// filler stands in for a leaf that the source lacks.
type filler struct {
	around   *column.Field     // the source's innermost field that holds the leaf, or nil
	constant column.Dictionary // of one entry, unless the leaf is NULL
}

// forbidden is the level of a NULL that the target has no place for.
const forbidden = 0xff

// NewMapping matches fields by name at every depth. Source fields that the target lacks are left
// out, and target fields that the source lacks are NULL. Types are cast. A value that a cast would
// change, or a NULL for a required field, is an error when it is met.
// Fields that cannot be matched at all give an *errs.Data without a path: see Locate.
func NewMapping(from, to *column.Schema, options Options) (*Mapping, error) {
	m := &Mapping{From: from, To: to, leaves: make([]leafMapping, len(to.Leaves))}
	b := builder{m, options}
	if err := b.members(nil, from.Fields, to.Fields, nil); err != nil {
		return nil, err
	}
	m.chooseShapes()
	m.identity = len(from.Leaves) == len(to.Leaves)
	for i := range m.leaves {
		m.identity = m.identity && m.Unchanged(i) && m.leaves[i].source == i
	}
	return m, nil
}

// Needs lists, in ascending order, the source leaves that the mapping reads.
func (m *Mapping) Needs() []int { return m.needs }

// Source returns the source leaf that a target leaf is made from, or -1 if it needs none.
func (m *Mapping) Source(leaf int) int { return m.leaves[leaf].source }

// Unchanged reports whether a target leaf has the very levels and bytes of its source,
// in the same order of values, so that a chunk and its statistics can be copied.
func (m *Mapping) Unchanged(leaf int) bool {
	l := &m.leaves[leaf]
	return l.filler == nil && l.levels == nil && l.cast == nil
}

// SameValues reports whether a target leaf has the bytes of its source, though perhaps
// other levels, so that the source's bounds and bloom filter hold for it.
func (m *Mapping) SameValues(leaf int) bool {
	return m.leaves[leaf].filler == nil && m.leaves[leaf].cast == nil
}

// Constant reports whether all values of a target leaf are one value, and returns it.
// It is nil if the leaf has only NULLs.
func (m *Mapping) Constant(leaf int) (value []byte, ok bool) {
	f := m.leaves[leaf].filler
	if f != nil && f.constant.ID != 0 {
		value = f.constant.At(0)
	}
	return value, f != nil
}

type builder struct {
	*Mapping
	Options
}

// members matches the fields of a struct, or of the table if parent is nil.
// levels maps the source's definition levels at which parent is absent.
func (b builder) members(parent *column.Field, sources, targets []*column.Field, levels []uint8) error {
	var names *matcher
	for i, target := range targets {
		var source *column.Field
		path, explicit := b.Origins[target]
		_, constant := b.Constants[target]
		switch {
		case constant:
		case explicit:
			source = descend(sources, path)
		case names == nil && i < len(sources) && sources[i].Name == target.Name:
			source = sources[i]
		default:
			if names == nil {
				names = newMatcher(sources, targets[:i])
			}
			source = names.next(target.Name)
		}
		if err := b.field(parent, source, target, levels); err != nil {
			return err
		}
	}
	return nil
}

func (b builder) field(parent, source, target *column.Field, levels []uint8) error {
	if source == nil {
		if !target.Nullable && b.Constants[target] == nil {
			return mismatch(target, "it is missing, and cannot be NULL")
		}
		b.fill(parent, target, levels)
		return nil
	}
	if isNull(source) && !isNull(target) {
		b.fill(parent, target, levels)
		return nil
	}
	if source.Kind != target.Kind || source.Kind == column.Map && len(source.Children) != len(target.Children) {
		return mismatch(target, "%s cannot become %s", source.TypeName(), target.TypeName())
	}
	levels = slices.Clip(levels)
	for len(levels) < int(source.Def) {
		levels = append(levels, nullLevel(target))
	}
	switch target.Kind {
	case column.Leaf:
		return b.leaf(source, target, append(levels, target.Def))
	case column.Struct:
		return b.members(source, source.Children, target.Children, levels)
	}
	levels = append(levels, target.Def)
	for i, child := range target.Children {
		if err := b.field(source, source.Children[i], child, levels); err != nil {
			return err
		}
	}
	return nil
}

func (b builder) leaf(source, target *column.Field, levels []uint8) error {
	l := &b.leaves[target.First]
	l.source = source.First
	for from, to := range levels {
		if from != int(to) {
			l.levels = levels
		}
	}
	if sameBytes(source.Type, target.Type) {
		return nil
	}
	if l.cast = newCast(source.Type, target.Type); l.cast == nil {
		return mismatch(target, "%s cannot become %s", source.Type, target.Type)
	}
	return nil
}

// fill gives every leaf of target its constant, or NULL, wherever parent is present.
func (b builder) fill(parent, target *column.Field, levels []uint8) {
	f, present := &filler{around: parent}, nullLevel(target)
	if value := b.Constants[target]; value != nil {
		present = target.Def
		f.constant = column.Dictionary{ID: column.NewDictionaryID(), Values: column.Values{Width: target.Type.Width()}}
		f.constant.Data = make([]byte, 0, len(value))
		f.constant.Add(value)
	}
	if len(levels) == 0 {
		f.around = nil
	}
	levels = append(slices.Clip(levels), present)
	for i := target.First; i < target.End; i++ {
		b.leaves[i] = leafMapping{source: -1, levels: levels, filler: f}
	}
}

// chooseShapes gives each filler a source leaf to take its shape from: one that is read anyway if
// there is one.
func (m *Mapping) chooseShapes() {
	needed := make([]bool, len(m.From.Leaves))
	for _, l := range m.leaves {
		if l.filler == nil {
			needed[l.source] = true
		}
	}
	for i := range m.leaves {
		if l := &m.leaves[i]; l.filler != nil && l.filler.around != nil {
			around := l.filler.around
			l.source = around.First + max(slices.Index(needed[around.First:around.End], true), 0)
			needed[l.source] = true
		}
	}
	for i, is := range needed {
		if is {
			m.needs = append(m.needs, i)
		}
	}
}

func nullLevel(f *column.Field) uint8 {
	if f.Nullable {
		return f.Def - 1
	}
	return forbidden
}

func isNull(f *column.Field) bool { return f.Kind == column.Leaf && f.Type.Logical == column.Null }

func mismatch(f *column.Field, format string, args ...any) error {
	return &errs.Data{Column: f.Path(), Err: fmt.Errorf(format, args...)}
}

// descend follows a path of names through structs, and returns nil if it leads nowhere.
func descend(fields []*column.Field, path []string) (found *column.Field) {
	for _, name := range path {
		i := slices.IndexFunc(fields, func(f *column.Field) bool { return f.Name == name })
		if i < 0 {
			return nil
		}
		if found, fields = fields[i], nil; found.Kind == column.Struct {
			fields = found.Children
		}
	}
	return found
}

// matcher finds fields by name. Where a name repeats, the nth use gets the nth field.
type matcher struct{ unused map[string][]*column.Field }

func newMatcher(fields, matched []*column.Field) *matcher {
	m := &matcher{make(map[string][]*column.Field, len(fields))}
	for _, f := range fields {
		m.unused[f.Name] = append(m.unused[f.Name], f)
	}
	for _, f := range matched {
		m.next(f.Name)
	}
	return m
}

// next returns nil if there is no such field left.
func (m *matcher) next(name string) *column.Field {
	fields := m.unused[name]
	if len(fields) == 0 {
		return nil
	}
	m.unused[name] = fields[1:]
	return fields[0]
}
