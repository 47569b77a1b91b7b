// Package columntest makes random tables and compares batches, for tests.
package columntest

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/inlay/inlay/internal/column"
)

// Types lists a type of every kind that has values.
func Types() []column.Type {
	return []column.Type{
		column.BoolType, column.Int32Type, column.Int64Type, column.Int96Type, column.FloatType, column.DoubleType,
		column.BinaryType, column.StringType, column.DateType, column.UUIDType, column.Float16Type,
		column.IntType(8, false), column.IntType(16, true), column.IntType(32, true), column.IntType(64, true),
		column.TimestampType(column.Millis, true), column.TimestampType(column.Micros, false),
		column.TimestampType(column.Nanos, true), column.TimeType(column.Millis, false), column.TimeType(column.Micros, false),
		column.DecimalType(7, 2), column.DecimalType(18, 0), column.DecimalType(30, 9),
		{Physical: column.FixedLenByteArray, Length: 3},
	}
}

// RandomSchema returns a few fields, nested up to depth, of the given types or else of all Types.
func RandomSchema(rng *rand.Rand, depth int, types ...column.Type) *column.Schema {
	if len(types) == 0 {
		types = Types()
	}
	return column.NewSchema(randomFields(rng, 1+rng.IntN(6), depth, types))
}

func randomFields(rng *rand.Rand, n, depth int, types []column.Type) []*column.Field {
	fields := make([]*column.Field, n)
	for i := range fields {
		fields[i] = randomField(rng, fmt.Sprint("c", i), depth, types)
	}
	return fields
}

func randomField(rng *rand.Rand, name string, depth int, types []column.Type) *column.Field {
	f := &column.Field{Name: name, Nullable: rng.IntN(4) > 0}
	switch kind := rng.IntN(6); {
	case depth == 0 || kind > 2:
		f.Type = types[rng.IntN(len(types))]
	case kind == 0:
		f.Kind, f.Children = column.Struct, randomFields(rng, 1+rng.IntN(3), depth-1, types)
	case kind == 1:
		f.Kind, f.Children = column.List, []*column.Field{randomField(rng, "element", depth-1, types)}
	default:
		f.Kind = column.Map
		f.Children = []*column.Field{{Name: "key", Type: column.StringType}, randomField(rng, "value", depth-1, types)}
	}
	return f
}

// RandomBatch returns random rows. Columns vary in their share of NULLs and of repeated values,
// and some have a dictionary, with an entry that no row uses.
func RandomBatch(rng *rand.Rand, s *column.Schema, rows int) *column.Batch {
	g := generator{rng: rng, batch: column.NewBatch(s)}
	for range s.Leaves {
		g.nulls = append(g.nulls, []float64{0, 0, 0.02, 0.3, 0.3, 0.95}[rng.IntN(6)])
		g.repeats = append(g.repeats, []float64{0, 0.5, 0.98}[rng.IntN(3)])
	}
	for range rows {
		for _, f := range s.Fields {
			g.add(f, 0)
		}
	}
	g.batch.Rows = rows
	for i, leaf := range s.Leaves {
		if leaf.Type.Physical != column.Boolean && rng.IntN(2) == 0 {
			encode(&g.batch.Columns[i], RandomValue(rng, leaf.Type))
		}
	}
	return g.batch
}

type generator struct {
	rng            *rand.Rand
	batch          *column.Batch
	nulls, repeats []float64 // by leaf
}

func (g *generator) add(f *column.Field, rep uint8) {
	if f.Nullable && (f.Type.Logical == column.Null || g.rng.Float64() < g.nulls[f.First]) {
		g.batch.AddNull(f, rep)
		return
	}
	switch f.Kind {
	case column.Leaf:
		values := &g.batch.Columns[f.First].Values
		if n := values.Len(); n > 0 && g.rng.Float64() < g.repeats[f.First] {
			g.batch.AddValue(f, rep, values.At(g.rng.IntN(n)))
		} else {
			g.batch.AddValue(f, rep, RandomValue(g.rng, f.Type))
		}
	case column.Struct:
		for _, child := range f.Children {
			g.add(child, rep)
		}
	default:
		g.addEntries(f, rep)
	}
}

