package expr

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
)

// place is where a literal lies among the values of a type: on value if side is 0, and
// otherwise just below (-1) or above (1) it, with no other value between.
type place struct {
	value []byte
	side  int
}

func (b *binder) place(f *column.Field, literal operand) (place, error) {
	at, err := placeIn(f.Type, literal)
	if err != nil {
		return at, faultAt(b.text, literal.at, "cannot compare %q (%s) with this value: %v", f.Path(), f.Type, err)
	}
	return at, nil
}

func placeIn(t column.Type, literal operand) (place, error) {
	kind, text := familyOf(t), []byte(literal.text)
	if kind == noFamily {
		return place{}, errors.New("only IS NULL can test that type")
	}
	if written := literal.family(); written != noFamily && written != kind {
		return place{}, errors.New(kind.advice())
	}
	switch kind {
	case textFamily:
		return place{value: text}, nil
	case binaryFamily:
		return placeBytes(literal)
	case numberFamily:
		return placeNumber(t, literal.text)
	case momentFamily, timeFamily:
		return placeMoment(t, literal)
	}
	value, err := parse.For(t)(nil, text)
	if err != nil {
		err = errors.New(kind.advice())
	}
	return place{value: value}, err
}

// family is noFamily for quoted text, which can stand for a value of any type.
func (o operand) family() family {
	switch o.kind {
	case boolOperand:
		return boolFamily
	case numberOperand:
		return numberFamily
	}
	return prefixFamily(o.prefix)
}

func (f family) advice() string {
	return "it takes " + [...]string{
		boolFamily:   "TRUE or FALSE",
		numberFamily: "a number, such as 12 or 2.5",
		momentFamily: "a real date or timestamp in quotes, such as '2026-09-01' or '2026-09-01 14:30:00'",
		timeFamily:   "a time of day in quotes, such as '14:30:00'",
		textFamily:   "text in 'single quotes'",
		uuidFamily:   "a UUID in quotes, such as '123e4567-e89b-12d3-a456-426614174000'",
		binaryFamily: "bytes, written as 'text', X'00ff' or BASE64 'AP8='",
	}[f]
}

func placeBytes(literal operand) (at place, err error) {
	switch literal.prefix {
	case "X":
		at.value, err = hex.DecodeString(literal.text)
	case "BASE64":
		at.value, err = base64.StdEncoding.DecodeString(literal.text)
	default:
		at.value = []byte(literal.text)
	}
	if err != nil {
		err = errors.New(binaryFamily.advice())
	}
	return at, err
}

// exactNumber reads decimal text, unless its exponent would make it costly to hold.
func exactNumber(text string) (*big.Rat, error) {
	const maxExponent = 9999
	if digits := strings.TrimLeft(text, "+-"); digits == "" || numberLength(digits) < len(digits) {
		return nil, errors.New(numberFamily.advice())
	}
	if _, exponent, found := strings.Cut(strings.ToLower(text), "e"); found {
		if e, ok := parse.Int([]byte(exponent)); !ok || e < -maxExponent || e > maxExponent {
			return nil, errors.New("its exponent has more than four digits")
		}
	}
	x, ok := new(big.Rat).SetString(text)
	if !ok {
		return nil, errors.New(numberFamily.advice())
	}
	return x, nil
}

// placeNumber is exact for integers and decimals. A float column takes its nearest value,
// so that 0.1 finds the cells that show as 0.1.
func placeNumber(t column.Type, text string) (place, error) {
	x, err := exactNumber(text)
	if t.IsFloat() {
		if value, err := parse.Nearest(t)(nil, []byte(text)); err == nil {
			return place{value: value}, nil
		}
	}
	switch {
	case err != nil:
		return place{}, err
	case !t.IsFloat():
		return placeCount(t, x), nil
	case new(big.Rat).Abs(x).Cmp(big.NewRat(1, 1)) < 0: // too small for the type
		return place{encodeFloat(t, 0), x.Sign()}, nil
	}
	return place{encodeFloat(t, math.Inf(x.Sign())), -x.Sign()}, nil
}

func placeMoment(t column.Type, literal operand) (place, error) {
	read := parse.Timestamp
	if t.Logical == column.Time {
		read = parse.Clock
	}
	m, ok := read([]byte(literal.text))
	switch {
	case !ok || literal.prefix == "DATE" && m.Timed:
		return place{}, errors.New(familyOf(t).advice())
	case m.Zoned && !t.UTC && t.Physical != column.Int96:
		return place{}, errors.New("the column has no time zone, so leave the zone out")
	case m.Zoned && t.Logical == column.Time:
		m.Seconds = (m.Seconds + parse.SecondsPerDay) % parse.SecondsPerDay
	}
	nanos := new(big.Rat).Mul(big.NewRat(m.Seconds, 1), big.NewRat(1e9, 1))
	return placeCount(t, nanos.Add(nanos, big.NewRat(int64(m.Nanos), 1))), nil
}

func placeCount(t column.Type, x *big.Rat) place {
	steps := new(big.Rat).Quo(x, stepOf(t))
	n, side := new(big.Int).Div(steps.Num(), steps.Denom()), int(bit(!steps.IsInt()))
	switch least, most := countRange(t, n); {
	case n.Cmp(least) < 0:
		n, side = least, -1
	case n.Cmp(most) > 0:
		n, side = most, 1
	}
	return place{encodeCount(t, n), side}
}

// orderLiterals compares two numbers or two booleans, as in 1 = 1. Two texts are refused:
// one of them is most likely a column's name in the wrong quotes.
func orderLiterals(a, b operand) (order int, ok bool) {
	if a.kind == boolOperand && b.kind == boolOperand {
		return cmp.Compare(a.text, b.text), true
	}
	x, errA := exactNumber(a.text)
	y, errB := exactNumber(b.text)
	if a.kind != numberOperand || b.kind != numberOperand || errA != nil || errB != nil {
		return 0, false
	}
	return x.Cmp(y), true
}
