package expr

import (
	"math"
	"slices"

	"github.com/x448/float16"

	"github.com/inlay/inlay/internal/column"
)

// Verdict says how many of some rows pass.
type Verdict uint8

// The verdicts. Some also stands for "cannot tell".
const (
	None Verdict = iota
	Some
	All
)

func (v Verdict) opposite() Verdict { return All - v }

// joined is the verdict on the rows of two verdicts together.
func (v Verdict) joined(other Verdict) Verdict {
	if v != other {
		return Some
	}
	return v
}

func verdictOf(pass bool) Verdict {
	if pass {
		return All
	}
	return None
}

// Facts is what is known of one leaf over some rows. The zero value knows nothing.
// Values are in the form that column.Values holds.
type Facts struct {
	NoNulls bool // every entry is a value
	AllNull bool // no entry is a value
	// Min and Max enclose every value but NaN, and need not occur. Both are nil if unknown.
	Min, Max []byte
	NoNaN    bool
	// MayHold reports false only for a value that does not occur, bit for bit.
	MayHold func(value []byte) bool
	// Entries returns a superset of the values, or nil. It and MayHold are called only
	// when the other facts leave the verdict open, so they may read from a file.
	Entries func() *column.Values
}

// Constant returns the facts of rows that all have one value, or are all NULL if it is nil.
func Constant(t column.Type, value []byte) Facts {
	if value == nil {
		return Facts{AllNull: true}
	}
	return Facts{NoNulls: true, Min: value, Max: value, NoNaN: true, Entries: func() *column.Values {
		values := &column.Values{Width: t.Width()}
		values.Add(value)
		return values
	}}
}

// Decide judges rows from the facts of each leaf of Schema, without seeing the rows.
func (p *Predicate) Decide(facts func(leaf int) Facts) Verdict { return p.root.decide(facts) }

func (c constant) decide(func(int) Facts) Verdict { return Verdict(c) }

func (c complement) decide(facts func(int) Facts) Verdict { return c.of.decide(facts).opposite() }

func (j junction) decide(facts func(int) Facts) Verdict {
	verdict := verdictOf(j.all)
	for _, part := range j.parts {
		switch part.decide(facts) {
		case verdictOf(!j.all):
			return verdictOf(!j.all)
		case Some:
			verdict = Some
		}
	}
	return verdict
}

func (t nullTest) decide(facts func(int) Facts) Verdict {
	switch f := facts(t.leaf.First); {
	case f.NoNulls && t.leaf.Rep == 0:
		return verdictOf(t.negated)
	case f.AllNull && t.leaf.Def == t.field.Def: // otherwise the NULLs may lie deeper than the field
		return verdictOf(!t.negated)
	}
	return Some
}

func (t *valueTest) decide(facts func(int) Facts) Verdict {
	f := facts(t.leaf.First)
	if f.AllNull {
		return None
	}
	verdict := t.matches(f)
	if t.negated {
		verdict = verdict.opposite()
	}
	if verdict == All && !f.NoNulls && t.leaf.Def > 0 {
		return Some
	}
	return verdict
}

// matches judges the values alone, from the cheapest facts that settle it.
func (t *valueTest) matches(f Facts) Verdict {
	verdict := Some
	if f.Min != nil && f.Max != nil {
		verdict = t.matcher.within(f.Min, f.Max)
		if t.leaf.Type.IsFloat() && !f.NoNaN {
			nan := encodeFloat(t.leaf.Type, math.NaN())
			verdict = verdict.joined(t.matcher.within(nan, nan))
		}
	}
	if s, ok := t.matcher.(*set); ok && verdict == Some && f.MayHold != nil && s.ruledOut(t.leaf.Type, f) {
		return None
	}
	if verdict != Some || f.Entries == nil {
		return verdict
	}
	entries := f.Entries()
	if entries == nil {
		return Some
	}
	mask := make([]byte, entries.Len())
	t.matcher.mark(entries, mask)
	if !slices.Contains(mask, 1) {
		return None
	}
	return All.joined(verdictOf(!slices.Contains(mask, 0)))
}

// ruledOut asks MayHold about every way to store each member.
func (s *set) ruledOut(t column.Type, f Facts) bool {
	if t.Physical == column.Int96 || t.Logical == column.Decimal && t.Physical == column.ByteArray {
		return false // one value has many forms
	}
	return !slices.ContainsFunc(s.members, func(member []byte) bool {
		if !t.IsFloat() {
			return f.MayHold(member)
		}
		x := column.FloatOf(member)
		return math.IsNaN(x) || f.MayHold(member) || x == 0 && f.MayHold(encodeFloat(t, -x))
	})
}

func encodeFloat(t column.Type, x float64) []byte {
	switch t.Physical {
	case column.Double:
		return column.Bytes([]float64{x})
	case column.Float:
		return column.Bytes([]float32{float32(x)})
	}
	return column.Bytes([]uint16{float16.Fromfloat32(float32(x)).Bits()})
}

func (t *pairTest) decide(facts func(int) Facts) Verdict {
	a, b := facts(t.left.First), facts(t.right.First)
	bounded := func(f Facts, leaf *column.Field) bool {
		return f.Min != nil && f.Max != nil && (f.NoNaN || !leaf.Type.IsFloat())
	}
	switch {
	case a.AllNull || b.AllNull:
		return None
	case !bounded(a, t.left) || !bounded(b, t.right):
		return Some
	}
	order := t.newOrder()
	least, most := order(a.Min, b.Max), order(a.Max, b.Min)
	verdict := verdictOf(t.op.holds(least) != t.negated)
	for o := least + 1; o <= most; o++ {
		verdict = verdict.joined(verdictOf(t.op.holds(o) != t.negated))
	}
	if verdict == All && (!a.NoNulls || !b.NoNulls) {
		return Some
	}
	return verdict
}
