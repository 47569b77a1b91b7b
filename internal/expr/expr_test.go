package expr_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/expr"
	"github.com/inlay/inlay/internal/parse"
)

// table builds a batch from columns written as "name type: value|value", with ~ for NULL.
func table(t testing.TB, columns ...string) *column.Batch {
	t.Helper()
	var fields []*column.Field
	var cells [][]string
	for _, c := range columns {
		head, values, _ := strings.Cut(c, ": ")
		name, typeName, _ := strings.Cut(head, " ")
		f, err := column.ParseField(name, typeName)
		if err != nil {
			t.Fatal(err)
		}
		fields, cells = append(fields, f), append(cells, strings.Split(values, "|"))
	}
	b := column.NewBatch(column.NewSchema(fields))
	for i, f := range b.Schema.Fields {
		for _, cell := range cells[i] {
			if cell == "~" {
				b.AddNull(f, 0)
				continue
			}
			value, err := parse.Nearest(f.Type)(nil, []byte(cell))
			if err != nil {
				t.Fatal(err)
			}
			b.AddValue(f, 0, value)
		}
		b.Rows = len(cells[i])
	}
	return b
}

func bind(text string, schema *column.Schema) (*expr.Predicate, error) {
	e, err := expr.Parse(text)
	if err != nil {
		return nil, err
	}
	return e.Bind(schema)
}

func sample(t testing.TB) *column.Batch {
	return table(t,
		"i int32: 1|2|-3|~", "u uint32: 1|2147483648|4294967295|~", "big int64: 9007199254740993|2|-4|0",
		"x double: 8|NaN|-0.0|~", "f float: 0.1|inf|-1|3e38", "d decimal(9,2): 1.00|2.50|-3.01|~",
		"w decimal(30,9): 1|2.000000001|-3|0", "s string: mz|mü||~", "ok bool: true|false|true|~",
		"day date: 2026-09-01|2026-09-02|1969-12-31|~", "old int96: 2026-09-01T00:00:00|0001-01-01T00:00:00|9999-12-31T00:00:00|~",
		"at timestamp(us): 2026-09-01T00:00:00|2026-09-01T10:00:00|1969-12-31T23:59:59|~",
		"utc timestamp(ms,utc): 2026-09-01T08:00:00Z|2026-09-01T10:00:00Z|~|~", "clock time(ms): 10:00:00|10:00:00.001|~|~",
		"raw binary: AP8=|YWI=||~", "nothing null: ~|~|~|~", "odd.name string: 50%|a_b|it's|A",
	)
}

func TestRowsThatPass(t *testing.T) {
	b := sample(t)
	for text, want := range map[string]string{
		"i > 1.5": "1", "i >= 1.5": "1", "i < -2.5": "2", "i = 1.5": "", "i != 1.5": "0 1 2", "i <= 1.0": "0 2",
		"i < 1e30": "0 1 2", "i > -99999999999": "0 1 2", "i > 2147483647": "", "2 > i": "0 2", "I == '2'": "1",
		"u > 2147483647": "1 2", "u > -1": "0 1 2", "u = 4294967295": "2", "big = 9007199254740992": "",
		"x != 8": "1 2", "NOT (x < 9)": "1", "x = 0": "2", "x = 'NaN'": "1", "x < 'nan'": "0 2", "x > 'inf'": "1",
		"x IN (0, 'NaN')": "1 2", "x > 1e999": "1", "f = 0.1": "0", "f > 1e39": "1", "f < 1e39": "0 2 3",
		"d = 2.5": "1", "d > 2.499": "1", "d BETWEEN -3.005 AND 1": "0", "w > 2": "1", "w IN (1, -3, 7)": "0 2",
		"i NOT BETWEEN 1 AND 1": "1 2", "i NOT BETWEEN 2 AND NULL": "0 2", "i BETWEEN 2 AND 1": "", "2 BETWEEN i AND u": "1 2",
		"i IN (1, NULL)": "0", "i NOT IN (1, NULL)": "", "i NOT IN (1, 2.5)": "1 2", "i = NULL": "", "NOT i = NULL": "",
		"i IS NULL OR i = 1 AND ok": "0 3", "NOT (i = 1 OR x = 0)": "1", "(i = 1) IS NOT TRUE": "1 2 3",
		"ok": "0 2", "NOT ok": "1", "ok IS NOT FALSE": "0 2 3", "true": "0 1 2 3", "1 = 1.0 and i = 1": "0",
		"s > 'mz'": "1", "s = ''": "2", "s >= ''": "0 1 2", "s LIKE 'm_'": "0 1", "s ILIKE '%Ü'": "1", "s NOT LIKE '%z%'": "1 2",
		`"odd.name" LIKE '%!%' ESCAPE '!'`: "0", "`odd.name` = 'it''s'": "2", "odd.name like '%_b'": "1",
		"day >= '2026-09-01'": "0 1", "day > '2026-09-01 10:00'": "1", "day < TIMESTAMP '1969-12-31 00:00:01'": "2",
		"at = DATE '2026-09-01'": "0", "at > '2026-09-01 00:00:00.0000001'": "1", "old < '1000-01-01'": "1",
		"utc = '2026-09-01T10:00:00+02:00'": "0", "utc = '2026-09-01 10:00'": "1", "clock > '10:00:00.0005'": "1",
		"raw = X'00ff'": "0", "raw = BASE64 'AP8='": "0", "raw = 'ab'": "1", "raw = X''": "2",
		"nothing = 5 OR nothing LIKE 'a'": "", "nothing IS NULL": "0 1 2 3",
		"i = d": "0", "i < w": "1", "i = big": "1", "u > big": "1 2", "x > i": "0 1 2", "day = at": "0", "day < at": "2", "old = day": "0",
	} {
		p, err := bind(text, b.Schema)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := strings.Trim(fmt.Sprint(p.NewEvaluator().Select(b.Columns, b.Rows)), "[]"); got != want {
			t.Errorf("%s: rows %q, want %q", text, got, want)
		}
	}
}

