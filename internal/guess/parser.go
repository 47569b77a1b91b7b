package guess

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
)

// Parser turns the cells of one column into values. It is for one goroutine.
type Parser struct {
	Reading
	rules  *Rules
	exact  parse.Func
	buffer []byte
}

// NewParser returns a parser. If round is set, floats take the nearest value.
func (r *Rules) NewParser(reading Reading, round bool) *Parser {
	p := &Parser{Reading: reading, rules: r, exact: parse.For(reading.Type)}
	if round {
		p.exact = parse.Nearest(reading.Type)
	}
	return p
}

// Append appends the stored form of a cell, unless the cell stands for NULL in this type.
func (p *Parser) Append(dst, text []byte) (_ []byte, null bool, err error) {
	t := p.Type
	switch {
	case t == column.StringType:
		return append(dst, text...), false, nil
	case t.Logical == column.JSON && len(text) == 0:
		return dst, true, nil
	case t.IsText() || isBase64(t):
		dst, err = p.exact(dst, text)
		return dst, false, err
	}
	switch text = trim(text); {
	case len(text) == 0 || IsNullWord(text):
		return dst, true, nil
	case isNumeric(t):
		dst, err = p.appendNumber(dst, text)
	case isMoment(t):
		d := p.rules.readDate(text)
		dst, err = p.appendMoment(dst, text, &d)
	default:
		dst, err = p.exact(dst, text)
	}
	return dst, false, err
}

// AppendTallied is Append for a cell that also goes into a tally. It reads a date once for both.
func (p *Parser) AppendTallied(dst, text []byte, t *Tally) (_ []byte, null bool, err error) {
	if t.out|asDate == asAnything && t.seen&sawValue != 0 && isMoment(p.Type) {
		if d := p.rules.readDate(text); d.fits != 0 {
			t.addDate(&d)
			dst, err = p.appendMoment(dst, text, &d)
			return dst, false, err
		}
	}
	p.rules.Add(t, text)
	return p.Append(dst, text)
}

func isBase64(t column.Type) bool {
	return (t.Physical == column.ByteArray || t.Physical == column.FixedLenByteArray) &&
		!isNumeric(t) && t.Logical != column.UUID && t.Logical != column.Interval
}

var (
	errDecimalMark = errors.New("its decimal mark is not the one in use; choose with --decimal-comma or --decimal-comma=false")
	errDateOrder   = errors.New("its order of day and month, or its century, is not known; give --date-format, such as %d/%m/%Y")
	errDateFormat  = errors.New("it does not match --date-format")
)

func (p *Parser) appendNumber(dst, text []byte) ([]byte, error) {
	plain := text
	if p.Style != Standard {
		point := byte('.')
		if p.Style == DecimalComma {
			point = ','
		}
		if plain, _ = respell(p.buffer[:0], text, point); plain != nil {
			p.buffer = plain
		}
	} else if digits, found := bytes.CutPrefix(text, []byte(typesetMinus)); found {
		p.buffer = append(append(p.buffer[:0], '-'), digits...)
		plain = p.buffer
	}
	dst, err := p.exact(dst, plain)
	if err == nil {
		return dst, nil
	}
	cause := errors.Unwrap(err)
	if _, ok := parse.ParseNumber(plain); !ok && isNumber(text) {
		cause = errDecimalMark
	} else if errors.Is(cause, parse.ErrRounded) {
		cause = fmt.Errorf("%w; read it as a decimal, or round it with --type COLUMN=%s", cause, p.Type)
	}
	return dst, parse.NewError(text, p.Type, cause)
}

func (p *Parser) appendMoment(dst, text []byte, d *date) (_ []byte, err error) {
	order := 0
	if p.Style == MonthFirst {
		order = 1
	}
	switch {
	case d.fits == 0 && p.rules.DateFormat != nil:
		err = errDateFormat
	case d.fits == 0:
		return p.exact(dst, text)
	case d.fits&(asDayFirst<<order) == 0, d.marks&sawShortYear != 0, p.Style == Standard && d.marks&sawDayMonth != 0:
		err = errDateOrder
	default:
		dst, err = d.moments[order].Append(dst, p.Type)
	}
	if err != nil {
		return dst, parse.NewError(text, p.Type, err)
	}
	return dst, nil
}

// IsValue reports whether text is a number, a date or a boolean in some spelling.
func (r *Rules) IsValue(text []byte) bool {
	var t Tally
	r.Add(&t, text)
	return t.seen&sawValue != 0 && !t.Final()
}
