package adapt

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

func TestUnionWhateverTheOrder(t *testing.T) {
	for types, want := range map[string]string{
		"int32|int64|null":                       "int64",
		"int32 not null|int32":                   "int32",
		"uint32|int8":                            "int64",
		"uint64|int8":                            "decimal(20,0)",
		"uint32|int32|decimal(4,2)":              "decimal(12,2)",
		"int16|float":                            "float",
		"int32|float":                            "double",
		"timestamp(ms,utc)|timestamp(us,utc)":    "timestamp(us,utc)",
		"int96|timestamp(ms,utc)":                "timestamp(us,utc)",
		"date|timestamp(ms)":                     "timestamp(ms)",
		"json|string":                            "string",
		"null|list<null>|list<int32>":            "list<int32>",
		"map<string, int8>|map<string, float>":   "map<string, float>",
		"timestamp(us)|int96|timestamp(us,utc)":  "",
		"string|int64":                           "",
		"double|decimal(5,2)":                    "",
		"list<int32>|int32":                      "",
		"decimal(76,0)|decimal(76,1)":            "",
		"list<struct<a: bool>>|list<list<bool>>": "",
	} {
		names := strings.Split(types, "|")
		for range 2 * len(names) {
			var u Union
			for _, name := range names {
				u.Add(name+".parquet", schemaOf(t, "c: "+name))
			}
			s, err := u.Schema(nil)
			switch conflict := (*Conflict)(nil); {
			case want == "":
				if !errors.As(err, &conflict) || strings.Count(conflict.err.Differences[0], ".parquet") != 2 || !strings.Contains(err.Error(), "--type") {
					t.Errorf("%v: got %v", names, err)
				}
			case err != nil || s.Fields[0].TypeName() != want || !s.Fields[0].Nullable:
				t.Errorf("%v: got %v, %v", names, s, err)
			}
			if names = append(names[1:], names[0]); slices.IsSorted(names) {
				slices.Reverse(names)
			}
		}
	}
}

func TestUnionOfMembersAndFixedTypes(t *testing.T) {
	var u Union
	u.Add("a", schemaOf(t, "id: int64 not null, s: struct<x: int32 not null, y: bool not null>, k: string"))
	u.Add("b", schemaOf(t, "k: int32, s: struct<z: date not null, x: int32 not null>, new: bool not null, id: int64 not null"))
	u.AddKeys("b", schemaOf(t, "day: date not null").Fields)
	got, err := u.Schema([]*column.Field{column.Optional("K", column.StringType)})
	want := schemaOf(t, "id: int64 not null, s: struct<x: int32 not null, y: bool, z: date>, k: string, new: bool, day: date")
	if err != nil || !got.Equal(want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestCompareAndFitListOnlyWhatDiffers(t *testing.T) {
	a := schemaOf(t, "id: int32 not null, s: struct<x: int32>, t: string")
	for other, want := range map[string][2]string{
		"id: int32, s: struct<x: int32 not null>, t: string": {"[]", "[]"},
		"id: int32, s: struct<x: int64>, t: string":          {"[s.x: int32 in a, int64 in b]", "[]"},
		"id: null, s: struct<x: int32>, t: string":           {"[id: int32 in a, null in b]", "[]"},
		"id: int32, s: struct<x: int32>, t: date":            {"[t: string in a, date in b]", "[t: string in a, date in b]"},
		"s: struct<x: int32>, t: string, u: bool":            {"[id: only in a u: only in b]", "[id: only in a u: only in b]"},
		"id: int32, t: string, s: struct<x: int32>":          {"[t: at position 2 in b, where a has s s: at position 3 in b, where a has t]", "[]"},
	} {
		for i, check := range []func(string, *column.Schema, string, *column.Schema) error{Compare, Fit} {
			mismatch := &errs.Schema{}
			errors.As(check("a", a, "b", schemaOf(t, other)), &mismatch)
			if got := fmt.Sprint(mismatch.Differences); got != want[i] {
				t.Errorf("%s: got %s, want %s", other, got, want[i])
			}
		}
	}
}