func TestFaultsShowTheirPlace(t *testing.T) {
	schema := sample(t).Schema
	for marked, want := range map[string]string{
		"i > ‸": "it ends where", "s = ‸'abc": "never closed", "‸days = 1": `did you mean "day"`, `s = ‸"hello"`: "single quotes",
		"s = ‸5": "it takes text", "i = ‸'abc'": "it takes a number", "day = ‸'2026-02-30'": "a real date", "i = ‸s": "cannot compare",
		"at = ‸utc": "cannot compare", "at = ‸'2026-09-01T00:00:00Z'": "no time zone", "‸i LIKE '1%'": "LIKE needs text",
		"day > 2026‸-09-01": "single quotes", "lower‸(s) = 'a'": "inlay sql", "i = 1 ‸&& ok": "as words", "(i = 1‸": ") should follow",
		"‸'s' = 'a'": "must be a column", "s = 'é' AND ‸i": "a number", "i = ‸1e99999": "exponent", "‸": "it ends where", "i = ‸TRUE": "a number",
		"i IN (‸)": "a column or a value", "s LIKE ‸'a!' ESCAPE '!'": "escape character", "my ‸column = 1": "double quotes",
	} {
		before, after, _ := strings.Cut(marked, "‸")
		_, err := bind(before+after, schema)
		caret := "\n  " + before + after + "\n  " + strings.Repeat(" ", len([]rune(before))) + "^"
		var usage *errs.Usage
		if !errors.As(err, &usage) || !strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), caret) {
			t.Errorf("%s: got %v", marked, err)
		}
	}
}

func TestSizeOfExpressions(t *testing.T) {
	b := sample(t)
	if _, err := expr.Parse(strings.Repeat("NOT (", 100_000)); err == nil || !strings.Contains(err.Error(), "nested") || len(err.Error()) > 300 {
		t.Errorf("deep nesting: %v", err)
	}
	p, err := bind(strings.Repeat("i = 7 OR ", 5000)+"i = 2", b.Schema)
	if err != nil || len(p.NewEvaluator().Select(b.Columns, b.Rows)) != 1 {
		t.Errorf("a long chain: %v", err)
	}
}

func TestPartitionKeysDecideAlone(t *testing.T) {
	keys := table(t, "year int32: 2026", "city string: ~")
	facts := func(leaf int) expr.Facts {
		if leaf == 1 {
			return expr.Constant(column.StringType, nil)
		}
		return expr.Constant(column.Int32Type, keys.Columns[0].Value(0))
	}
	for text, want := range map[string]expr.Verdict{
		"year = 2026": expr.All, "year < 2026 AND other = 1": expr.None, "year < 2026 OR other = 1": expr.Some,
		"NOT (year = 2026 OR other = 1)": expr.None, "city != 'a'": expr.None, "city IS NULL": expr.All, "YEAR = 1": expr.Some,
	} {
		e, err := expr.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := e.BindPartly(keys.Schema).Decide(facts); got != want {
			t.Errorf("%s: verdict %d, want %d", text, got, want)
		}
	}
}

// FuzzExpression checks that any text gives a usage error, or a verdict that agrees with its rows.
func FuzzExpression(f *testing.F) {
	for _, seed := range []string{"NOT (x < 9) OR s LIKE 'm_%'", "d BETWEEN -1e3 AND 2.5 AND day IN ('2026-09-01', NULL)", "i < w", "raw >= X'00'"} {
		f.Add(seed)
	}
	b := sample(f)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := bind(text, b.Schema)
		if usage := new(errs.Usage); errors.As(err, &usage) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		for row := range b.Rows {
			one := b.Slice(row, row+1)
			passed := len(p.NewEvaluator().Select(one.Columns, 1))
			verdict := p.Decide(func(leaf int) expr.Facts {
				if one.Columns[leaf].NumValues() == 0 {
					return expr.Facts{AllNull: true}
				}
				return expr.Constant(b.Schema.Leaves[leaf].Type, append([]byte{}, one.Columns[leaf].Value(0)...))
			})
			if verdict == expr.None && passed > 0 || verdict == expr.All && passed == 0 {
				t.Fatalf("row %d: verdict %d, but %d passed", row, verdict, passed)
			}
		}
	})
}
