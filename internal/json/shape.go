package json

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
)

// kind is a set of the kinds of value, null aside.
type kind uint8

const (
	kindBool kind = 1 << iota
	kindNumber
	kindNonFinite // the strings that stand for NaN and the infinities
	kindMoment    // a string that is an ISO date or timestamp
	kindText      // any other string
	kindObject
	kindArray

	kindsOfString    = kindNonFinite | kindMoment | kindText
	kindsOfContainer = kindObject | kindArray
)

// tally is what the values at one place have in common. It does not depend on their order.
type tally struct {
	kinds     kind
	moments   parse.Moments
	numbers   parse.Numbers
	narrowest int // the fewest members in an object that has any
}

// add counts a value. A string that turns out to be a date becomes a token of kindMoment.
func (t *tally) add(value *token) {
	k := value.kind
	switch {
	case k == kindNumber:
		t.numbers.Add(value.number, value.text)
	case k == kindMoment && t.kinds&kindText != 0:
		k = kindText
	case k == kindMoment:
		t.moments.Add(value.moment)
	case k != kindText || t.kinds&kindText != 0:
	case isNonFinite(value.text):
		k = kindNonFinite
		t.numbers.Forms |= parse.NaN
	default:
		if m, ok := parse.Timestamp(value.text); ok {
			k, value.kind, value.moment = kindMoment, kindMoment, m
			t.moments.Add(m)
		}
	}
	t.kinds |= k
}

func (t *tally) addObject(members int) {
	if members > 0 && (t.narrowest == 0 || members < t.narrowest) {
		t.narrowest = members
	}
}

func (t *tally) merge(other *tally) {
	t.kinds |= other.kinds
	t.moments.Merge(other.moments)
	t.numbers.Merge(other.numbers)
	t.addObject(other.narrowest)
}

// leafType is the type of values that do not make a struct, a list or a map.
func (t *tally) leafType() column.Type {
	switch {
	case t.kinds == 0:
		return column.NullType
	case t.kinds&kindsOfContainer != 0:
		return column.JSONType
	case t.kinds == kindBool:
		return column.BoolType
	case t.kinds&^kindNonFinite == kindNumber:
		return t.numbers.Type()
	case t.kinds == kindMoment:
		return t.moments.Type()
	}
	return column.StringType
}

// mixed reports whether the values are of several JSON types.
func (t *tally) mixed() bool {
	types := bits.OnesCount8(uint8(t.kinds&^kindsOfString)) + int(count(t.kinds&kindsOfString != 0))
	return types > 1 && t.leafType() != column.DoubleType
}

// role says which objects may become maps.
type role uint8

const (
	nested role = iota
	record
	namedRecord // the user has named some of its keys as columns
)

// shape is what has been seen at one place in the records.
type shape struct {
	tally
	role    role
	name    string
	first   int64 // the offset of the first value, which orders members
	members []*shape
	index   map[string]int // into members
	values  *shape         // of all members, once the keys are taken for data
	element *shape

	// For an observer's search for repeated keys.
	stamp uint64
	keys  keySet
}

// The bounds on the distinct keys of objects that stay structs.
const (
	mostKeys       = 1000
	mostSparseKeys = 256
)

// keysAreData reports whether objects are better read as maps: they have very many distinct keys,
// or many of which some object has under a quarter. Once true it stays true whatever is
// seen later, so the answer does not depend on how the input was cut up.
func (s *shape) keysAreData(narrowest int) bool {
	keys := len(s.members)
	sparse := narrowest > 0 && narrowest*4 < keys
	switch {
	case s.role == nested:
		return keys > mostKeys || keys > mostSparseKeys && sparse
	case s.role == namedRecord || keys <= mostKeys:
		return false
	}
	objects := 0
	for _, m := range s.members {
		objects += int(count(m.kinds&kindObject != 0))
	}
	return sparse || objects > mostKeys
}

// collapse turns the members into values if their keys are data.
func (s *shape) collapse() {
	if s.keysAreData(s.narrowest) {
		s.becomeMap()
	}
}

func (s *shape) becomeMap() {
	if s.values == nil {
		s.values = &shape{}
		for _, m := range s.members {
			s.values.merge(m)
		}
		s.members, s.index = nil, nil
	}
}

func (s *shape) addMember(name string, first int64) int {
	if s.index == nil {
		s.index = map[string]int{}
	}
	s.index[name] = len(s.members)
	s.members = append(s.members, &shape{name: name, first: first})
	return len(s.members) - 1
}

// merge adds what other has seen.
func (s *shape) merge(other *shape) {
	s.tally.merge(&other.tally)
	if other.element != nil {
		s.element = cmp.Or(s.element, &shape{})
		s.element.merge(other.element)
	}
	if other.values != nil {
		s.becomeMap()
		s.values.merge(other.values)
	}
	for _, m := range other.members {
		into := s.values
		if into == nil {
			i, known := s.index[m.name]
			if !known {
				i = s.addMember(m.name, m.first)
			}
			into = s.members[i]
			into.first = min(into.first, m.first)
		}
		into.merge(m)
	}
	s.collapse()
}

// size counts the shapes in the tree.
func (s *shape) size() int {
	if s == nil {
		return 0
	}
	n := 1 + s.values.size() + s.element.size()
	for _, m := range s.members {
		n += m.size()
	}
	return n
}

// field is the field that holds every value seen.
func (s *shape) field(name string) *column.Field {
	s.collapse()
	f := &column.Field{Name: name, Nullable: true}
	switch {
	case s.kinds == kindArray:
		f.Kind, f.Children = column.List, []*column.Field{s.element.field("element")}
	case s.kinds == kindObject && s.values != nil:
		f.Kind, f.Children = column.Map, []*column.Field{{Name: "key", Type: column.StringType}, s.values.field("value")}
	case s.kinds == kindObject && len(s.members) > 0:
		f.Kind = column.Struct
		byFirst := func(a, b *shape) int { return cmp.Compare(a.first, b.first) }
		for _, m := range slices.SortedStableFunc(slices.Values(s.members), byFirst) {
			f.Children = append(f.Children, m.field(m.name))
		}
	default:
		f.Type = s.leafType()
	}
	return f
}

// of returns the shape of a child of the field that s gave, or nil for a map's key.
func (s *shape) of(parent, child *column.Field) *shape {
	switch {
	case parent.Kind == column.List:
		return s.element
	case parent.Kind == column.Struct:
		return s.members[s.index[child.Name]]
	case child == parent.Children[1]:
		return s.values
	}
	return nil
}
