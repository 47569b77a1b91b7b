package tablemeta

import (
	"maps"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

const (
	sparkRowKey     = "org.apache.spark.sql.parquet.row.metadata"
	sparkVersionKey = "org.apache.spark.version"
)

// calendarKeys tell Spark whether old dates are stored in the Julian calendar.
var calendarKeys = [...]string{
	sparkVersionKey, "org.apache.spark.legacyDateTime", "org.apache.spark.legacyINT96", "org.apache.spark.timeZone",
}

func isSparkKey(name string) bool {
	return name == sparkRowKey || slices.Contains(calendarKeys[:], name)
}

// sparkSet gathers Spark's own schema, which it prefers to Parquet's, and its calendar.
type sparkSet struct {
	columns  map[string]sparkColumn
	lastText string
	// annotated means that the schema says more than Parquet's does, such as comments or user-defined types.
	annotated bool

	calendar      map[string]string // from the first source that has one
	legacy        string            // the first source in the old calendar
	modern        string            // and in the new one
	mixedCalendar bool
}

type sparkColumn struct {
	entry object
	field *column.Field
}

func (s *sparkSet) add(src source) {
	s.addCalendar(src)
	text := src.keys[sparkRowKey]
	if text == "" || text == s.lastText || src.guest && s.columns == nil {
		return
	}
	if s.lastText = text; s.columns == nil {
		s.columns = map[string]sparkColumn{}
	}
	s.annotated = s.annotated || strings.Contains(text, `"metadata":{"`) || strings.Contains(text, `"udt"`)
	for _, item := range parseObject(text).list("fields") {
		entry := asObject(item)
		name := entry.text("name")
		if _, known := s.columns[name]; !known && src.schema.Field(name) != nil {
			s.columns[name] = sparkColumn{entry, src.schema.Field(name)}
		}
	}
}

// oldCalendar says which of a file's values Spark shifts when it reads them, and by what zone.
func oldCalendar(keys map[string]string) (calendar string) {
	version := keys[sparkVersionKey]
	if _, marked := keys[calendarKeys[1]]; marked || version != "" && version < "3.0.0" {
		calendar += "dates "
	}
	if _, marked := keys[calendarKeys[2]]; marked || version != "" && version < "3.1.0" {
		calendar += "int96 "
	}
	if calendar != "" {
		calendar += keys[calendarKeys[3]]
	}
	return calendar
}

func (s *sparkSet) addCalendar(src source) {
	calendar := oldCalendar(src.keys)
	if slices.ContainsFunc(src.schema.Leaves, hasCalendar) {
		if calendar != "" && s.legacy == "" {
			s.legacy = src.name
		} else if calendar == "" && s.modern == "" {
			s.modern = src.name
		}
	}
	switch {
	case src.guest || src.keys[sparkVersionKey] == "":
	case s.calendar == nil:
		s.calendar = src.keys
	default:
		s.mixedCalendar = s.mixedCalendar || calendar != oldCalendar(s.calendar)
	}
}

func hasCalendar(leaf *column.Field) bool {
	return leaf.Type.Logical == column.Date || leaf.Type.Logical == column.Timestamp || leaf.Type.Physical == column.Int96
}

func (s *sparkSet) write(r *result) {
	if s.legacy != "" && s.modern != "" {
		work.Notef(r.ctx, "%s stores dates in Spark's legacy calendar and %s does not; the values are copied as they are, "+
			"so Spark may shift dates before 1582 and timestamps before 1900", s.legacy, s.modern)
	}
	for _, name := range calendarKeys {
		if value, found := s.calendar[name]; found && s.mixedCalendar {
			r.dropf(name, "the sources use different calendars")
		} else if found {
			r.set(name, value)
		}
	}
	if s.columns == nil {
		return
	}
	fields := make([]object, len(r.Schema.Fields))
	for i, f := range r.Schema.Fields {
		name, ok := r.origin(f)
		if c, known := s.columns[name]; ok && known && sameType(c.field, f) {
			fields[i] = maps.Clone(c.entry)
		} else if t := sparkPrimitive(f); t != "" {
			fields[i] = object{"type": t, "metadata": object{}}
		} else {
			if s.annotated {
				r.dropf(sparkRowKey, "it cannot describe the column %q", f.Name)
			}
			return
		}
		fields[i]["name"], fields[i]["nullable"] = f.Name, f.Nullable
	}
	r.set(sparkRowKey, object{"type": "struct", "fields": fields}.String())
}

// sparkPrimitive returns the name of a type in Spark's JSON, or "" to let Spark work out the schema itself.
func sparkPrimitive(f *column.Field) string {
	if f.Type.Logical == column.Decimal && f.Type.Precision <= 38 {
		return f.TypeName()
	}
	return map[string]string{
		"bool": "boolean", "int8": "byte", "int16": "short", "int32": "integer", "int64": "long", "float": "float",
		"double": "double", "string": "string", "binary": "binary", "date": "date", "int96": "timestamp",
		"timestamp(us,utc)": "timestamp", "timestamp(ms,utc)": "timestamp",
	}[f.TypeName()]
}
