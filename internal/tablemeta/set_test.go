package tablemeta

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/work"
)

var (
	shapes = column.NewSchema([]*column.Field{column.Optional("id", column.Int64Type), column.Optional("g", column.BinaryType)})
	idOnly = shapes.Select([]int{0})
)

// outcome returns the keys and notes for sources of the shapes schema, each given as key, value, key, value.
func outcome(t *testing.T, o Outcome, sources ...[]string) (keys map[string]string, notes string) {
	var s Set
	for i, pairs := range sources {
		var metadata []format.KeyValue
		for ; len(pairs) > 0; pairs = pairs[2:] {
			metadata = append(metadata, format.KeyValue{Key: pairs[0], Value: format.Some(pairs[1])})
		}
		s.Add(string(rune('a'+i)), shapes, metadata)
	}
	if o.Schema == nil {
		o.Schema = shapes
	}
	keys = map[string]string{}
	for _, kv := range s.Result(work.With(t.Context(), work.Env{Note: func(note string) { notes += note + "\n" }}), o) {
		keys[kv.Key] = kv.Value.Value
	}
	return keys, notes
}

func TestOtherKeysAreKeptWhenTheyAgree(t *testing.T) {
	keys, notes := outcome(t, Outcome{Schema: idOnly, Extra: map[string]string{"set": "new"}},
		[]string{"same", "1", "differs", "1", "set", "1", "inlay.replaces", "x", "avro.schema", "{}"},
		[]string{"same", "1", "differs", "2", "set", "2", "later", "3"})
	if len(keys) != 3 || keys["same"] != "1" || keys["later"] != "3" || keys["set"] != "new" {
		t.Errorf("kept %v", keys)
	}
	if strings.Count(notes, "\n") != 2 || !strings.Contains(notes, `"differs": a and b`) || !strings.Contains(notes, "avro.schema") {
		t.Errorf("noted %s", notes)
	}
}

func TestRangeIndex(t *testing.T) {
	labels := func(text string) []string {
		return []string{pandasKey, `{"columns":[],"index_columns":[{"kind":"range",` + text + `,"step":2}]}`}
	}
	first, next := labels(`"start":10,"stop":20`), labels(`"start":20,"stop":30`)
	for name, c := range map[string]struct {
		Outcome
		sources [][]string
		want    string
	}{
		"cut":          {Outcome{Rows: 2, Offset: 1, Cut: true}, [][]string{first}, `"start":12,"step":2,"stop":16`},
		"joined":       {Outcome{Rows: 10}, [][]string{first, next}, `"start":10,"step":2,"stop":30`},
		"with text":    {Outcome{Rows: 6}, [][]string{first, nil}, `"start":10,"step":2,"stop":22`},
		"out of order": {Outcome{Rows: 10}, [][]string{next, first}, `"index_columns":[]`},
		"filtered":     {Outcome{Rows: 2, Shuffled: true}, [][]string{first}, `"index_columns":[]`},
	} {
		if keys, _ := outcome(t, c.Outcome, c.sources...); !strings.Contains(keys[pandasKey], c.want) {
			t.Errorf("%s: got %s", name, keys[pandasKey])
		}
	}
}

func TestGeo(t *testing.T) {
	geo := func(text string) []string {
		return []string{geoKey, `{"primary_column":"g","columns":{"g":{` + text + `}}}`}
	}
	points, lines := geo(`"bbox":[0,0,1,5],"geometry_types":["Point"]`), geo(`"bbox":[-1,2,3,4],"geometry_types":["LineString"]`)
	renamed := column.NewSchema([]*column.Field{column.Optional("shape", column.BinaryType)})
	for name, c := range map[string]struct {
		Outcome
		sources [][]string
		want    string
	}{
		"joined":    {Outcome{}, [][]string{points, lines}, `{"g":{"bbox":[-1,0,3,5],"geometry_types":["Point","LineString"]}},"primary_column":"g"}`},
		"cut":       {Outcome{Cut: true}, [][]string{points}, `{"g":{"geometry_types":[]}},"primary_column":"g"}`},
		"with text": {Outcome{}, [][]string{points, nil}, `{"g":{"geometry_types":[]}},"primary_column":"g"}`},
		"other crs": {Outcome{}, [][]string{points, geo(`"crs":{"id":{"code":3857}}`)}, `{"g":{"crs":null,"geometry_types":[]}},"primary_column":"g"}`},
		"dropped":   {Outcome{Schema: idOnly}, [][]string{points}, ""},
		"renamed": {Outcome{Schema: renamed, Origins: map[*column.Field][]string{renamed.Fields[0]: {"g"}}}, [][]string{points},
			`{"shape":{"bbox":[0,0,1,5],"geometry_types":["Point"]}},"primary_column":"shape"}`},
	} {
		if keys, _ := outcome(t, c.Outcome, c.sources...); strings.TrimPrefix(keys[geoKey], `{"columns":`) != c.want {
			t.Errorf("%s: got %s", name, keys[geoKey])
		}
	}
}

func TestSpark(t *testing.T) {
	const id = `{"metadata":{"comment":"key"},"name":"id","nullable":true,"type":"long"}`
	row := `{"fields":[` + id + `,{"metadata":{},"name":"g","nullable":true,"type":"binary"}],"type":"struct"}`
	old, recent := []string{sparkRowKey, row, sparkVersionKey, "2.4.8"}, []string{sparkRowKey, row, sparkVersionKey, "3.5.1"}
	keys, _ := outcome(t, Outcome{Schema: idOnly}, recent, []string{sparkVersionKey, "4.1.0"})
	if keys[sparkRowKey] != `{"fields":[`+id+`],"type":"struct"}` || keys[sparkVersionKey] != "3.5.1" {
		t.Errorf("got %v", keys)
	}
	if keys, notes := outcome(t, Outcome{}, old, recent); keys[sparkVersionKey] != "" || !strings.Contains(notes, "calendars") {
		t.Errorf("got %v, %s", keys, notes)
	}
}

func TestADamagedArrowSchemaIsNeverAPanic(t *testing.T) {
	var none *hint
	fields := none.describeChildren(&result{}, &column.Field{Kind: column.Struct, Children: shapes.Fields})
	whole := encodeArrowSchema(fields, [][2]string{{"k", "v"}})
	if got, err := decodeArrowSchema(whole); err != nil || len(got) != 2 || got[0].arrowType != intType(64, true) {
		t.Fatalf("got %v, %v", got, err)
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		data, _ := base64.StdEncoding.DecodeString(whole)
		data[rng.IntN(len(data))] = byte(rng.Uint32())
		keys, _ := outcome(t, Outcome{}, []string{ArrowKey, base64.StdEncoding.EncodeToString(data)})
		if text, kept := keys[ArrowKey]; kept {
			if got, err := decodeArrowSchema(text); err != nil || len(got) != 2 {
				t.Fatalf("wrote %v, %v", got, err)
			}
		}
	}
}

func TestARebuiltDictionaryGetsAWideIndex(t *testing.T) {
	fields := []*arrowField{
		{name: "id", arrowType: intType(64, true)},
		{name: "g", arrowType: arrowType{kind: arrowBinary}, index: intType(8, true)},
	}
	for kept, bits := range map[bool]int{true: 8, false: 32} {
		keys, _ := outcome(t, Outcome{SameDictionary: func(int) bool { return kept }}, []string{ArrowKey, encodeArrowSchema(fields, nil)})
		if got, err := decodeArrowSchema(keys[ArrowKey]); err != nil || got[1].index != intType(bits, true) {
			t.Errorf("want %d bits, got %+v, %v", bits, got, err)
		}
	}
}
