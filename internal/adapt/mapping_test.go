package adapt

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/errs"
)

// schemaOf reads the members of a struct, such as "a: int32, b: list<string>".
func schemaOf(t *testing.T, members string) *column.Schema {
	t.Helper()
	f, err := column.ParseField("table", "struct<"+members+">")
	if err != nil {
		t.Fatal(err)
	}
	return column.NewSchema(f.Children)
}

// evolve returns fields that hold the given ones after some members are dropped, added,
// shuffled and made optional.
func evolve(rng *rand.Rand, fields []*column.Field, members bool) (out []*column.Field) {
	for _, f := range fields {
		if members && rng.IntN(4) == 0 {
			continue
		}
		changed := *f
		changed.Nullable = f.Nullable || rng.IntN(2) == 0 && (f.Parent == nil || f.Parent.Kind != column.Map)
		if f.Kind != column.Leaf {
			changed.Children = evolve(rng, f.Children, f.Kind == column.Struct)
		}
		out = append(out, &changed)
	}
	if members && (len(out) == 0 || rng.IntN(2) == 0) {
		added := *columntest.RandomSchema(rng, 2).Fields[0]
		added.Name, added.Nullable = "added", true
		out = append(out, &added)
	}
	if members {
		rng.Shuffle(len(out), func(i, j int) { out[i], out[j] = out[j], out[i] })
	}
	return out
}

// copyRecord is the plain way to do what a Mapping does: one value at a time. to may be nil.
func copyRecord(c *column.Cursor, from, to *column.Field, out *column.Batch, rep uint8) {
	switch {
	case c.Null(from):
		if c.Skip(from); to != nil {
			out.AddNull(to, rep)
		}
	case from.Kind == column.Leaf:
		if value := c.Value(from); to != nil {
			out.AddValue(to, rep, value)
		}
	case from.Kind == column.Struct:
		var members []*column.Field
		if to != nil {
			members = to.Children
		}
		copyMembers(c, from.Children, members, out, rep)
	case c.Empty(from):
		if c.Skip(from); to != nil {
			out.AddEmpty(to, rep)
		}
	default:
		for more := true; more; more, rep = c.More(from), from.Rep+1 {
			for i, child := range from.Children {
				var target *column.Field
				if to != nil {
					target = to.Children[i]
				}
				copyRecord(c, child, target, out, rep)
			}
		}
	}
}

func copyMembers(c *column.Cursor, from, to []*column.Field, out *column.Batch, rep uint8) {
	for _, f := range from {
		copyRecord(c, f, descend(to, []string{f.Name}), out, rep)
	}
	for _, f := range to {
		if descend(from, []string{f.Name}) == nil {
			out.AddNull(f, rep)
		}
	}
}

func TestMappingAgreesWithCopyingRecords(t *testing.T) {
	for seed := range uint64(500) {
		rng := rand.New(rand.NewPCG(seed, 1))
		from := columntest.RandomSchema(rng, 4)
		to := column.NewSchema(evolve(rng, from.Fields, true))
		b, want := columntest.RandomBatch(rng, from, 40), column.NewBatch(to)
		var c column.Cursor
		for c.Reset(b); want.Rows < b.Rows; want.Rows++ {
			copyMembers(&c, from.Fields, to.Fields, want, 0)
		}
		m, err := NewMapping(from, to, Options{})
		if err != nil {
			t.Fatal(seed, err)
		}
		for i := range b.Columns {
			if !slices.Contains(m.Needs(), i) {
				b.Columns[i] = column.Vector{}
			}
		}
		got, err := m.Batch(b)
		if err != nil {
			t.Fatal(seed, err)
		}
		for i, leaf := range to.Leaves {
			spelled := func(v *column.Vector) []uint8 {
				return column.AppendLevel(slices.Clone(v.Def), leaf.Def, v.Len-len(v.Def))
			}
			if g, w := &got.Columns[i], &want.Columns[i]; !slices.Equal(spelled(g), spelled(w)) || !slices.Equal(g.Rep, w.Rep) {
				t.Fatalf("seed %d: the levels of %s differ", seed, leaf.Path())
			}
		}
		columntest.Equal(t, columntest.Rows(got), columntest.Rows(want))
	}
}

func TestWhichChunksCanBeCopied(t *testing.T) {
	from := schemaOf(t, "same: int32, required: int32 not null, narrow: int8, wide: int32, s: struct<a: string>")
	to := schemaOf(t, "s: struct<a: string, new: bool>, same: int32, required: int32, narrow: int32, wide: int64, extra: string")
	m, err := NewMapping(from, to, Options{})
	if err != nil {
		t.Fatal(err)
	}
	var copied []string
	for i, leaf := range to.Leaves {
		if m.Unchanged(i) {
			copied = append(copied, leaf.Path())
		}
	}
	if got := strings.Join(copied, " "); got != "s.a same narrow" {
		t.Errorf("copied %s", got)
	}
}

func TestLiftRenameAndConstant(t *testing.T) {
	from := schemaOf(t, "s: struct<a: string not null>, old: string")
	b := column.NewBatch(from)
	b.AddValue(from.Leaves[0], 0, []byte("x"))
	b.AddNull(from.Fields[0], 0)
	b.AddNull(from.Fields[1], 0)
	b.AddValue(from.Leaves[1], 0, []byte("y"))
	b.Rows = 2

	lifted, options, err := Project(from, []string{"OLD", "s.a"})
	if err != nil {
		t.Fatal(err)
	}
	renamed := schemaOf(t, "new: string, old: string, key: string not null")
	for want, c := range map[string]struct {
		to *column.Schema
		Options
	}{
		`null "x"|"y" null`: {lifted, options},
		`null null ""|"y" null ""`: {renamed, Options{
			Origins:   map[*column.Field][]string{renamed.Fields[0]: {"old"}, renamed.Fields[1]: nil},
			Constants: map[*column.Field][]byte{renamed.Fields[2]: {}},
		}},
	} {
		m, err := NewMapping(from, c.to, c.Options)
		if err != nil {
			t.Fatal(err)
		}
		columntest.Equal(t, columntest.Collect(t, m.Reader(column.ReaderOf(b.Slice(0, 2)), "f")), strings.Split(want, "|"))
	}
}

func TestNullInRequiredElementNamesItsRow(t *testing.T) {
	from, to := schemaOf(t, "l: list<string>"), schemaOf(t, "l: list<string not null>")
	b := column.NewBatch(from)
	b.AddValue(from.Leaves[0], 0, []byte("a"))
	b.AddValue(from.Leaves[0], 1, []byte("b"))
	b.AddEmpty(from.Fields[0], 0)
	b.AddValue(from.Leaves[0], 0, []byte("c"))
	b.AddNull(from.Leaves[0], 1)
	b.Rows = 3
	m, err := NewMapping(from, to, Options{})
	if err != nil {
		t.Fatal(err)
	}
	err = column.Each(m.Reader(column.ReaderOf(b.Slice(0, 1), b.Slice(1, 3)), "f"), func(*column.Batch) error { return nil })
	if data := (*errs.Data)(nil); !errors.As(err, &data) || data.Row != 3 || data.Path != "f" {
		t.Errorf("got %v", err)
	}
}
