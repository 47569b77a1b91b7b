package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/faultfs"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// plant writes Parquet files without rows into the working directory, with one record in their footers.
func plant(t *testing.T, key, value string, paths ...string) {
	t.Helper()
	meta := parquet.NewFooter(column.NewSchema([]*column.Field{column.Optional("v", column.Int64Type)}))
	meta.KeyValueMetadata = []format.KeyValue{{Key: key, Value: format.Some(value)}}
	for _, path := range paths {
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, parquet.AppendFooter([]byte(parquet.Magic), meta), 0o666))
	}
}

func newTree(t *testing.T, paths ...string) {
	t.Chdir(t.TempDir())
	plant(t, "", "", paths...)
}

// spell gives each file as its name, followed by its keys with their types.
func spell(l *Listing) string {
	var files []string
	for _, f := range l.Files {
		text := storage.Base(f.Path)
		for i, key := range f.Keys {
			value := "NULL"
			if f.Values[i] != nil {
				value = fmt.Sprintf("%q", render.String(key.Type, f.Values[i]))
			}
			text += fmt.Sprintf(" %s:%s=%s", key.Name, key.Type, value)
		}
		files = append(files, text)
	}
	return strings.Join(files, "; ")
}

func wantFound(t *testing.T, want string, sources ...string) {
	t.Helper()
	l, err := Find(t.Context(), sources, FindOptions{})
	check(t, err)
	defer l.Close()
	if got := spell(l); got != want {
		t.Errorf("%q gave\n%s\nwant\n%s", sources, got, want)
	}
}

func TestHiddenEntriesAreSkipped(t *testing.T) {
	newTree(t, "d/_SUCCESS", "d/.a.crc", "d/_temporary/0/x", "d/.staging/x", "d/_key=1/b", "d/_key=1_$folder$", "d/a")
	wantFound(t, `b _key:int64="1"; a`, "d")
	wantFound(t, `b _key:int64="1"; a`, "d/**")
	wantFound(t, "x", "d/_temporary")
	wantFound(t, "x", "d/_temp*/**/x")
}

func TestGlobsAndOrder(t *testing.T) {
	newTree(t, "d/k=1/j=x/a.parquet", "d/k=1/j=y/b.csv", "d/k=2/j=x/c.parquet", "[x]/e.parquet", "x/f.parquet", "g*", "gh")
	const a, b, c = `a.parquet k:int64="1" j:string="x"`, `b.csv k:int64="1" j:string="y"`, `c.parquet k:int64="2" j:string="x"`
	wantFound(t, a+"; "+c, "d/**/*.parquet")
	wantFound(t, a+"; "+c, "d/*/j=x")
	wantFound(t, c+"; "+a+"; "+b, "d/k=2", "d/k=1/")
	wantFound(t, a+"; "+b, "d/k=1/**/**/*.{csv,parquet}")
	wantFound(t, a+"; "+c, "d/k=1/j=x/a.parquet", "d/k=2/j=x/c.parquet")
	wantFound(t, "a.parquet", "d/k=1/j=x/a.parquet")
	wantFound(t, "e.parquet; g*", "[x]/*.parquet", "g*")
	for _, source := range []string{"d/*.parquet", "absent", "absent/*"} {
		if _, err := Find(t.Context(), []string{source}, FindOptions{}); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s gave %v", source, err)
		}
	}
}

func TestKeysAreGuessedWithoutLoss(t *testing.T) {
	for dirs, want := range map[string]string{
		"-1 20 NULL":                   `int64="-1" int64="20" int64=NULL`,
		"01 1":                         `string="01" string="1"`,
		"1.1 1.10":                     `string="1.1" string="1.10"`,
		"1 2.5":                        `double="1.0" double="2.5"`,
		"2024-01-31":                   `date="2024-01-31"`,
		"false true":                   `bool="false" bool="true"`,
		"2024-01-02%2003%3A04%3A05":    `timestamp(us)="2024-01-02T03:04:05"`,
		"%4EULL NULL " + nullKey:       `string="NULL" string="NULL" string=NULL`,
		"%C3%A9 50% New%20York c++ é2": `string="é" string="50%" string="New York" string="c++" string="é2"`,
	} {
		newTree(t)
		for dir := range strings.FieldsSeq(dirs) {
			plant(t, "", "", "k="+dir+"/f")
		}
		wantFound(t, "f k:"+strings.ReplaceAll(want, `" `, `"; f k:`), ".")
	}
}

