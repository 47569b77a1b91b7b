package expr

import (
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
)

// Predicate is an expression bound to a schema. It is immutable and safe for concurrent use.
//
// NOT is pushed down to the single tests, and each of those passes only where SQL gives TRUE.
// So nothing after binding has to tell FALSE from NULL.
type Predicate struct {
	Schema *column.Schema
	root   condition
	leaves []int
	tests  int
}

// Leaves lists the leaves of Schema that the predicate reads, in ascending order.
func (p *Predicate) Leaves() []int { return p.leaves }

// Fields lists the top-level fields of Schema that hold those leaves, in ascending order.
func (p *Predicate) Fields() []int {
	fields := []int{}
	for i, f := range p.Schema.Fields {
		if at, _ := slices.BinarySearch(p.leaves, f.First); at < len(p.leaves) && p.leaves[at] < f.End {
			fields = append(fields, i)
		}
	}
	return fields
}

// Bind resolves names and gives each literal the type of the column that it is compared with.
func (e *Expr) Bind(schema *column.Schema) (*Predicate, error) {
	return (&binder{text: e.text, schema: schema}).bind(e.root)
}

// BindPartly binds to some of a table's columns, such as its partition keys, and leaves open every
// test that it cannot bind. Names must match exactly. The result serves Decide, not an Evaluator.
func (e *Expr) BindPartly(schema *column.Schema) *Predicate {
	p, _ := (&binder{text: e.text, schema: schema, partly: true}).bind(e.root) // errors become open tests
	return p
}

// UpTo returns the predicate that a leaf's value is the given one or comes before it, in ascending or descending order.
func UpTo(schema *column.Schema, leaf *column.Field, value []byte, descending bool) *Predicate {
	low, high := limit{}, limit{value: value}
	if descending {
		low, high = high, low
	}
	b := &binder{}
	root := b.valueTest(leaf, newInterval(leaf.Type, low, high), false)
	return &Predicate{Schema: schema, root: root, leaves: []int{leaf.First}, tests: b.tests}
}

type binder struct {
	text   string
	schema *column.Schema
	partly bool
	leaves []int
	tests  int
}

func (b *binder) bind(s *syntax) (*Predicate, error) {
	root, err := b.condition(s, false)
	if err != nil {
		return nil, err
	}
	slices.Sort(b.leaves)
	return &Predicate{Schema: b.schema, root: root, leaves: slices.Compact(b.leaves), tests: b.tests}, nil
}

// condition returns what passes where s is TRUE, or where it is FALSE if negated.
func (b *binder) condition(s *syntax, negated bool) (condition, error) {
	switch s.op {
	case opNot:
		return b.condition(s.children[0], !negated)
	case opIsTrue:
		c, err := b.condition(s.children[0], false)
		if negated {
			c = complement{c}
		}
		return c, err
	case opAnd, opOr:
		j := junction{all: (s.op == opAnd) != negated}
		for _, child := range s.children {
			c, err := b.condition(child, negated)
			if err != nil {
				return nil, err
			}
			j.parts = append(j.parts, c)
		}
		return j, nil
	}
	c, err := b.test(s, negated)
	if err != nil && b.partly {
		return constant(Some), nil
	}
	return c, err
}

// term is an operand whose column, if it is one, has been found.
type term struct {
	operand
	field *column.Field
}

func (t term) alwaysNull() bool {
	return t.kind == nullOperand || t.field != nil && t.field.Kind == column.Leaf && t.field.Type.Logical == column.Null
}

func (b *binder) test(s *syntax, negated bool) (condition, error) {
	terms := make([]term, len(s.operands))
	for i, o := range s.operands {
		terms[i].operand = o
		if o.kind != columnOperand {
			continue
		}
		f, err := b.lookup(o, i > 0)
		if err != nil {
			return nil, err
		}
		if f.Kind != column.Leaf && s.op != opIsNull {
			return nil, faultAt(b.text, o.at, "%q is a %s, which only IS NULL can test; name a field of a struct, or use `inlay sql`",
				f.Path(), f.TypeName())
		}
		terms[i].field, b.leaves = f, append(b.leaves, f.First)
	}
	switch s.op {
	case opIsNull:
		if t := terms[0]; t.field == nil || t.alwaysNull() || t.field.Def == 0 {
			return constantOf(t.alwaysNull() != negated), nil
		}
		return nullTest{terms[0].field, b.schema.Leaves[terms[0].field.First], negated}, nil
	case opIn:
		return b.in(terms[0], terms[1:], negated)
	case opBetween:
		return b.between(terms[0], terms[1], terms[2], negated)
	case opLike, opILike:
		return b.like(terms, s.op == opILike, negated)
	}
	return b.compare(s.op, terms[0], terms[1], negated)
}

