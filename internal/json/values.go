package json

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
)

// leafRoute picks the route of a leaf. The values that it takes must leave a guess as it is.
func (n *node) leafRoute() route {
	switch t := n.field.Type; {
	case t == column.Int64Type:
		return routeInt
	case t == column.DoubleType:
		return routeDouble
	case t == column.BoolType:
		return routeBool
	case t == column.StringType && (!n.guessed || n.initial.kinds&kindText != 0):
		return routeString
	}
	return routeGeneral
}

// addEntry is Batch.AddEntry for the vector that the node already knows.
func (n *node) addEntry(rep uint8) *column.Values {
	v := n.vector
	if len(v.Def) > 0 {
		v.Def = append(v.Def, n.def)
	}
	if n.repeated {
		v.Rep = append(v.Rep, rep)
	}
	v.Len++
	return &v.Values
}

// addWord adds a value of eight bytes.
func addWord(v *column.Values, word uint64) {
	size := len(v.Data)
	if cap(v.Data)-size < 8 {
		v.Data = slices.Grow(v.Data, 8)
	}
	v.Data = v.Data[:size+8]
	binary.LittleEndian.PutUint64(v.Data[size:], word)
}

// leadingDigits counts the digits that a word of text starts with.
func leadingDigits(word uint64) int {
	return bits.TrailingZeros64(parse.NonDigits(word^parse.Zeros)) >> 3
}

// digitsValue is the number in the first one to eight bytes of a word of text.
func digitsValue(word uint64, digits int) uint64 {
	return parse.EightDigits((word ^ parse.Zeros) << ((64 - 8*digits) & 63))
}

// value reads any value. It takes the usual ones of each route itself, from whole words.
func (s *shredder) value(n *node, i int, rep uint8) int {
	text := (*[padding]byte)(s.data[i:])
	le := binary.LittleEndian
	word := le.Uint64(text[:])
	switch n.route {
	case routeInt, routeDouble:
		minus := int(count(byte(word) == '-'))
		word = le.Uint64(text[minus:])
		whole := leadingDigits(word)
		if uint(whole-1) >= 7 || byte(word) == '0' && whole > 1 {
			return s.longNumber(n, i, rep)
		}
		end, value, scale := minus+whole, digitsValue(word, whole), 0
		if text[end] == '.' && n.route == routeDouble {
			fraction := le.Uint64(text[end+1:])
			if scale = leadingDigits(fraction); uint(scale-1) >= 7 {
				return s.longNumber(n, i, rep)
			}
			end, value = end+1+scale, value*parse.Pow10[scale]+digitsValue(fraction, scale)
		}
		if c := text[end&31]; c == '.' || c|0x20 == 'e' {
			return s.longNumber(n, i, rep)
		}
		n.numbers.Whole = max(n.numbers.Whole, int32(whole)-int32(count(byte(word) == '0')))
		if n.route == routeInt {
			value = value ^ -uint64(minus) + uint64(minus)
		} else {
			n.numbers.Scale = max(n.numbers.Scale, int32(scale))
			value = math.Float64bits(float64(int64(value))/float64(int64(parse.Pow10[scale]))) | uint64(minus)<<63
		}
		addWord(n.addEntry(rep), value)
		return i + end
	case routeString:
		if byte(word) == '"' {
			return s.text(n, i, rep)
		}
	case routeBool:
		const trueWord, falseWord = 0x65757274, 0x65736c6166
		if yes := count(uint32(word) == trueWord); yes|count(word<<24 == falseWord<<24) != 0 {
			v := n.addEntry(rep)
			v.Data = append(v.Data, yes)
			return i + 5 - int(yes)
		}
	case routeStruct:
		if byte(word) == '{' {
			return s.object(n, i, rep)
		}
	case routeList:
		if byte(word) == '[' {
			return s.list(n, i, rep)
		}
	case routeMap:
		if byte(word) == '{' {
			return s.entries(n, i, rep)
		}
	}
	return s.general(n, i, rep)
}

