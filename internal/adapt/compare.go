package adapt

import (
	"fmt"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// Compare returns an *errs.Schema unless two tables have the same names, order and types at every
// depth. Whether a field is required, and how a decimal is stored, may differ: Union settles those.
func Compare(nameA string, a *column.Schema, nameB string, b *column.Schema) error {
	if a.Equal(b) {
		return nil
	}
	c := comparison{a: nameA, b: nameB, strict: true}
	c.members(a.Fields, b.Fields)
	return c.result("--by-name unites columns by name, fills missing ones with NULL and widens types")
}

// Fit returns an *errs.Schema unless the rows of b can join table a as it is: they have the same
// names, in any order, and types whose values compare. A Mapping then checks each value.
func Fit(nameA string, a *column.Schema, nameB string, b *column.Schema) error {
	c := comparison{a: nameA, b: nameB}
	c.members(a.Fields, b.Fields)
	return c.result("--by-name fills missing columns with NULL and adds new ones; --type COLUMN=TYPE converts one")
}

type comparison struct {
	a, b        string
	strict      bool
	differences []string
}

func (c *comparison) result(advice string) error {
	const shown = 20
	if n := len(c.differences); n == 0 {
		return nil
	} else if n > shown {
		c.differences = append(c.differences[:shown], fmt.Sprintf("and %d more", n-shown))
	}
	return &errs.Schema{A: c.a, B: c.b, Differences: c.differences, Advice: advice}
}

func (c *comparison) members(a, b []*column.Field) {
	inB, partners := newMatcher(b, nil), map[*column.Field]*column.Field{}
	var shared []*column.Field
	for _, f := range a {
		if partner := inB.next(f.Name); partner != nil {
			partners[partner], shared = f, append(shared, f)
			c.field(f, partner)
		} else {
			c.only(f, c.a)
		}
	}
	for i, f := range b {
		partner := partners[f]
		if partner == nil {
			c.only(f, c.b)
			continue
		}
		if c.strict && partner != shared[0] {
			c.differences = append(c.differences, fmt.Sprintf("%s: at position %d in %s, where %s has %s", f.Path(), i+1, c.b, c.a, shared[0].Path()))
		}
		shared = shared[1:]
	}
}

func (c *comparison) only(f *column.Field, table string) {
	c.differences = append(c.differences, fmt.Sprintf("%s: only in %s", f.Path(), table))
}

func (c *comparison) field(a, b *column.Field) {
	switch {
	case a.Kind != b.Kind || !sameMeaning(a.Type, b.Type):
		if c.strict || !convertible(a, b) {
			c.differences = append(c.differences, typeDifference(form{a, c.a}, form{b, c.b}))
		}
	case a.Kind == column.Struct:
		c.members(a.Children, b.Children)
	default:
		for i := range min(len(a.Children), len(b.Children)) {
			c.field(a.Children[i], b.Children[i])
		}
	}
}

func sameMeaning(a, b column.Type) bool {
	if a.Logical == column.Decimal && b.Logical == column.Decimal {
		return a.Precision == b.Precision && a.Scale == b.Scale
	}
	return a == b || a.Logical == column.Null && b.Logical == column.Null
}

// convertible reports whether each value of one field is either exactly a value of the other, or clearly not.
func convertible(a, b *column.Field) bool {
	isNumber := func(f *column.Field) bool { return isExact(f.Type) || f.Type.IsFloat() }
	_, ok := widestForm([]form{{field: a}, {field: b}})
	return ok || isNull(a) || isNull(b) || isNumber(a) && isNumber(b)
}