func (b *binder) lookup(o operand, mayBeText bool) (*column.Field, error) {
	f := b.schema.Field(o.path[0])
	for _, name := range o.path[1:] {
		f = member(f, name)
	}
	if f != nil {
		return f, b.schema.Ambiguity(f)
	}
	if b.partly { // a column that is not known yet may match better
		return nil, faultAt(b.text, o.at, "not a known column")
	}
	f, err := b.schema.Lookup(strings.Join(o.path, "."))
	if err == nil {
		return f, nil
	}
	if outer, outerErr := b.schema.Lookup(o.path[0]); outerErr == nil && (outer.Kind == column.List || outer.Kind == column.Map) {
		return nil, faultAt(b.text, o.at, "a filter cannot reach into the lists or maps of %q; `inlay sql` can", outer.Name)
	}
	if mayBeText {
		return nil, faultAt(b.text, o.at, "%v (text goes in 'single quotes')", err)
	}
	return nil, faultAt(b.text, o.at, "%v", err)
}

func member(parent *column.Field, name string) *column.Field {
	if parent != nil && parent.Kind == column.Struct {
		for _, f := range parent.Children {
			if f.Name == name {
				return f
			}
		}
	}
	return nil
}

func (b *binder) valueTest(f *column.Field, m matcher, negated bool) condition {
	b.tests++
	return &valueTest{id: b.tests - 1, leaf: f, matcher: m, negated: negated}
}

func (b *binder) compare(op operator, left, right term, negated bool) (condition, error) {
	switch {
	case left.alwaysNull() || right.alwaysNull():
		return constant(None), nil
	case left.field != nil && right.field != nil:
		order, ok := orderBetween(left.field.Type, right.field.Type)
		if !ok {
			return nil, faultAt(b.text, right.at, "cannot compare %q (%s) with %q (%s)",
				left.field.Path(), left.field.Type, right.field.Path(), right.field.Type)
		}
		return &pairTest{left.field, right.field, order, op, negated}, nil
	case left.field == nil && right.field == nil:
		order, ok := orderLiterals(left.operand, right.operand)
		if !ok {
			return nil, faultAt(b.text, left.at, "one side must be a column; its name goes bare or in \"double quotes\"")
		}
		return constantOf(op.holds(order) != negated), nil
	case left.field == nil:
		left, right, op = right, left, op.mirrored()
	}
	if op == opEqual {
		return b.in(left, []term{right}, negated)
	}
	at, err := b.place(left.field, right.operand)
	if err != nil {
		return nil, err
	}
	var low, high limit
	if op == opLess {
		high = limit{at.value, at.side <= 0}
	} else {
		low = limit{at.value, at.side >= 0}
	}
	return b.valueTest(left.field, newInterval(left.field.Type, low, high), negated), nil
}

func (op operator) mirrored() operator {
	switch op {
	case opLess:
		return opGreater
	case opGreater:
		return opLess
	}
	return op
}

// holds reports whether a comparison is true of two values in the given order.
func (op operator) holds(order int) bool {
	return op == opEqual && order == 0 || op == opLess && order < 0 || op == opGreater && order > 0
}

func (t term) isValue() bool { return t.field == nil && t.kind != nullOperand }

func (b *binder) in(left term, list []term, negated bool) (condition, error) {
	either := junction{all: negated}
	var members [][]byte
	anyValue := false
	for _, t := range list {
		if left.field == nil || left.alwaysNull() || !t.isValue() {
			c, err := b.compare(opEqual, left, t, negated)
			if err != nil {
				return nil, err
			}
			either.parts = append(either.parts, c)
			continue
		}
		at, err := b.place(left.field, t.operand)
		if err != nil {
			return nil, err
		}
		if anyValue = true; at.side == 0 {
			members = append(members, at.value)
		}
	}
	if anyValue {
		either.parts = append(either.parts, b.valueTest(left.field, newSet(left.field.Type, members), negated))
	}
	return either, nil
}

func (b *binder) between(x, from, to term, negated bool) (condition, error) {
	if x.field == nil || x.alwaysNull() || !from.isValue() || !to.isValue() {
		above, err := b.compare(opLess, x, from, !negated)
		if err != nil {
			return nil, err
		}
		below, err := b.compare(opGreater, x, to, !negated)
		return junction{all: !negated, parts: []condition{above, below}}, err
	}
	low, err := b.place(x.field, from.operand)
	if err != nil {
		return nil, err
	}
	high, err := b.place(x.field, to.operand)
	if err != nil {
		return nil, err
	}
	within := newInterval(x.field.Type, limit{low.value, low.side > 0}, limit{high.value, high.side < 0})
	return b.valueTest(x.field, within, negated), nil
}

func (b *binder) like(terms []term, fold, negated bool) (condition, error) {
	x, text := terms[0], terms[1]
	switch {
	case x.alwaysNull() || text.kind == nullOperand:
		return constant(None), nil
	case x.field == nil:
		return nil, faultAt(b.text, x.at, "LIKE needs a column on its left")
	case familyOf(x.field.Type) != textFamily && familyOf(x.field.Type) != binaryFamily:
		return nil, faultAt(b.text, x.at, "LIKE needs text, and %q is %s", x.field.Path(), x.field.Type)
	case text.kind != stringOperand:
		return nil, faultAt(b.text, text.at, "LIKE needs a pattern in 'single quotes'")
	}
	escape := ""
	if len(terms) > 2 {
		escape = terms[2].text
	}
	m, ok := newPattern(x.field.Type, text.text, escape, fold)
	if !ok {
		return nil, faultAt(b.text, text.at, "the pattern ends in its escape character")
	}
	return b.valueTest(x.field, m, negated), nil
}