// longNumber is the route of the integers and doubles that do not fit two words.
func (s *shredder) longNumber(n *node, i int, rep uint8) int {
	t := &s.token
	if c := s.data[i]; c != '-' && c-'0' > 9 {
		return s.general(n, i, rep)
	}
	next := s.scalar(i, t)
	if next == failed {
		return failed
	}
	integer, isInt64 := t.number.Int64()
	value, fits := uint64(integer), isInt64
	if n.route == routeDouble {
		x, faithful := t.number.Float(t.text)
		value, fits = math.Float64bits(x), faithful && (isInt64 || !t.number.IsInteger())
	}
	if !fits {
		return s.general(n, i, rep)
	}
	if n.route == routeInt {
		n.numbers.Add(t.number, t.text)
	} else {
		n.numbers.AddFloat(t.number, true)
	}
	addWord(n.addEntry(rep), value)
	return next
}

// text adds the string at i. A short one is copied as two words, whatever its length.
func (s *shredder) text(n *node, i int, rep uint8) int {
	text, v := (*[17]byte)(s.data[i+1:]), n.addEntry(rep)
	low, high := binary.LittleEndian.Uint64(text[:]), binary.LittleEndian.Uint64(text[8:])
	size := plainBytes(low)
	size += plainBytes(high) & -(size >> 3)
	if at := len(v.Data); text[size] == '"' && cap(v.Data)-at >= 16 {
		*(*[16]byte)(v.Data[at : at+16]) = [16]byte(text[:])
		v.Data = v.Data[:at+size]
		v.EndValue()
		return i + size + 2
	}
	long, next := s.string(i)
	v.Add(long)
	return next
}

// general reads the values that no route takes.
func (s *shredder) general(n *node, i int, rep uint8) int {
	c, f, t := s.data[i], n.field, &s.token
	if isSpace(c) {
		return s.value(n, s.space(i), rep)
	}
	if c|0x20 == '{' {
		return s.embed(n, i, rep)
	}
	next := s.meaning(i, t)
	switch {
	case next == failed:
		return failed
	case t.kind == 0:
		return s.null(n, i, next, rep)
	case f.Type == column.JSONType && (!n.guessed || n.mixed()):
		return s.embed(n, i, rep)
	case f.Kind != column.Leaf || t.kind&kindsOfString == 0 && isBinary(f.Type):
		return s.wrongKind(n, i, next)
	case n.guessed:
		before := n.tally
		if n.add(t); n.tally != before && (n.kinds != n.initial.kinds || n.leafType() != f.Type) {
			return s.misfit(n, i, errMisfit)
		}
	}
	if logical := f.Type.Logical; t.kind == kindMoment && (logical == column.Date || logical == column.Timestamp || f.Type == column.Int96Type) {
		return s.addMoment(n, t, i, next, rep)
	}
	if t.kind == kindText && parse.DropsZeros(t.text, f.Type) && !slices.Contains(s.padded, f) {
		s.padded = append(s.padded, f)
	}
	return s.convert(n, t.text, i, next, rep)
}

func (s *shredder) addMoment(n *node, t *token, at, next int, rep uint8) int {
	v := n.addEntry(rep)
	var err error
	if v.Data, err = t.moment.Append(v.Data, n.field.Type); err != nil {
		return s.misfit(n, at, parse.NewError(t.text, n.field.Type, err))
	}
	return next
}

// isBinary reports whether a type's text is base64, which some numbers and words would pass for.
func isBinary(t column.Type) bool {
	return t.Physical >= column.ByteArray && !t.IsText() && !t.IsFloat() && t.Logical != column.Decimal
}

// embed adds a value to a column of JSON or text, as JSON.
func (s *shredder) embed(n *node, i int, rep uint8) int {
	next := s.skip(i, n.depth)
	if next == failed {
		return failed
	}
	t := n.field.Type
	if !t.IsText() || n.guessed && t != column.JSONType {
		return s.wrongKind(n, i, next)
	}
	v := n.addEntry(rep)
	start := len(v.Data)
	v.Data = appendCompact(v.Data, s.data[i:next])
	v.EndValue()
	if n.guessed && !s.final && n.kinds == kindObject && string(v.Data[start:]) != "{}" {
		return s.misfit(n, i, errMisfit)
	}
	return next
}

func (s *shredder) wrongKind(n *node, at, next int) int {
	return s.misfit(n, at, fmt.Errorf("cannot read %s as %s", parse.Excerpt(s.data[at:next]), n.field.TypeName()))
}

// convert adds the value of a leaf from its text.
func (s *shredder) convert(n *node, text []byte, at, next int, rep uint8) int {
	v := n.addEntry(rep)
	var err error
	if v.Data, err = n.parse(v.Data, text); err != nil {
		return s.misfit(n, at, err)
	}
	v.EndValue()
	return next
}
