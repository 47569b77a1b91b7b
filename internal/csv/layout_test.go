package csv

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/textin"
)

const (
	clean      = "id,name,cost\n1,Ana,2.5\n2,\"Bo, Jr\",3\n"
	cleanTypes = "id int64, name string, cost double"
	cleanRows  = "1|Ana|2.5; 2|Bo, Jr|3.0"
)

func TestSameTableAsTheCleanFile(t *testing.T) {
	ends := func(end string) string { return strings.ReplaceAll(clean, "\n", end) }
	for text, says := range map[string]string{
		clean: "", ends("\r\n"): "", ends("\r"): "", strings.Replace(clean, "\n", "\r\n", 2): "",
		strings.TrimSuffix(clean, "\n"): "", "\ufeff" + clean: "",
		"\xff\xfe" + string(column.Bytes(utf16.Encode([]rune(clean)))):             "",
		"id;name;cost\n1;Ana;2,5\n2;Bo, Jr;3\n":                                    "';'",
		"id\tname\tcost\n1\tAna\t2.5\n2\tBo, Jr\t3\n":                              `'\t'`,
		"id|name|cost\n1|Ana|2.5\n2|Bo, Jr|3\n":                                    "'|'",
		"sep=;\nid;name;cost\n1;Ana;2.5\n2;Bo, Jr;3\n":                             "';'",
		"id, name, cost\n1, Ana, 2.5\n2, \"Bo, Jr\", 3\n":                          "spaces after",
		" id,name ,cost \n1,Ana,2.5\n2,\"Bo, Jr\" ,3\n":                            "",
		`"id","name","cost"` + "\n\"1\",\"Ana\",\"2.5\"\n\"2\",\"Bo, Jr\",\"3\"\n": "",
		"Sales\n" + clean:                                `1 line above the header on line 2, starting with "Sales"`,
		"Sales,,\n,,\n" + clean:                          "2 lines above",
		"Sales, north, east, 2024\n\n" + clean:           "2 lines above",
		"# Exported: 2024-01-01\n# By: Ana\n" + clean:    "2 lines above",
		"Exported,2024-01-01,\nBy,Ana,\n,,\n" + clean:    "3 lines above",
		"From,1\nTo,2\nBy,Ana\nFor,Bo\nAt,3\n\n" + clean: "6 lines above",
		"\n\n" + clean:                                   "2 lines above",
		ends("\n\n"):                                     "3 blank lines",
		ends("\r\r\n"):                                   "3 blank lines",
		strings.Replace(clean, "\n", "\n  \n", 1):        "1 blank line",
		clean + ",,\n,,\n":                               "2 empty rows below",
		ends(",\n"):                                      "1 column with no name",
	} {
		example{text: text, types: cleanTypes, rows: cleanRows, says: says}.check(t)
	}
}

func TestHeaders(t *testing.T) {
	schema := column.NewSchema(fieldsFrom(t, "b string", "a list<int32>"))
	for _, e := range []example{
		{text: "a,b,b,b_2\n1,2,3,4\n", types: "a int64, b int64, b_3 int64, b_2 int64", rows: "1|2|3|4", says: `"b_3"`},
		{text: ",a,b\nx,y,z\n0,1,2\n3,4,5\n", types: "column1 string, a string, b string", rows: "x|y|z; 0|1|2; 3|4|5", says: "line 2"},
		{text: "a,\n1,\n2,\n3,x\n", types: "a int64, column2 string", rows: "1|∅; 2|∅; 3|x"},
		{text: "a,b\n", types: "a null, b null"},
		{text: "a,b", types: "a null, b null"},
		{text: "name,city\nAna,Rome\n\nBo,Oslo\n", types: "name string, city string", rows: "Ana|Rome; Bo|Oslo", says: "blank"},
		{text: "tags\na;b;c\nd;e;f\n", types: "tags string", rows: "a;b;c; d;e;f"},
		{text: "a,b\n x, y\n", types: "a string, b string", rows: " x| y"},
		{text: "Growth\n\nland,2023,2024\nFR,1,2\n", types: "land string, 2023 int64, 2024 int64", rows: "FR|1|2", says: "above"},
		{text: "1,2.5\n3,4\n", types: "1 int64, 2.5 int64", rows: "3|4", says: "--no-header"},
		{text: "1,x\n3,y\n", types: "column1 int64, column2 string", rows: "1|x; 3|y", options: textin.Options{NoHeader: true}},
		{text: "it's \"odd\nx,y\n" + clean, types: cleanTypes, rows: cleanRows, options: textin.Options{SkipRows: new(2)}},
		{text: "A,b,\n\"[1,null]\",007,\n,,\n", types: "b string, a list<int32>", rows: "007|[1,null]; ∅|∅", says: "no name", options: textin.Options{Schema: schema}},
		{text: "x,[]\n", types: "b string, a list<int32>", rows: "x|[]", options: textin.Options{Schema: schema, NoHeader: true}},
		{text: "a,c\n", says: `column "c" is only in the header`, options: textin.Options{Schema: schema}},
		{text: "a,b\n[1.5],x\n", says: `line 2, column "a"`, options: textin.Options{Schema: schema}},
		{text: "Sales\n\nv\n1\n2\n", types: "v int64", rows: "1; 2", says: "2 lines above"},
		{text: "# by Ana\nv\n1\n2\n", types: "v int64", rows: "1; 2", says: "1 line above"},
		{text: "v\n\nNA\n1\n", types: "v int64", rows: "∅; ∅; 1", says: "NULL"},
		{text: "v\n\nAna\nBo\n", types: "v string", rows: "∅; Ana; Bo"},
		{text: clean, types: cleanTypes, rows: cleanRows, says: "','", options: textin.Options{ImpliedDelimiter: "\t"}},
		{text: "name\nSmith, John\n", types: "name string", rows: "Smith, John", options: textin.Options{ImpliedDelimiter: "\t"}},
		{text: "", says: "empty"},
		{text: "\n \n", says: "empty"},
		{text: "a\x00,\x00b\x00\n\x00", says: "--charset"},
		{text: "a,b\n", says: "delimiter", options: textin.Options{Delimiter: "||"}},
	} {
		e.check(t)
	}
}

