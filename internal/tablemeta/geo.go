package tablemeta

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/inlay/inlay/internal/column"
)

const geoKey = "geo"

// geoSet gathers GeoParquet's description of each geometry column.
type geoSet struct {
	first      object
	columns    map[string]*geoColumn
	unreadable bool
}

type geoColumn struct {
	entry     object // what is true of all the sources that describe the column
	field     *column.Field
	described int
	source    string
	otherCRS  string // a source with another reference system
}

func (g *geoSet) add(src source) {
	text, found := src.keys[geoKey]
	if !found {
		return
	}
	description := parseObject(text)
	if g.unreadable = g.unreadable || description == nil; description == nil {
		return
	}
	if g.first == nil {
		g.first, g.columns = description, map[string]*geoColumn{}
	}
	for name, item := range asObject(description["columns"]) {
		entry, field := asObject(item), src.schema.Field(name)
		switch c := g.columns[name]; {
		case entry == nil || field == nil:
		case c == nil:
			g.columns[name] = &geoColumn{entry: entry, field: field, described: 1, source: src.name}
		default:
			c.join(src.name, entry)
		}
	}
}

func (c *geoColumn) join(source string, other object) {
	c.described++
	if !reflect.DeepEqual(crsOf(c.entry), crsOf(other)) {
		c.otherCRS = source
	}
	types, more := c.entry.list("geometry_types"), other.list("geometry_types")
	if len(types) == 0 || len(more) == 0 { // An empty list means any type.
		types, more = []any{}, nil
	}
	for _, t := range more {
		if !slices.ContainsFunc(types, func(known any) bool { return reflect.DeepEqual(known, t) }) {
			types = append(types, t)
		}
	}
	box := joinBoxes(c.entry.list("bbox"), other.list("bbox"))
	for _, name := range []string{"orientation", "covering", "epoch"} {
		if !reflect.DeepEqual(c.entry[name], other[name]) {
			delete(c.entry, name)
		}
	}
	if c.entry["geometry_types"], c.entry["bbox"] = types, box; box == nil {
		delete(c.entry, "bbox")
	}
}

// crsOf returns what identifies a column's reference system, whose full text differs between versions of PROJ.
func crsOf(entry object) any {
	crs, given := entry["crs"]
	id := asObject(asObject(crs)["id"])
	switch {
	case !given, id.text("code") == "CRS84", id.text("authority") == "EPSG" && id.integer("code") == 4326:
		return "longitude and latitude" // GeoParquet puts longitude first in both.
	case id != nil:
		return id
	}
	return crs
}

// joinBoxes returns nil if a box is missing or crosses the antimeridian.
func joinBoxes(a, b []any) []any {
	number := func(v any) float64 {
		n, _ := v.(json.Number)
		x, _ := n.Float64()
		return x
	}
	half := len(a) / 2
	if half < 2 || len(a) != len(b) || number(a[0]) > number(a[half]) || number(b[0]) > number(b[half]) {
		return nil
	}
	for i := range a {
		if (number(b[i]) < number(a[i])) == (i < half) {
			a[i] = b[i]
		}
	}
	return a
}

func (g *geoSet) write(r *result) {
	if g.first == nil {
		if g.unreadable {
			r.dropf(geoKey, "it is not the JSON of GeoParquet")
		}
		return
	}
	out, columns := maps.Clone(g.first), object{}
	for _, f := range r.Schema.Fields {
		name, ok := r.origin(f)
		if c := g.columns[name]; ok && c != nil && sameType(c.field, f) {
			if columns[f.Name] = c.describe(r, f); len(columns) == 1 || name == g.first.text("primary_column") {
				out["primary_column"] = f.Name
			}
		}
	}
	if out["columns"] = columns; len(columns) > 0 {
		r.set(geoKey, out.String())
	}
}

func (c *geoColumn) describe(r *result, f *column.Field) object {
	entry := maps.Clone(c.entry)
	if c.described < r.sources {
		delete(entry, "orientation")
		delete(entry, "covering")
	}
	if c.described < r.sources || r.Cut || r.Shuffled || r.Offset > 0 {
		// The old bounds would be wrong, or would tell of rows that are left out.
		entry["geometry_types"] = []any{}
		delete(entry, "bbox")
	}
	if c.otherCRS != "" {
		entry["crs"] = nil
		r.conflict(c.source, c.otherCRS, f, "geometries in different coordinate reference systems")
	}
	covering := object{}
	for corner, path := range asObject(asObject(entry["covering"])["bbox"]) {
		if covering[corner] = r.coveringPath(path); covering[corner] == nil {
			delete(entry, "covering")
			return entry
		}
	}
	if len(covering) > 0 {
		entry["covering"] = object{"bbox": covering}
	}
	return entry
}

// coveringPath follows a column and its member to the output, and returns nil if either is gone.
func (r *result) coveringPath(value any) any {
	path, _ := value.([]any)
	if len(path) != 2 {
		return nil
	}
	name, _ := path[0].(string)
	f := r.became(name)
	if f == nil || !slices.ContainsFunc(f.Children, func(member *column.Field) bool { return member.Name == path[1] }) {
		return nil
	}
	return []any{f.Name, path[1]}
}
