package json

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

// mapColumn names the one column of records whose own keys are data.
const mapColumn = "record"

// plan is a schema and what it was guessed from. It never changes.
type plan struct {
	schema *column.Schema
	root   *column.Field // a struct of the schema's fields, or its one map
	// guesses has every field whose type the user did not fix.
	guesses map[*column.Field]evidence
	rounds  bool // a fixed float type takes the nearest value
	pool    *column.Pool
}

// evidence is what a field's type was guessed from.
type evidence struct {
	tally        // when the plan was made
	shape *shape // belongs to the Source
}

func newPlan(schema *column.Schema, isMap bool) *plan {
	p := &plan{
		schema: schema, root: &column.Field{Kind: column.Struct, Children: schema.Fields},
		guesses: map[*column.Field]evidence{}, pool: column.NewPool(schema),
	}
	if isMap {
		p.root = schema.Fields[0]
	}
	return p
}

// guessPlan gives types to what has been seen of the records.
func guessPlan(seen *shape, o *textin.Options) (*plan, error) {
	whole := seen.field(mapColumn)
	fields := whole.Children
	if whole.Kind == column.Map {
		fields = []*column.Field{whole}
	}
	if o.Live {
		fields = withAbsent(fields, o.Types)
	}
	draft, fixed := column.NewSchema(fields), map[string]bool{}
	for _, want := range o.Types {
		if f, err := draft.Lookup(want.Name); err == nil && (!o.Exact || !lacksType(want)) {
			f.Kind, f.Type, f.Nullable, f.Children = want.Kind, want.Type, want.Nullable, want.Children
			fixed[exactPath(f)] = true
		}
	}
	p := newPlan(column.NewSchema(draft.Fields), whole.Kind == column.Map)
	if len(p.schema.Leaves) > column.MaxColumns {
		return nil, errTooWide
	}
	p.rounds = !o.Exact
	p.addGuesses(p.root, seen, fixed)
	return p, nil
}

// lacksType reports a nested field with a part that has held only NULLs, of which the records may say more.
func lacksType(f *column.Field) bool {
	return slices.ContainsFunc(f.Children, func(child *column.Field) bool { return child.Type.Logical == column.Null || lacksType(child) })
}

// withAbsent adds the named columns that the first rows lack, since a live input gets no second guess.
func withAbsent(fields, named []*column.Field) []*column.Field {
	seen := column.NewSchema(fields)
	for _, f := range named {
		if _, err := seen.Lookup(f.Name); err != nil {
			fields = append(fields, f)
		}
	}
	return fields
}

// exactPath is Path without the doubt over names that have dots.
func exactPath(f *column.Field) string {
	if f == nil {
		return ""
	}
	return exactPath(f.Parent) + "\xff" + f.Name
}

func (p *plan) addGuesses(f *column.Field, s *shape, fixed map[string]bool) {
	p.guesses[f] = evidence{s.tally, s}
	for _, child := range f.Children {
		if len(fixed) > 0 && fixed[exactPath(child)] {
			continue
		}
		if of := s.of(f, child); of != nil {
			p.addGuesses(child, of, fixed)
		}
	}
}

// remark is what a user should be told of a guessed field, if anything.
func (g *evidence) remark(f *column.Field) string {
	switch {
	case f.Kind == column.Map:
		return "read as a map, since the keys look like data"
	case f.Kind != column.Leaf:
	case g.kinds == kindObject:
		return "kept as JSON, since every object is empty"
	case g.mixed() && f.Type == column.JSONType:
		return "kept as JSON, since the values are of several types"
	case g.mixed():
		return "kept as text, since the values are of several types"
	case g.kinds == kindNumber && f.Type == column.StringType:
		return "kept as text, since no number type holds every digit"
	case f.Type.Unit == column.Nanos:
		return "read as nanosecond timestamps, which Spark cannot open"
	}
	return ""
}

// report names the guesses that a user might not expect, in one note for each sort.
func (p *plan) report(ctx context.Context, name string) {
	var remarks []string
	paths := map[string][]string{}
	var walk func([]*column.Field)
	walk = func(fields []*column.Field) {
		for _, f := range fields {
			if g, guessed := p.guesses[f]; guessed && g.remark(f) != "" {
				remark := g.remark(f)
				if !slices.Contains(remarks, remark) {
					remarks = append(remarks, remark)
				}
				paths[remark] = append(paths[remark], f.Path())
			}
			walk(f.Children)
		}
	}
	walk(p.schema.Fields)
	for _, remark := range remarks {
		work.Notef(ctx, "%s: %s %s; --type sets another type", name, listNames(paths[remark]), remark)
	}
}

// listNames quotes the first few names.
func listNames(names []string) string {
	const shown = 8
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, strconv.Quote(parse.Excerpt([]byte(name))))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}
