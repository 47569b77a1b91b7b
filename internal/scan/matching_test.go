package scan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/sorter"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv"
	"github.com/inlay/inlay/internal/work"
)

func storeRows(t *testing.T, schema *column.Schema, rows column.Reader, options write.Options) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := write.New(t.Context(), storage.ToWriter(&file), schema, options)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Abort()
	if err = column.Each(rows, w.Write); err == nil {
		err = w.Finish()
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func openStored(t *testing.T, options Options, files ...[]byte) *Table {
	t.Helper()
	var inputs []Input
	for i, data := range files {
		f := storage.FromBytes(fmt.Sprint("file", i), data)
		inputs = append(inputs, Input{Info: f.Info(), File: f})
	}
	table, err := Open(t.Context(), inputs, options)
	if err != nil {
		t.Fatalf("%s: %v", options.Where, err)
	}
	return table
}

func rowsWhere(t *testing.T, options Options, files ...[]byte) []string {
	t.Helper()
	table := openStored(t, options, files...)
	defer table.Close()
	return columntest.Collect(t, table.Read(work.With(t.Context(), work.Env{Threads: 3})))
}

// puzzle is a random table, numbered in a column id, and a maker of conditions on it.
type puzzle struct {
	rng    *rand.Rand
	rows   *column.Batch
	leaves []*column.Field // those that a condition can name
	file   []byte
}

func newPuzzle(t *testing.T, seed uint64, types ...column.Type) *puzzle {
	p := &puzzle{rng: rand.New(rand.NewPCG(seed, 5))}
	fields := append(columntest.RandomSchema(p.rng, 2, types...).Fields, &column.Field{Name: "id", Type: column.Int64Type})
	schema := column.NewSchema(fields)
	p.rows = column.NewBatch(schema)
	for range 4 {
		p.rows.Append(columntest.RandomBatch(p.rng, schema, 1+p.rng.IntN(300)))
	}
	ids := &p.rows.Columns[len(schema.Leaves)-1]
	ids.Expand()
	for i := range p.rows.Rows {
		column.As[int64](ids.Values.Data)[i] = int64(i)
	}
	options := write.Options{
		RowGroupRows: int64(30 + p.rng.IntN(400)), PageBytes: 64 << p.rng.IntN(5), PageVersion: 1 + p.rng.IntN(2),
		Columns: map[int]write.ColumnOptions{},
	}
	for i, leaf := range schema.Leaves {
		if leaf.Rep == 0 {
			p.leaves = append(p.leaves, leaf)
		}
		if leaf.Type.Physical != column.Boolean {
			options.Columns[i] = write.ColumnOptions{Bloom: p.rng.IntN(3) == 0, Encoding: write.Encoding(p.rng.IntN(3))}
		}
	}
	// Sorted rows have narrow bounds, which is when skipping can go wrong.
	keys := []sorter.Key{{Leaf: p.leaf().First, Descending: p.rng.IntN(2) == 0}}
	p.file = storeRows(t, schema, sorter.New(t.Context(), column.ReaderOf(p.rows.Slice(0, p.rows.Rows)), schema, keys, 0), options)
	return p
}

func (p *puzzle) leaf() *column.Field { return p.leaves[p.rng.IntN(len(p.leaves))] }

func (p *puzzle) pick(words ...string) string { return words[p.rng.IntN(len(words))] }

func (p *puzzle) literal(leaf *column.Field) string {
	value := columntest.RandomValue(p.rng, leaf.Type)
	if v := &p.rows.Columns[leaf.First]; v.NumValues() > 0 && p.rng.IntN(4) > 0 {
		value = v.Value(p.rng.IntN(v.NumValues()))
	}
	text := render.String(leaf.Type, value)
	switch {
	case p.rng.IntN(25) == 0:
		return "NULL"
	case leaf.Type.IsInteger():
		return text + p.pick("", "", "", ".5")
	case leaf.Type.Physical >= column.ByteArray && leaf.Type.Logical == column.None:
		return fmt.Sprintf("X'%x'", value)
	}
	return "'" + text + "'"
}

func (p *puzzle) condition(depth int) string {
	leaf, not := p.leaf(), p.pick("", "NOT ")
	name, comparison := leaf.Path(), p.pick(" = ", " = ", " != ", " < ", " <= ", " > ", " >= ")
	switch choice := p.rng.IntN(10); {
	case depth > 0 && choice < 5:
		return not + "(" + p.condition(depth-1) + p.pick(" AND ", " OR ") + p.condition(depth-1) + ")"
	case choice == 5:
		return p.pick(name, strings.Split(name, ".")[0], "c0") + " IS " + not + "NULL"
	case choice == 6:
		return fmt.Sprintf("%s %sIN (%s, %s, %s)", name, not, p.literal(leaf), p.literal(leaf), p.literal(leaf))
	case choice == 7:
		return fmt.Sprintf("%s %sBETWEEN %s AND %s", name, not, p.literal(leaf), p.literal(leaf))
	case choice == 8 && leaf.Type.IsText():
		return name + " " + not + p.pick("LIKE ", "LIKE ", "ILIKE ") + p.pick("'z%'", "'%a,b%'", "'_'", "'日_%'", "'na%'", "'%'", "'%0_'", "'%_ %é'")
	case choice == 8:
		if other := p.leaf(); other.Type == leaf.Type || other.Type.IsInteger() && leaf.Type.IsInteger() {
			return name + comparison + other.Path()
		}
	}
	return not + name + comparison + p.literal(leaf)
}

func TestSkippingChangesNoRows(t *testing.T) {
	reasons := map[string]int{}
	for seed := range columntest.Rounds(uint64(60)) {
		p := newPuzzle(t, seed)
		for range 12 {
			options := Options{Where: p.condition(2)}
			if p.rng.IntN(2) == 0 {
				options.Columns = []string{"c0"}
			}
			table := openStored(t, options, p.file)
			groups, err := table.Plan(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for _, g := range groups {
				reasons[string(g.Reason)]++
			}
			got := columntest.Collect(t, table.Read(t.Context()))
			count, err := table.Count(t.Context())
			table.Close()
			options.NoSkipping = true
			if want := rowsWhere(t, options, p.file); !slices.Equal(got, want) || err != nil || count != int64(len(want)) {
				t.Fatalf("seed %d, %s: %d rows with skipping, %d counted (%v), %d without", seed, options.Where, len(got), count, err, len(want))
			}
		}
	}
	if len(reasons) < 6 {
		t.Errorf("some kind of skipping never happened: %v", reasons)
	}
}

// DuckDB gets the rows in memory, because its own skipping in Parquet loses NaN.
// PyArrow's copy of each file brings another writer's statistics.
const duckDBAnswers = `
import duckdb, json, sys, pyarrow.parquet as pq
answers, db = [], duckdb.connect()
for n, (path, conditions) in enumerate(json.load(open(sys.argv[1]))):
    arrow = pq.read_table(path)
    pq.write_table(arrow, path + ".copy", row_group_size=200, write_batch_size=16, data_page_size=64,
                   write_page_index=n % 2 == 0, use_dictionary=n % 3 > 0)
    db.execute("create or replace table t as from arrow")
    answers.append([[str(id) for id, in db.execute(f"select id from t where {c}").fetchall()] for c in conditions])
print(json.dumps(answers))`

func TestRowsEqualDuckDBs(t *testing.T) {
	testenv.Need(t, "INLAY_PYTHON")
	types := slices.DeleteFunc(columntest.Types(), func(t column.Type) bool {
		return t.Physical == column.Int96 || t.Logical == column.Float16 || t.Unit == column.Nanos || t.Logical == column.UUID ||
			t.Physical >= column.ByteArray && t.Logical == column.None
	})
	dir := t.TempDir()
	var questions [][2]any
	for seed := range columntest.Rounds(uint64(30)) {
		p := newPuzzle(t, 1000+seed, append(types, column.DoubleType, column.StringType)...)
		path, conditions := filepath.Join(dir, fmt.Sprint(seed)), make([]string, 15)
		for i := range conditions {
			conditions[i] = p.condition(2)
		}
		if err := os.WriteFile(path, p.file, 0o600); err != nil {
			t.Fatal(err)
		}
		questions = append(questions, [2]any{path, conditions})
	}
	asked, _ := json.Marshal(questions)
	if err := os.WriteFile(filepath.Join(dir, "questions"), asked, 0o600); err != nil {
		t.Fatal(err)
	}
	var answers [][][]string
	if err := json.Unmarshal([]byte(testenv.Python(t, duckDBAnswers, filepath.Join(dir, "questions"))), &answers); err != nil {
		t.Fatal(err)
	}
	for n, q := range questions {
		for _, path := range []string{q[0].(string), q[0].(string) + ".copy"} {
			file, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			for i, condition := range q[1].([]string) {
				if got := rowsWhere(t, Options{Where: condition, Columns: []string{"id"}}, file); !slices.Equal(got, answers[n][i]) {
					t.Errorf("%s, %s: %d rows, and DuckDB has %d", filepath.Base(path), condition, len(got), len(answers[n][i]))
				}
			}
		}
	}
}
