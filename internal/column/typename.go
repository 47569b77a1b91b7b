package column

import (
	"fmt"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/inlay/inlay/internal/errs"
)

// MaxPrecision is the most digits that a decimal may be declared with.
const MaxPrecision = 76

// ParseField reads a type as Field.TypeName writes it, in any letter case, and the usual
// SQL names too. The field is nullable unless the type ends in "not null".
func ParseField(name, typeName string) (*Field, error) {
	p := &typeParser{}
	p.Init(strings.NewReader(typeName))
	p.Mode = scanner.ScanIdents | scanner.ScanInts | scanner.ScanStrings
	p.Error = func(_ *scanner.Scanner, message string) { p.failf("%s", message) }
	p.advance()
	f := p.field(name, 0)
	if p.token != "" {
		p.failf("unexpected %q", p.token)
	}
	if p.err != nil {
		return nil, errs.Usagef("type %q of column %q: %v", typeName, name, p.err)
	}
	return f, nil
}

type typeParser struct {
	scanner.Scanner
	token string
	err   error
}

func (p *typeParser) failf(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *typeParser) advance() (previous string) {
	p.Scan()
	previous, p.token = p.token, p.TokenText()
	return previous
}

func (p *typeParser) accept(token string) bool {
	found := p.err == nil && strings.EqualFold(p.token, token)
	if found {
		p.advance()
	}
	return found
}

func (p *typeParser) expect(token string) {
	if !p.accept(token) {
		p.failf("expected %q", token)
	}
}

func (p *typeParser) field(name string, depth int) *Field {
	f := &Field{Name: name, Nullable: true}
	if depth > MaxDepth {
		p.failf("nested more than %d deep", MaxDepth)
		return f
	}
	switch word := strings.ToLower(p.advance()); word {
	case "list", "array", "map", "struct":
		p.expect("<")
		p.children(f, word, depth+1)
		p.expect(">")
	default:
		f.Type = p.leaf(word, p.arguments())
	}
	if p.accept("not") {
		p.expect("null")
		f.Nullable = false
	}
	return f
}

func (p *typeParser) children(f *Field, kind string, depth int) {
	switch kind {
	case "map":
		key := p.field("key", depth)
		key.Nullable = false
		p.expect(",")
		f.Kind, f.Children = Map, []*Field{key, p.field("value", depth)}
	case "struct":
		f.Kind = Struct
		for more := true; more; more = p.accept(",") {
			name := p.advance()
			if unquoted, err := strconv.Unquote(name); err == nil {
				name = unquoted
			}
			p.accept(":")
			f.Children = append(f.Children, p.field(name, depth))
		}
	default:
		f.Kind, f.Children = List, []*Field{p.field("element", depth)}
	}
}

func (p *typeParser) arguments() (args []string) {
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			args = append(args, strings.ToLower(p.advance()))
		}
		p.expect(")")
	}
	return args
}

func (p *typeParser) leaf(word string, args []string) Type {
	switch word {
	case "decimal", "numeric":
		return p.decimal(args)
	case "timestamp", "datetime", "timestamptz":
		unit, utc := p.unitAndZone(args)
		return TimestampType(unit, utc || word == "timestamptz")
	case "time":
		return TimeType(p.unitAndZone(args))
	}
	t, known := plainType(word)
	switch {
	case !known:
		p.failf("unknown type %q; use bool, int8 to int64, uint8 to uint64, float, double, decimal(P,S), string, binary, "+
			"date, time, timestamp(us), timestamp(us,utc), uuid, json, list<T>, map<K,V> or struct<name: T>", word)
	case t == BinaryType && len(args) == 1:
		return Type{Physical: FixedLenByteArray, Length: p.number(args[0], 1, 1<<20)}
	case len(args) > 0:
		p.failf("%s takes no arguments", word)
	}
	return t
}

func plainType(word string) (Type, bool) {
	switch word {
	case "boolean":
		return BoolType, true
	case "tinyint":
		return IntType(8, false), true
	case "smallint":
		return IntType(16, false), true
	case "integer":
		return Int32Type, true
	case "int", "bigint", "long":
		return Int64Type, true
	case "float32", "real":
		return FloatType, true
	case "float64":
		return DoubleType, true
	case "text", "varchar", "str", "utf8":
		return StringType, true
	case "blob", "bytes":
		return BinaryType, true
	}
	types := []Type{
		BoolType, Int96Type, FloatType, DoubleType, BinaryType, StringType, JSONType, DateType, NullType, UUIDType, Float16Type,
		{Physical: ByteArray, Logical: Enum}, {Physical: ByteArray, Logical: BSON},
		{Physical: FixedLenByteArray, Length: 12, Logical: Interval},
	}
	for bits := 8; bits <= 64; bits *= 2 {
		types = append(types, IntType(bits, false), IntType(bits, true))
	}
	for _, t := range types {
		if t.String() == word {
			return t, true
		}
	}
	return Type{}, false
}

func (p *typeParser) number(text string, low, high int) int {
	n, err := strconv.Atoi(text)
	if err != nil || n < low || n > high {
		p.failf("%q is not a number from %d to %d", text, low, high)
	}
	return n
}

func (p *typeParser) decimal(args []string) Type {
	if len(args) == 1 {
		args = append(args, "0")
	}
	if len(args) != 2 {
		p.failf("a decimal needs its digits in all and after the point, as in decimal(18,2)")
		return Type{}
	}
	precision := p.number(args[0], 1, MaxPrecision)
	return DecimalType(precision, p.number(args[1], 0, precision))
}

func (p *typeParser) unitAndZone(args []string) (unit Unit, utc bool) {
	unit = Micros
	for _, arg := range args {
		switch arg {
		case "ms":
			unit = Millis
		case "us":
			unit = Micros
		case "ns":
			unit = Nanos
		case "utc":
			utc = true
		default:
			p.failf("%q is not ms, us, ns or utc", arg)
		}
	}
	return unit, utc
}
