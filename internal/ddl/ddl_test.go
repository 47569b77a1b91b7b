package ddl_test

import (
	"encoding/hex"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/ddl"
	"github.com/inlay/inlay/internal/testenv"
)

func render(t *testing.T, format string, table ddl.Table) string {
	t.Helper()
	text, err := ddl.Render(format, table)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// awkward has every type, under names that need quoting and that collide as Go identifiers.
func awkward(seed uint64) ddl.Table {
	fields := columntest.RandomSchema(rand.New(rand.NewPCG(seed, 0)), 3).Fields
	names := []string{"select", `say "hi"`, "back`tick", "user_id", "user id", "2024", "名前", "a\nb", "x); DROP TABLE t; --"}
	for i, kind := range columntest.Types() {
		fields = append(fields, column.Optional(names[i%len(names)]+strings.Repeat("_", i/len(names)), kind))
	}
	return ddl.Table{Name: "order", Schema: column.NewSchema(fields)}
}

func TestDuckDBCreatesTheTable(t *testing.T) {
	const script = `import duckdb, sys
for statement in sys.argv[1:]:
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute(statement)
    print(*(row[0].encode().hex() for row in db.execute('describe "order"').fetchall()))`
	var statements, want []string
	for seed := range uint64(8) {
		table := awkward(seed)
		var names []string
		for _, name := range table.Schema.Names() {
			names = append(names, hex.EncodeToString([]byte(name)))
		}
		statements, want = append(statements, render(t, "sql", table)), append(want, strings.Join(names, " "))
	}
	columntest.Equal(t, strings.Split(testenv.Python(t, script, statements...), "\n"), want)
}

func TestGoStructCompiles(t *testing.T) {
	for seed := range uint64(8) {
		// The stand-ins spare the test from loading package time.
		source := "package p\ntype Time int\ntype Duration int\n" + strings.ReplaceAll(render(t, "go", awkward(seed)), "time.", "")
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", source, 0)
		if err == nil {
			_, err = (&types.Config{Importer: importer.Default()}).Check("p", files, []*ast.File{file}, nil)
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
	}
}

func TestNamesAndLocationsStayText(t *testing.T) {
	table := ddl.Table{
		Name: "a`b", Location: `file:///it's\`, Partitions: []string{"K'"},
		Schema: column.NewSchema([]*column.Field{column.Optional("K'", column.DateType), column.Optional(`"`, column.UUIDType)}),
	}
	for format, want := range map[string]string{
		"hive": "CREATE EXTERNAL TABLE `a``b` (\n  `\"` STRING -- stored as uuid: cast it first with inlay alter\n)\n" +
			"PARTITIONED BY (\n  `K'` DATE\n)\nSTORED AS PARQUET\nLOCATION 'file:///it\\'s\\\\';\nMSCK REPAIR TABLE `a``b`;\n",
		"trino": "CREATE TABLE \"a`b\" (\n  \"\"\"\" UUID,\n  \"K'\" DATE\n)\n" +
			`WITH (format = 'PARQUET', external_location = 'file:///it''s\', partitioned_by = ARRAY['k''']);`,
	} {
		if got := render(t, format, table); !strings.HasPrefix(got, want) {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
