//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/render"
)

// cells returns the schema of a query's result, and each of its columns as JSON values.
func cells(ctx context.Context, config Config, query string) (schema *column.Schema, columns [][]string, err error) {
	err = Query(ctx, config, query, func(source column.Source) error {
		schema = source.Schema()
		columns = make([][]string, len(schema.Fields))
		reader, err := source.Read(ctx, nil)
		if err != nil {
			return err
		}
		return column.Each(reader, func(b *column.Batch) error {
			defer b.Release()
			for i, f := range b.Schema.Fields {
				alone := column.NewSchema([]*column.Field{f})
				view := &column.Batch{Schema: alone, Rows: b.Rows, Columns: b.Columns[f.First:f.End]}
				key := "{" + string(render.AppendQuoted(nil, []byte(f.Name))) + ":"
				for line := range strings.Lines(string(render.NewJSON(alone, "", "\n", 0).Append(nil, view))) {
					columns[i] = append(columns[i], line[len(key):len(line)-len("}\n")])
				}
			}
			return nil
		})
	})
	return schema, columns, err
}

func TestEveryTypeKeepsItsValue(t *testing.T) {
	nines := strings.Repeat("9", 38)
	cases := []struct{ expression, typeName, value string }{
		{"true", "bool", "true"},
		{"(-128)::TINYINT", "int8", "-128"},
		{"(-32768)::SMALLINT", "int16", "-32768"},
		{"255::UTINYINT", "uint8", "255"},
		{"65535::USMALLINT", "uint16", "65535"},
		{"4294967295::UINTEGER", "uint32", "4294967295"},
		{"9007199254740993", "int64", "9007199254740993"},
		{"18446744073709551615::UBIGINT", "uint64", "18446744073709551615"},
		{"'" + nines + "'::HUGEINT", "decimal(38,0)", nines},
		{"'-" + nines + "'::HUGEINT", "decimal(38,0)", "-" + nines},
		{"'3" + strings.Repeat("0", 38) + "'::UHUGEINT", "string", `"3` + strings.Repeat("0", 38) + `"`},
		{"'-" + nines + nines + "'::BIGNUM", "string", `"-` + nines + nines + `"`},
		{"0.1::FLOAT", "float", "0.1"},
		{"'nan'::DOUBLE", "double", `"NaN"`},
		{"-1.50::DECIMAL(4,2)", "decimal(4,2)", "-1.50"},
		{"1.5::DECIMAL(9,3)", "decimal(9,3)", "1.500"},
		{"1.5::DECIMAL(18,1)", "decimal(18,1)", "1.5"},
		{"-123456789012345678.91::DECIMAL(22,2)", "decimal(22,2)", "-123456789012345678.91"},
		{"DATE '0001-01-01'", "date", `"0001-01-01"`},
		{"TIME '01:02:03.000004'", "time(us)", `"01:02:03.000004"`},
		{"'01:02:03.000000004'::TIME_NS", "time(ns)", `"01:02:03.000000004"`},
		{"'01:02:03+02'::TIMETZ", "string", `"01:02:03+02"`},
		{"'1969-12-31 23:59:59'::TIMESTAMP_S", "timestamp(ms)", `"1969-12-31T23:59:59"`},
		{"'2024-01-02 03:04:05.123456789'::TIMESTAMP_NS", "timestamp(ns)", `"2024-01-02T03:04:05.123456789"`},
		{"'2024-01-02 10:00:00+02'::TIMESTAMPTZ", "timestamp(us,utc)", `"2024-01-02T08:00:00Z"`},
		{"INTERVAL '-3 days 1 microsecond'", "string", `"-3 days 00:00:00.000001"`},
		{"'f0313233-3435-3637-3839-616263646566'::UUID", "uuid", `"f0313233-3435-3637-3839-616263646566"`},
		{`'\x00\xFF'::BLOB`, "binary", `"AP8="`},
		{"'0101100111'::BIT", "string", `"0101100111"`},
		{"'twelve bytes'", "string", `"twelve bytes"`},
		{"'thirteen byte'", "string", `"thirteen byte"`},
		{"'b'::ENUM('a', 'b')", "string", `"b"`},
		{`'{"a":1.50}'::JSON`, "json", `{"a":1.50}`},
		{"[[1, NULL], [], NULL]", "list<list<int32>>", "[[1,null],[],null]"},
		{"[1, NULL, 3]::INT[3]", "list<int32>", "[1,null,3]"},
		{"MAP {'k': [1], 'l': NULL}", "map<string, list<int32>>", `{"k":[1],"l":null}`},
		{"(1, 'a')", "struct<v1: int32, v2: string>", `{"v1":1,"v2":"a"}`},
		{"'a'::UNION(n INT, s VARCHAR)", "struct<n: int32, s: string>", `{"n":null,"s":"a"}`},
	}
	var present, missing []string
	for _, c := range cases {
		present, missing = append(present, c.expression), append(missing, "NULL")
	}
	query := fmt.Sprintf("SELECT %s UNION ALL SELECT %s", strings.Join(present, ", "), strings.Join(missing, ", "))
	schema, columns, err := cells(t.Context(), Config{}, query)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if got := schema.Fields[i].TypeName(); got != c.typeName || !slices.Equal(columns[i], []string{c.value, "null"}) {
			t.Errorf("%s is %s %v, want %s %s", c.expression, got, columns[i], c.typeName, c.value)
		}
	}
}