func TestQuotes(t *testing.T) {
	for _, e := range []example{
		oneColumn(`5" pipe|a""b|"x""y"|""""`, "string", `5" pipe|a""b|x"y|"`, ""),
		oneColumn("\"two\r\nlines\"|\"\n\"", "string", "two\r\nlines|\n", ""),
		{text: "a\tb\n\"Hi\" she said\t1\n", types: "a string, b int64", rows: `"Hi" she said|1`, options: textin.Options{Delimiter: "tab"}},
		{text: "a,b\n1,\"x\ny\"\n2,\"open\n3,z\n", says: "line 4: a quote opens and is never closed"},
		{text: "a,b\n1,\"open\n2,\"z\"\n", says: "line 2: text follows a closing quote"},
		{text: "a,\"b\n1,\"x\"\n2,y\n", says: "line 1: a quote in the header"},
		{text: "a,\"b\n1,2\n", says: "line 1: a quote opens"},
	} {
		e.check(t)
	}
}

func TestBadRows(t *testing.T) {
	for text, says := range map[string]string{
		"a,b\n1,2\n3\n":                           "line 3: the row has 1 field and the table has 2",
		"a,b\r\n\"1\r\n\",2\r\n3,4,5\r\n":         "line 4: the row has 3 fields",
		"a,b\n1,2,3\n4,5,6\n":                     "line 2: the row has 3 fields",
		"a,b\n1,2,3\n4\n":                         "line 2",
		"name\nSmith, John\nDoe, Jane\n":          "line 2: the row has 2 fields",
		"a,b\n1,x\n2,M\xfcller\n":                 "line 3: the text is not UTF-8, or not in the charset given; name its encoding with --charset",
		"a,gr\xf6\xdfe\n1,2\n":                    "line 1: the text is not UTF-8",
		"a,b\n1," + strings.Repeat("é", 99)[:127]: "line 2: the text is not UTF-8",
	} {
		example{text: text, says: says}.check(t)
	}

	const text = "a,b\n1,2\n3\nx,word\n4,\xff\n5,6,7\n8,\"9\n10,11\n"
	for _, s := range allSettings {
		var aside string
		got, err := readAll(inputOf(t, text), textin.Options{Types: fieldsFrom(t, "a int8"), BadRow: func(line int64, raw []byte, _ error) error {
			aside += fmt.Sprintf("%d:%s", line, raw)
			return nil
		}}, s)
		if err != nil || got.types != "a int8, b int64" || got.rows != "1|2; 10|11" || aside != "3:3\n4:x,word\n5:4,\xff\n6:5,6,7\n7:8,\"9\n" {
			t.Errorf("with %+v: %+v, %v; set aside %q", s, got, err, aside)
		}
	}
}

func TestLargeCellsAndWideRows(t *testing.T) {
	read := func(text string) (result, error) { return readAll(inputOf(t, text), textin.Options{}, settings{}) }
	cell := strings.Repeat("a,\n\"é", 5<<20/6)
	if got, err := read("n,v\n1,\"" + strings.ReplaceAll(cell, `"`, `""`) + "\"\n2,x\n"); err != nil || got.rows != "1|"+cell+"; 2|x" {
		t.Errorf("a 5 MB cell: %v", err)
	}
	var names, values []string
	for i := range 10_000 {
		names, values = append(names, fmt.Sprint("c", i)), append(values, fmt.Sprint(i))
	}
	if got, err := read(strings.Join(names, ",") + "\n" + strings.Join(values, ",")); err != nil || got.rows != strings.Join(values, "|") {
		t.Errorf("10,000 columns: %v", err)
	}
	for text, says := range map[string]string{
		strings.Repeat("a,", column.MaxColumns) + "a\n":           "limit of 100000 columns",
		"a,b\n1,2\n3,\"" + strings.Repeat("x\n", MaxRowBytes/2+1): "line 3: the row is longer than the limit of 32 MiB",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %s", err, says)
		}
	}
}
