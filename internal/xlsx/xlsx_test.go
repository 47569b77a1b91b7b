package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/csv"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func csvOf(b *column.Batch) string {
	lines := make([]string, b.Rows)
	for _, f := range b.Schema.Fields {
		for row, cell := range render.TextCells(b, f) {
			if cell == nil {
				cell = []byte("∅")
			}
			lines[row] += string(cell) + "|"
		}
	}
	return strings.Join(lines, "\n") + strings.Repeat("\n", min(b.Rows, 1))
}

// read returns a sheet's types and rows, or the error, and then the notes.
func read(file []byte, o textin.Options) (table, notes string) {
	ctx := work.With(context.Background(), work.Env{Note: func(note string) { notes += note + "\n" }})
	source, err := Open(ctx, storage.FromBytes("t.xlsx", file), o)
	if err != nil {
		return err.Error(), notes
	}
	defer source.(io.Closer).Close()
	for _, f := range source.Schema().Fields {
		table += f.Name + " " + f.TypeName() + "|"
	}
	table += "\n"
	r, err := source.Read(ctx, nil)
	if err == nil {
		err = column.Each(r, func(b *column.Batch) error { table += csvOf(b); return nil })
	}
	if err != nil {
		return err.Error(), notes
	}
	return table, notes
}

func write(t *testing.T, b *column.Batch) ([]byte, error) {
	var out bytes.Buffer
	w, err := NewWriter(t.Context(), &out, b.Schema, WriterOptions{})
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	if err = w.Write(b); err == nil {
		err = w.Finish()
	}
	return out.Bytes(), err
}

func TestRandomTablesComeBackWithTheirSchema(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		b := columntest.RandomBatch(rng, columntest.RandomSchema(rng, 2), rng.IntN(60))
		want := csvOf(b)
		file, err := write(t, b)
		check(t, err)
		got, _ := read(file, textin.Options{Schema: b.Schema})
		if _, rows, _ := strings.Cut(got, "|\n"); rows != want {
			columntest.Equal(t, strings.Split(got, "|\n")[1:], strings.Split(want, "|\n"))
			t.Fatal(got)
		}
	}
}

func TestASheetAsPeopleSaveIt(t *testing.T) {
	book := excelize.NewFile()
	_, err := book.NewSheet("Data")
	check(t, err)
	day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	for cell, row := range map[string][]any{
		"B2": {"Sales\nby day"},
		"B4": {"id", "day", "at", "zip", "code", "paid", "cost", "hours"},
		"B5": {1, day, day.Add(90 * time.Minute), 1234, "123", true, 19.99, 1.5},
		"B7": {2, day.AddDate(0, 1, 0), nil, 90210, "456", false, "n/a", 0.25},
	} {
		check(t, book.SetSheetRow("Data", cell, &row))
	}
	for name, code := range map[string]string{"C": `d\.m\.yy;@`, "E": "00000", "H": `#,##0.00 "days"`, "I": "[h]:mm"} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		check(t, err)
		check(t, book.SetCellStyle("Data", name+"5", name+"9", style))
	}
	file, err := book.WriteToBuffer()
	check(t, err)

	const want = "id int64|day date|at timestamp(us)|zip string|code string|paid bool|cost double|hours string|\n" +
		"1|2024-01-31|2024-01-31T01:30:00|01234|123|true|19.99|36:00:00|\n2|2024-03-02|∅|90210|456|false|∅|06:00:00|\n"
	for _, o := range []textin.Options{{Sheet: "data"}, {Sheet: "2", SkipRows: new(3)}} {
		if got, _ := read(file.Bytes(), o); got != want {
			t.Errorf("%+v: got %s", o, got)
		}
	}
	got, notes := read(file.Bytes(), textin.Options{})
	for _, note := range []string{`read sheet "Data"`, "header on line 4", `"code": kept as text`} {
		if got != want || !strings.Contains(notes, note) {
			t.Errorf("got %s%s; want a note with %s", got, notes, note)
		}
	}
	if got, _ := read(file.Bytes(), textin.Options{Sheet: "x"}); !strings.Contains(got, `the sheets are "Sheet1", "Data"`) {
		t.Error(got)
	}
	if got, _ := read(file.Bytes(), textin.Options{Types: []*column.Field{column.Optional("cost", column.Int64Type)}}); !strings.Contains(got, "line 5") {
		t.Error(got)
	}
}

// withSheet returns a workbook with the given XML for its sheet. Style 2 is a date.
func withSheet(t *testing.T, xml string) []byte {
	s, err := newSkeleton("s", nil, false)
	check(t, err)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string, r io.Reader) {
		w, err := archive.Create(name)
		check(t, err)
		_, err = io.Copy(w, r)
		check(t, err)
	}
	for _, part := range s.parts {
		r, err := part.Open()
		check(t, err)
		add(part.Name, r)
	}
	add(sheetPart, strings.NewReader(xml))
	check(t, archive.Close())
	return out.Bytes()
}

func TestManySharedStrings(t *testing.T) {
	const rows = 100
	book, long := excelize.NewFile(), strings.Repeat("x", 2*longestText/rows)
	want := "v string|\n"
	check(t, book.SetCellStr("Sheet1", "A1", "v"))
	for i := range rows {
		check(t, book.SetCellStr("Sheet1", fmt.Sprint("A", i+2), fmt.Sprint(long, i)))
		want += fmt.Sprint(long, i, "|\n")
	}
	file, err := book.WriteToBuffer()
	check(t, err)
	if got, _ := read(file.Bytes(), textin.Options{}); got != want {
		t.Errorf("got %.200s", got)
	}
}

