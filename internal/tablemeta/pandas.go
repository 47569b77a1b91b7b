package tablemeta

import (
	"maps"
	"reflect"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

const pandasKey = "pandas"

// pandasSet gathers pandas' descriptions: each column's dtype, and what the index is.
type pandasSet struct {
	first      object
	columns    map[string]*pandasColumn
	mixedIndex bool // the sources have different indexes, or ranges that do not follow on
	rangeStop  int64
	unreadable bool
	plainFirst bool // rows without labels came first

	lastText string
	last     object
}

type pandasColumn struct {
	entry  object
	field  *column.Field
	agreed int // sources that give the column this dtype
}

func (p *pandasSet) add(src source) {
	text, found := src.keys[pandasKey]
	if !found {
		p.plainFirst = p.plainFirst || p.first == nil
		return
	}
	if text != p.lastText {
		p.lastText, p.last = text, parseObject(text)
	}
	switch {
	case p.last == nil:
		p.unreadable = true
		return
	case p.first == nil && src.guest:
		return
	case p.first == nil:
		p.first, p.columns = p.last, map[string]*pandasColumn{}
	case !src.guest:
		p.mixedIndex = p.mixedIndex || !p.followsOn(p.last)
	}
	p.rangeStop = rangeIndex(p.last).integer("stop")
	for _, item := range p.last.list("columns") {
		p.addColumn(asObject(item), src.schema)
	}
}

func (p *pandasSet) addColumn(entry object, schema *column.Schema) {
	name := entry.text("field_name")
	if name == "" {
		name = entry.text("name")
	}
	field := schema.Field(name)
	if field == nil {
		return
	}
	if p.columns[name] == nil {
		p.columns[name] = &pandasColumn{entry: entry, field: field}
	}
	if c := p.columns[name]; c.entry.text("numpy_type") == entry.text("numpy_type") && c.entry.text("pandas_type") == entry.text("pandas_type") {
		c.agreed++
	}
}

// rangeIndex returns the index if it is a range, whose labels no column stores.
func rangeIndex(description object) object {
	if index := description.list("index_columns"); len(index) == 1 && asObject(index[0]).text("kind") == "range" {
		return asObject(index[0])
	}
	return nil
}

func (p *pandasSet) followsOn(next object) bool {
	if a, b := rangeIndex(p.first), rangeIndex(next); a != nil && b != nil {
		return a.integer("step") == b.integer("step") && b.integer("start") == p.rangeStop
	}
	return reflect.DeepEqual(p.first["index_columns"], next["index_columns"])
}

func (p *pandasSet) write(r *result) {
	if p.first == nil {
		if p.unreadable {
			r.dropf(pandasKey, "it is not the JSON that pandas writes")
		}
		return
	}
	out, index := maps.Clone(p.first), p.index(r)
	entries := []object{}
	for _, f := range r.Schema.Fields {
		name, ok := r.origin(f)
		c := p.columns[name]
		if !ok {
			c = nil
		}
		if c == nil || name != f.Name {
			// The labels of the columns may have been numbers or tuples, which a new name is not.
			out["column_indexes"] = []any{}
		}
		if entry := c.describe(r, f, slices.Contains(index, any(f.Name))); entry != nil {
			entries = append(entries, entry)
		}
	}
	out["columns"], out["index_columns"] = entries, index
	if out["partition_columns"] != nil {
		out["partition_columns"] = []any{}
	}
	r.set(pandasKey, out.String())
}

func (p *pandasSet) index(r *result) []any {
	index := []any{}
	if labels := maps.Clone(rangeIndex(p.first)); labels != nil {
		start, step := labels.integer("start"), labels.integer("step")
		if r.Shuffled || p.mixedIndex || p.plainFirst {
			if start != 0 || step != 1 {
				work.Notef(r.ctx, "pandas will number the rows from 0, as their labels no longer form a range")
			}
			return index
		}
		start += r.Offset * step
		labels["start"], labels["stop"] = start, start+r.Rows*step
		return append(index, labels)
	}
	if p.mixedIndex {
		work.Notef(r.ctx, "pandas will read its index as plain columns, as the sources have different ones")
		return index
	}
	for _, item := range p.first.list("index_columns") {
		if name, ok := item.(string); ok && r.became(name) != nil {
			index = append(index, r.became(name).Name)
		}
	}
	return index
}

// describe returns the entry of an output column, or nil if pandas is right without one.
// c is nil for a column that no source described.
func (c *pandasColumn) describe(r *result, f *column.Field, isIndex bool) object {
	var entry object
	if c != nil && c.holds(r, f) {
		entry = maps.Clone(c.entry)
	} else if entry = plainEntry(f); entry == nil && isIndex {
		entry = object{"pandas_type": "object", "numpy_type": "object", "metadata": nil}
	} else if entry == nil {
		return nil
	} else if c != nil && f.Type.UTC && c.entry.text("pandas_type") == "datetimetz" {
		entry["metadata"] = c.entry["metadata"]
	}
	if entry["name"], entry["field_name"] = f.Name, f.Name; c != nil && c.field.Name == f.Name {
		entry["name"] = c.entry["name"]
	}
	return entry
}

// holds reports whether the source's dtype is right for all rows of the output.
func (c *pandasColumn) holds(r *result, f *column.Field) bool {
	masked := func(dtype string) bool {
		return dtype == "boolean" || dtype != "" && (dtype[0] == 'I' || dtype[0] == 'U')
	}
	switch kind := c.entry.text("pandas_type"); {
	case !sameType(c.field, f):
		return false
	case kind == "categorical":
		// fastparquet reads every row group's indices with the last one's dictionary.
		return r.keptDictionary(f)
	case f.Nullable && (f.Type.IsInteger() || f.Type == column.BoolType) && c.agreed < r.sources:
		// Other rows may bring NULLs, which a NumPy integer or boolean cannot hold.
		return masked(kind) || masked(c.entry.text("numpy_type")) || kind == "timedelta64"
	}
	return true
}

// plainEntry describes the columns that fastparquet cannot read without an entry: those of dates and times.
func plainEntry(f *column.Field) object {
	entry := object{"pandas_type": "datetime", "numpy_type": "datetime64[ns]", "metadata": nil}
	switch t := f.Type; {
	case f.Kind != column.Leaf:
		return nil
	case t.Logical == column.Timestamp:
		if entry["numpy_type"] = "datetime64[" + t.Unit.String() + "]"; t.UTC {
			entry["pandas_type"], entry["metadata"] = "datetimetz", object{"timezone": "UTC"}
		}
	case t.Logical == column.Date:
		entry["pandas_type"] = "date"
	case t.Physical != column.Int96:
		return nil
	}
	return entry
}
