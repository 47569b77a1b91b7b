package parquet_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
)

// elements reads nodes such as "?a:LIST/1" and "*b": the repetition, a name, an annotation, the number of children.
func elements(nodes string) []format.SchemaElement {
	list := []format.SchemaElement{{Name: "root", NumChildren: format.Some[int32](1)}}
	for _, node := range strings.Fields(nodes) {
		node, children, isGroup := strings.Cut(node, "/")
		name, annotation, _ := strings.Cut(node[1:], ":")
		e := format.SchemaElement{Name: name, Repetition: format.Some(format.Repetition(strings.IndexByte("!?*", node[0])))}
		if e.Type.Set, e.Type.Value = !isGroup, format.Int32; isGroup {
			e.NumChildren = format.Some(int32(children[0] - '0'))
		}
		if annotation != "" {
			e.ConvertedType = format.Some(format.ConvertedType(slices.Index([]string{1: "MAP", 2: "PAIR", 3: "LIST"}, annotation)))
		}
		list = append(list, e)
	}
	return list
}

func TestLegacyListsAndMaps(t *testing.T) {
	for nodes, want := range map[string]string{
		"?a:LIST/1 *list/1 ?item":             "list<int32>",
		"?a:LIST/1 *element":                  "list<int32 not null>",
		"?a:LIST/1 *element/2 !x ?y":          "list<struct<x: int32 not null, y: int32> not null>",
		"?a:LIST/1 *array:LIST/1 *array":      "list<list<int32 not null> not null>",
		"?a:LIST/1 *list/1 *x":                "list<struct<x: list<int32 not null> not null> not null>",
		"?a:LIST/1 *array/1 ?x":               "list<struct<x: int32> not null>",
		"?a:LIST/1 *a_tuple/1 ?x":             "list<struct<x: int32> not null>",
		"*a":                                  "list<int32 not null>",
		"*a/1 ?x":                             "list<struct<x: int32> not null>",
		"?a:MAP/1 *map:PAIR/2 !k ?v":          "map<int32, int32>",
		"?a:PAIR/1 *map/2 !k !v":              "map<int32, int32 not null>",
		"?a:MAP/1 *key_value/1 !key":          "list<int32 not null>",
		"?a:LIST/1 *array:MAP/1 *map/2 !k ?v": "list<map<int32, int32> not null>",
		"?a/2 ?empty/0 ?x":                    "struct<x: int32>",
	} {
		s, err := parquet.DecodeSchema(elements(nodes))
		if err != nil || s.Fields[0].TypeName() != want {
			t.Errorf("%s: got %v, %v; want %s", nodes, s, err, want)
			continue
		}
		if len(s.Leaves) == 1 && !strings.Contains(nodes, "/0") {
			if leaf, reps := s.Leaves[0], strings.Count(nodes, "*"); int(leaf.Rep) != reps || int(leaf.Def) != reps+strings.Count(nodes, "?") {
				t.Errorf("%s: levels %d and %d", nodes, leaf.Rep, leaf.Def)
			}
		}
	}
}

func TestFileGroupsMayPointIntoTheirFile(t *testing.T) {
	for member, want := range map[string]bool{"offset": true, "uri": false} {
		stored := elements("?outer/1 ?file/1 ?" + member)
		stored[2].LogicalType = format.LogicalType{Kind: format.LogicalFile, Raw: "\x0c\x26\x00\x00"}
		if parquet.PointsIntoFile(must(parquet.DecodeSchema(stored)).Fields[0]) != want {
			t.Errorf("with a member %q", member)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	s := must(parquet.DecodeSchema(elements(strings.Repeat("?a:LIST/1 *list/1 ", column.MaxDepth) + "?x")))
	if def := s.Leaves[0].Def; def != 2*column.MaxDepth+1 {
		t.Errorf("level %d", def)
	}
	if _, err := parquet.DecodeSchema(elements(strings.Repeat("*a/1 ", 100_000) + "?x")); !errors.As(err, new(*errs.Unsupported)) {
		t.Errorf("got %v", err)
	}
}

func TestSchemasComeBackFromEitherAnnotation(t *testing.T) {
	for seed := range uint64(300) {
		want := columntest.RandomSchema(rand.New(rand.NewPCG(seed, 0)), 4)
		var meta format.FileMetaData
		must(meta.Decode(parquet.NewFooter(want).Append(nil)))
		if got := must(parquet.DecodeSchema(meta.Schema)); !got.Equal(want) || len(parquet.Paths(want)) != len(want.Leaves) {
			t.Fatalf("seed %d: the schema changed", seed)
		}
	}
	for _, want := range []column.Type{
		column.StringType, column.JSONType, column.DateType, column.IntType(8, false), column.IntType(64, true),
		column.DecimalType(20, 3), column.TimeType(column.Millis, true), column.TimestampType(column.Micros, true),
	} {
		stored := parquet.EncodeSchema(column.NewSchema([]*column.Field{column.Optional("a", want)}))
		stored[1].LogicalType = format.LogicalType{}
		if got := must(parquet.DecodeSchema(stored)).Leaves[0].Type; got != want {
			t.Errorf("%s became %s", want, got)
		}
	}
}