func TestSpellingsOfXML(t *testing.T) {
	const head = `<?xml version="1.0"?><x:worksheet xmlns:x="x"><x:sheetData><x:row><x:c t='str'><x:v>v</x:v></x:c></x:row>`
	for cell, want := range map[string]string{
		`<c><v>19.989999999999998</v></c>`: "v double|\n19.99|",
		`<c><f>1&lt;2</f><v>1E+3</v></c>`:  "v int64|\n1000|",
		`<c s="2"><v>59</v></c>`:           "v date|\n1900-02-28|",
		`<c t="d"><v>2024-01-31</v></c>`:   "v date|\n2024-01-31|",
		`<c t="e"><v>#DIV/0!</v></c>`:      "#DIV/0!|",
		"<c\n t = 'inlineStr'><is><r><t>a&amp;&#x42;</t></r><r><t><![CDATA[<c>]]>\r\n<!-- <t> -->_x000D__x005F_x0041_</t></r><rPh><t>x</t></rPh></is></c>": "a&B<c>\n\r_x0041_|",
		`<c t="s"><v>7</v></c>`:                "cell A2: it refers to a shared string that is missing",
		`<c t="str"><v>_xD83D__xDE00_</v></c>`: "😀|",
		`<c t="str"><v>_xD83D__x0041_</v></c>`: "cell A2: the text has half of a character",
		`<c t="str"><v>&#xD83D;</v></c>`:       "cell A2: its XML is damaged",
		`<c t="str"><v>R&D and more</v></c>`:   "cell A2: its XML is damaged",
		`<c><v>x</v></c>`:                      `cell A2: "x" is not a number`,
		`<c r="B2"/><c r="A2"><v>1</v></c>`:    "out of order",
		`<c r="ZZZZZZZZZZZZZZZZ2"/>`:           "out of order",
		`</row><row r="1048577">`:              "row 1048577 follows row 2",
	} {
		if got, _ := read(withSheet(t, head+"<row>"+cell+"</row></x:sheetData></x:worksheet>"), textin.Options{}); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", cell, got, want)
		}
	}
	for file, want := range map[string]string{
		string(withSheet(t, head+"<row><c><v>1")): "XML is damaged",
		string(withSheet(t, "<worksheet/>")):      "the sheet is empty",
		"a,b\n":                                   "not an xlsx file",
		"\xd0\xcf\x11\xe0":                        "password",
	} {
		if got, _ := read([]byte(file), textin.Options{}); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func batchOf(t *testing.T, text string) *column.Batch {
	in, _ := textin.FromFile(storage.FromBytes("t.csv", []byte(text)), "")
	source, err := csv.Open(t.Context(), in, textin.Options{})
	check(t, err)
	r, err := source.Read(t.Context(), nil)
	check(t, err)
	all := column.NewBatch(source.Schema())
	check(t, column.Each(r, func(b *column.Batch) error { all.Append(b); return nil }))
	return all
}

func TestWhatACellCannotHoldIsAString(t *testing.T) {
	b := batchOf(t, "n,x,day,at,text\n"+
		"5,0.30000000000000004,2024-01-31,2024-01-31T10:00:00.5,=1+1\n,,,,\n"+
		"1234567890123456789,NaN,0001-01-01,2024-01-31T10:00:00.000001,<script> \n")
	want := csvOf(b)
	file, err := write(t, b)
	check(t, err)
	if got, _ := read(file, textin.Options{}); got != "n int64|x double|day date|at timestamp(us)|text string|\n"+want {
		t.Errorf("read back as %s", got)
	}

	path := filepath.Join(t.TempDir(), "t.xlsx")
	check(t, os.WriteFile(path, file, 0o600))
	got := testenv.Python(t, `import sys, openpyxl
for lazy in (False, True):
    for row in openpyxl.load_workbook(sys.argv[1], read_only=lazy).active.iter_rows(min_row=2):
        print(*(f"{c.data_type}:{c.value}" for c in row if c.value is not None), sep="|")`, path)
	const cells = "n:5|n:0.30000000000000004|d:2024-01-31 00:00:00|d:2024-01-31 10:00:00.500000|s:=1+1\n\n" +
		"s:1234567890123456789|s:NaN|s:0001-01-01|s:2024-01-31T10:00:00.000001|s:<script> \n"
	if strings.TrimSpace(got) != strings.TrimSpace(cells+cells) {
		t.Errorf("openpyxl read\n%s", got)
	}
}

func TestAWorkbookNamesNoAuthor(t *testing.T) {
	file, err := write(t, batchOf(t, "n\n1\n"))
	check(t, err)
	book, err := excelize.OpenReader(bytes.NewReader(file))
	check(t, err)
	if properties, err := book.GetDocProps(); err != nil || *properties != (excelize.DocProperties{}) {
		t.Errorf("got %+v, %v", properties, err)
	}
}

func TestATableTooLargeForASheetIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"n\n" + strings.Repeat("1\n", MaxRows):                  "more rows than the 1048576",
		strings.Repeat("a,", MaxColumns) + "a\n":                "16385 columns",
		"n\nx\n" + strings.Repeat("😀", maxCellUnits/2+1) + "\n": "cell A3: the text is longer",
	} {
		if _, err := write(t, batchOf(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