func TestEveryValueSurvivesItsDirectoryName(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, typ := range columntest.Types() {
		field := decodeKeys(encodeKeys([]*column.Field{column.Optional(".a=/", typ)}))[0]
		for range 200 {
			want := keyOf(column.Optional(field.Name, typ), columntest.RandomValue(rng, typ))
			key, _ := parseKey(want.segment())
			value, err := key.value(field.Type)
			if err != nil || keyOf(field, value) != want || isHidden(want.segment(), true) || strings.Contains(want.segment(), "/") {
				t.Fatalf("%s: %q came back as %v, %v", typ, want.segment(), keyOf(field, value), err)
			}
		}
	}
}

func TestPruningListsNoMoreAndUsesRecordedTypes(t *testing.T) {
	newTree(t)
	plant(t, keysRecord, `[{"name":"k","type":"string"}]`, "k=10/a", "k=2/b", "k=30/c", "k=4/d")
	disk := &faultfs.FS{}
	atLeast3 := func(keys []*column.Field, values [][]byte) bool {
		if keys[0].Type.IsText() {
			return string(values[0]) >= "3"
		}
		return column.IntOf(values[0]) >= 30
	}
	l, err := Find(disk.Context(t.Context()), []string{"."}, FindOptions{Keep: atLeast3})
	check(t, err)
	defer l.Close()
	if got, lists := spell(l), disk.Counts().ByOp[storage.OpList]; got != `c k:string="30"; d k:string="4"` || lists != 3 || l.Pruned != 2 {
		t.Fatalf("%d listings gave %s", lists, got)
	}
}

func TestManagedTablesAreRefused(t *testing.T) {
	for log, name := range map[string]string{"_delta_log/0.json": "Delta", "_spark_metadata/0": "Spark", ".hoodie/x": "Hudi", "metadata/v1.metadata.json": "Iceberg"} {
		newTree(t, "t/"+log, "t/k=1/a.parquet", "t/data/k=1/a.parquet")
		inside := map[bool]string{false: "t/k=1", true: "t/data/k=1"}[name == "Iceberg"]
		for _, source := range []string{"t", ".", "t/**/*.parquet", inside} {
			if _, err := Find(t.Context(), []string{source}, FindOptions{}); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%s beside %s gave %v", source, log, err)
			}
		}
	}
}

func TestLinkLoopIsAnError(t *testing.T) {
	newTree(t, "d/e/a")
	check(t, os.Symlink("..", "d/e/up"))
	if _, err := Find(t.Context(), []string{"d"}, FindOptions{}); err == nil || !strings.Contains(err.Error(), "symbolic link") {
		t.Fatalf("got %v", err)
	}
}

func TestJournalHidesOnlyUnchangedFilesUnderItsMarker(t *testing.T) {
	newTree(t, "a", "b", "c")
	old, err := storage.List(t.Context(), ".")
	check(t, err)
	check(t, os.WriteFile(markerPrefix+"j"+markerSuffix, nil, 0o666))
	wantFound(t, "a; b; c", ".")
	plant(t, replacesRecord, encodeReplaced(old[:2]), "j")
	wantFound(t, "c; j", ".")
	plant(t, "longer", "", "b")
	wantFound(t, "b; c; j", ".")
	editor, err := Edit(t.Context(), "j")
	check(t, err)
	editor.Close()
	if left, _ := os.ReadDir("."); len(left) != 3 {
		t.Fatalf("the next writer left %v", left)
	}
}

func TestListedFileOutlivesItsDeletion(t *testing.T) {
	newTree(t, "a")
	l, err := Find(t.Context(), []string{"."}, FindOptions{})
	check(t, err)
	check(t, os.Remove("a"))
	_, err = readFooter(t.Context(), l.Files[0].Info)
	check(t, err)
	l.Close()
	if _, err := readFooter(t.Context(), l.Files[0].Info); !errors.Is(err, storage.ErrChanged) {
		t.Fatalf("got %v", err)
	}
}