func (g *generator) addEntries(f *column.Field, rep uint8) {
	n := g.rng.IntN(4)
	if n == 0 {
		g.batch.AddEmpty(f, rep)
	}
	for i := range n {
		if key := f.Children[0]; f.Kind == column.Map && key.Type == column.StringType {
			g.batch.AddValue(key, rep, fmt.Append(nil, "k", i)) // keys must differ
		} else if f.Kind == column.Map {
			g.add(key, rep)
		}
		g.add(f.Children[len(f.Children)-1], rep)
		rep = f.Rep + 1
	}
}

func encode(v *column.Vector, unused []byte) {
	v.Dict = column.Dictionary{ID: column.NewDictionaryID(), Values: column.Values{Width: v.Values.Width}}
	v.Dict.Add(unused)
	seen := map[string]int32{}
	for i := range v.Values.Len() {
		value := v.Values.At(i)
		if _, ok := seen[string(value)]; !ok {
			seen[string(value)] = int32(v.Dict.Len())
			v.Dict.Add(value)
		}
		v.Index = append(v.Index, seen[string(value)])
	}
	v.Values.Reset(v.Values.Width)
}

var (
	awkwardFloats = []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 0.1, 1e21, 5e-324, 8}
	awkwardText   = []string{"", " ", "007", "NA", "a,b", `"`, "\n", "\r\n", "é", "日本", `\`, "\t", "=1+1", "<b>", "1.50", "z"}
)

// RandomValue returns a valid value of a type, often one at the edge of its range.
func RandomValue(rng *rand.Rand, t column.Type) []byte {
	le := binary.LittleEndian
	switch {
	case t.Physical == column.Boolean:
		return []byte{byte(rng.IntN(2))}
	case t.Logical == column.Float16:
		return le.AppendUint16(nil, uint16(rng.IntN(0x7c01)|rng.IntN(2)<<15))
	case t.IsFloat():
		x := []float64{awkwardFloats[rng.IntN(len(awkwardFloats))], rng.NormFloat64() * 1e3, float64(rng.IntN(1e5)) / 100}[rng.IntN(3)]
		if t.Physical == column.Float {
			return le.AppendUint32(nil, math.Float32bits(float32(x)))
		}
		return le.AppendUint64(nil, math.Float64bits(x))
	case t.Physical == column.Int96:
		return le.AppendUint32(le.AppendUint64(nil, rng.Uint64N(86400e9)), uint32(column.JulianEpoch+rng.IntN(60000)-30000))
	case t.Physical == column.Int32 || t.Physical == column.Int64:
		return le.AppendUint64(nil, uint64(randomInteger(rng, t)))[:t.Width()]
	case t.Logical == column.Decimal:
		width := max(t.Length, 1+t.Precision/2)
		if t.Length > 0 {
			width = t.Length
		}
		n := new(big.Int).Mul(big.NewInt(rng.Int64()-rng.Int64()), big.NewInt(rng.Int64()>>rng.IntN(63)))
		n.Rem(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Precision)), nil))
		return n.Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(8*width))).FillBytes(make([]byte, width))
	case t.Logical == column.JSON:
		return fmt.Appendf(nil, `{"n":%d}`, rng.IntN(100))
	case t.IsText():
		var text []byte
		for range 1 + rng.IntN(3)*rng.IntN(4) {
			text = append(text, awkwardText[rng.IntN(len(awkwardText))]...)
		}
		return text
	}
	value := make([]byte, t.Length)
	if t.Length == 0 {
		value = make([]byte, rng.IntN(20))
	}
	for i := range value {
		value[i] = byte(rng.Uint32())
	}
	return value
}

func randomInteger(rng *rand.Rand, t column.Type) int64 {
	switch t.Logical {
	case column.Date:
		return rng.Int64N(60000) - 30000
	case column.Time:
		return rng.Int64N(86400 * t.Unit.PerSecond())
	case column.Timestamp:
		return rng.Int64N(4e9*t.Unit.PerSecond()) - 2e9*t.Unit.PerSecond()
	case column.Decimal:
		return (rng.Int64() - rng.Int64()) >> rng.IntN(60) % int64(math.Pow10(t.Precision))
	}
	bits := 8 * t.Width()
	if t.Logical == column.Integer {
		bits = int(t.Bits)
	}
	shift := 64 - bits + rng.IntN(2)*rng.IntN(bits)
	if t.Unsigned {
		return int64(rng.Uint64() >> shift)
	}
	return int64(rng.Uint64()) >> shift
}