func TestNestedValuesMatchDuckDBsOwnJSON(t *testing.T) {
	_, columns, err := cells(t.Context(), Config{}, `
		SELECT v, to_json(v), late, to_json(late) FROM (
			SELECT CASE WHEN hash(i) % 7 > 0 THEN {
					'list': CASE WHEN i % 5 > 0 THEN [CASE WHEN x % 3 > 0 THEN {'x': nullif(x, 4), 'y': range(x % 4)} END
						FOR x IN range((hash(i) % 6)::INT)] END,
					'map': CASE WHEN i % 3 = 0 THEN MAP {} WHEN i % 3 = 1 THEN MAP {'key ' || i: repeat('ab', i % 11)} END
				} END AS v,
				CASE WHEN i NOT IN (5000, 20031) THEN i END AS late
			FROM range(40000) t(i))`)
	if err != nil {
		t.Fatal(err)
	}
	if len(columns[0]) != 40000 || !slices.Equal(columns[0], columns[1]) || !slices.Equal(columns[2], columns[3]) {
		t.Error("the values differ from DuckDB's")
	}
}

func TestColumnsOfOneNameAreAllKept(t *testing.T) {
	schema, _, err := cells(t.Context(), Config{}, "SELECT 1 AS id, 2 AS id, 3 AS id_2")
	if err != nil || !slices.Equal(schema.Names(), []string{"id", "id_3", "id_2"}) {
		t.Errorf("got %v, %v", schema, err)
	}
}

func TestErrors(t *testing.T) {
	for query, want := range map[string]string{
		"":                  "the query is empty",
		"SELEC 1":           "syntax error",
		"SELECT 1\x00, 2":   "NUL",
		"SELECT 1::VARIANT": "cast it",
		"LOAD parquet":      "no DuckDB extension",
		"SELECT st_x(1)":    "no DuckDB extension",
		"SELECT '1" + strings.Repeat("0", 38) + "'::HUGEINT":            "39 digits",
		"SELECT if(i < 5e6, i, error('late')) FROM range(6000000) t(i)": "late",
		"SELECT list(i) FROM range(1000000000) t(i)":                    "raise --memory",
	} {
		err := Query(t.Context(), Config{Memory: 64 << 20}, query, drain)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", query, err, want)
		}
	}
}

func drain(source column.Source) error {
	reader, err := source.Read(context.Background(), nil)
	if err != nil {
		return err
	}
	return column.Each(reader, func(b *column.Batch) error { b.Release(); return nil })
}

func TestEndlessQueriesStop(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := Query(ctx, Config{}, "SELECT sum(range) FROM range(1e15::BIGINT)", drain); !errors.Is(err, ctx.Err()) || err == nil {
		t.Errorf("a cancelled query gave %v", err)
	}
	err := Query(t.Context(), Config{}, "FROM range(1e15::BIGINT)", func(source column.Source) error {
		reader, _ := source.Read(t.Context(), nil)
		_, err := reader.Next()
		return err
	})
	if err != nil {
		t.Errorf("the start of an endless result gave %v", err)
	}
}

func TestProgressIsReported(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	config := Config{Progress: func(float64) { cancel() }}
	if err := Query(ctx, config, "CREATE TABLE n AS FROM range(1000000); SELECT max(sha256(repeat(range::VARCHAR, 500))) FROM n", drain); !errors.Is(err, context.Canceled) {
		t.Errorf("no progress came: %v", err)
	}
}

func TestAConfinedSortSpills(t *testing.T) {
	config := Config{Confined: true, Threads: 1, Memory: 40 << 20, SpillDir: filepath.Join(t.TempDir(), "spill")}
	spilled := false
	err := Query(t.Context(), config, "SELECT range, repeat('x', 100) || range FROM range(600000) ORDER BY hash(range)", func(rows column.Source) error {
		files, _ := os.ReadDir(config.SpillDir)
		spilled = len(files) > 0
		return drain(rows)
	})
	if err != nil || !spilled {
		t.Errorf("spilled: %v, error: %v", spilled, err)
	}
}

func TestConfinedQueriesOnlyReadTheirFiles(t *testing.T) {
	dir := t.TempDir()
	source, other := filepath.Join(dir, "source.parquet"), filepath.Join(dir, "other.parquet")
	if err := Query(t.Context(), Config{}, fmt.Sprintf("COPY (SELECT 1) TO '%s'; COPY (SELECT 2) TO '%s'", source, other), drain); err != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(source)
	config := Config{Confined: true, Readable: []string{source}, Views: []View{{Name: "t", Rest: " FROM " + Literal(source)}}}
	const statement, function, file = "only reads", "does not run", "Permission Error"
	for query, want := range map[string]string{
		"FROM t; SUMMARIZE t":                        "",
		"explain analyze FROM t":                     "",
		"SHOW TABLES":                                "",
		"FROM parquet_metadata('SOURCE')":            "",
		"SELEC 1":                                    "syntax error",
		"FROM 'OTHER'":                               file,
		"FROM read_parquet('DIR/*.parquet')":         file,
		"FROM 'SOURCE/../other.parquet'":             file,
		"FROM read_text('OTHER')":                    function,
		"FROM glob('DIR/*')":                         function,
		"SELECT (FROM system.main.ENABLE_LOGGING())": function,
		"FROM query('FROM t')":                       function,
		"SELECT json_serialize_plan('FROM t')":       function,
		"COPY (SELECT 3) TO 'SOURCE'":                statement,
		"FROM t; COPY t TO 'DIR/new.csv'":            statement,
		"EXPLAIN ANALYZE COPY t TO 'SOURCE'":         statement,
		"ATTACH 'DIR/new.db'":                        statement,
		"SET enable_external_access = true":          statement,
		"PRAGMA enable_profiling":                    statement,
	} {
		query = strings.NewReplacer("SOURCE", source, "OTHER", other, "DIR", dir).Replace(query)
		if err := Query(t.Context(), config, query, drain); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want %q", query, err, want)
		}
	}
	after, _ := os.ReadFile(source)
	if files, _ := os.ReadDir(dir); len(files) != 2 || !slices.Equal(before, after) {
		t.Errorf("the folder changed: %v", files)
	}
}

func TestThereIsNoLogWithoutAnAudit(t *testing.T) {
	if err := Query(t.Context(), Config{}, startLogging, drain); err == nil {
		t.Error("a query could feed a log that nothing audits")
	}
}
