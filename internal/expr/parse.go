// Package expr is the filter language: a subset of SQL's WHERE clause. An expression is parsed,
// bound to a schema, and then evaluated on rows or judged against what is known of them.
package expr

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxDepth is the deepest nesting of parentheses and NOT.
const MaxDepth = 200

// Expr is a parsed expression. It is immutable.
type Expr struct {
	text string
	root *syntax
}

type operator uint8

const (
	opAnd operator = iota
	opOr
	opNot
	opIsTrue  // of one condition; never NULL
	opIsNull  // of one operand
	opIn      // the first operand is one of the others
	opBetween // three operands
	opLike    // two operands, and an escape character if one was given
	opILike
	opEqual
	opLess
	opGreater
)

// syntax is a condition on other conditions or on operands. Operators that the list above
// lacks are the negations of those in it, which is exact because all values are ordered.
type syntax struct {
	op       operator
	at       int
	children []*syntax
	operands []operand
}

func negation(s *syntax) *syntax { return &syntax{op: opNot, at: s.at, children: []*syntax{s}} }

type operandKind uint8

const (
	columnOperand operandKind = iota
	nullOperand
	boolOperand
	numberOperand
	stringOperand
	typedOperand // such as DATE '2026-09-01'
)

type operand struct {
	kind   operandKind
	at     int
	text   string   // of a literal
	prefix string   // of a typed literal, in upper case
	path   []string // of a column
}

// Parse reads an expression. Its errors show the place with a caret.
func Parse(text string) (*Expr, error) {
	tokens, err := lex(text)
	if err != nil {
		return nil, err
	}
	p := &parser{text: text, tokens: tokens}
	root := p.chain(opOr)
	if p.next().kind != endToken {
		p.expected("AND, OR or the end")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Expr{text, root}, nil
}

// parser descends recursively. After its first error it sees only the end of the input.
type parser struct {
	text   string
	tokens []token
	depth  int
	err    error
}

func (p *parser) next() token { return p.tokens[0] }

func (p *parser) take() token {
	t := p.next()
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(word string) bool {
	found := p.next().is(word)
	if found {
		p.take()
	}
	return found
}

func (p *parser) require(word string) {
	if !p.accept(word) {
		p.expected(word)
	}
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = faultAt(p.text, at, format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) expected(what string) {
	switch t := p.next(); {
	case t.kind == endToken:
		p.fail(t.at, "it ends where %s should follow", what)
	case t.is("-") || t.is("+"):
		p.fail(t.at, "%s. A date goes in 'single quotes', and a name with a dash in \"double quotes\"", beyondFilters)
	default:
		p.fail(t.at, "expected %s", what)
	}
}

// chain reads conditions joined by OR, or by AND, which binds more tightly.
func (p *parser) chain(op operator) *syntax {
	word, part := "AND", p.unary
	if op == opOr {
		word, part = "OR", func() *syntax { return p.chain(opAnd) }
	}
	parts := []*syntax{part()}
	for p.accept(word) {
		parts = append(parts, part())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &syntax{op: op, at: parts[0].at, children: parts}
}

func (p *parser) unary() *syntax {
	if p.depth++; p.depth > MaxDepth {
		p.fail(p.next().at, "it is nested more than %d deep", MaxDepth)
	}
	defer func() { p.depth-- }()
	switch {
	case p.accept("NOT"):
		return negation(p.unary())
	case p.accept("("):
		inner := p.chain(opOr)
		p.require(")")
		if p.accept("IS") {
			return p.negatable(func() *syntax { return p.truthTest(inner, "TRUE or FALSE") })
		}
		return inner
	}
	return p.predicate(p.operand())
}

func (p *parser) negatable(read func() *syntax) *syntax {
	if p.accept("NOT") {
		return negation(read())
	}
	return read()
}

func (p *parser) truthTest(of *syntax, choices string) *syntax {
	if p.accept("FALSE") {
		of = negation(of)
	} else if !p.accept("TRUE") {
		p.expected(choices)
	}
	return &syntax{op: opIsTrue, at: of.at, children: []*syntax{of}}
}

func (p *parser) predicate(left operand) *syntax {
	t := p.next()
	if op, negated, ok := comparison(t); ok {
		p.take()
		s := &syntax{op: op, at: t.at, operands: []operand{left, p.operand()}}
		if negated {
			return negation(s)
		}
		return s
	}
	alone := &syntax{op: opEqual, at: left.at, operands: []operand{left, {kind: boolOperand, at: left.at, text: "true"}}}
	switch {
	case p.accept("IS"):
		return p.negatable(func() *syntax {
			if p.accept("NULL") {
				return &syntax{op: opIsNull, at: t.at, operands: []operand{left}}
			}
			return p.truthTest(alone, "NULL, TRUE or FALSE")
		})
	case t.kind == endToken || t.is("AND") || t.is("OR") || t.is(")"):
		return alone
	}
	return p.negatable(func() *syntax { return p.wordPredicate(left) })
}

func comparison(t token) (op operator, negated, ok bool) {
	switch {
	case t.is("=") || t.is("==") || t.is("!=") || t.is("<>"):
		return opEqual, t.text[0] != '=', true
	case t.is("<") || t.is(">="):
		return opLess, t.text == ">=", true
	}
	return opGreater, t.text == "<=", t.is(">") || t.is("<=")
}

func (p *parser) wordPredicate(left operand) *syntax {
	t := p.next()
	s := &syntax{at: t.at, operands: []operand{left}}
	more := func() { s.operands = append(s.operands, p.operand()) }
	switch {
	case p.accept("IN"):
		s.op = opIn
		p.require("(")
		for more(); p.accept(","); {
			more()
		}
		p.require(")")
	case p.accept("BETWEEN"):
		s.op = opBetween
		more()
		p.require("AND")
		more()
	case p.accept("LIKE") || p.accept("ILIKE"):
		if s.op = opLike; t.is("ILIKE") {
			s.op = opILike
		}
		if more(); p.accept("ESCAPE") {
			more()
			if escape := s.operands[2]; escape.kind != stringOperand || utf8.RuneCountInString(escape.text) != 1 {
				p.fail(escape.at, "ESCAPE takes one character in 'single quotes'")
			}
		}
	case t.kind == wordToken && left.kind == columnOperand:
		p.expected("a comparison; a name with spaces goes in \"double quotes\"")
	default:
		p.expected("a comparison, IN, BETWEEN, LIKE or IS")
	}
	return s
}

func (p *parser) operand() operand {
	t := p.next()
	o := operand{at: t.at, text: t.text}
	switch {
	case t.is("-") || t.is("+"):
		p.take()
		if p.next().kind != numberToken {
			p.expected("a number")
		}
		o.kind, o.text = numberOperand, t.text+p.next().text
	case t.kind == numberToken:
		o.kind = numberOperand
	case t.kind == stringToken:
		o.kind = stringOperand
	case t.is("NULL"):
		o.kind = nullOperand
	case t.is("TRUE") || t.is("FALSE"):
		o.kind, o.text = boolOperand, strings.ToLower(t.text)
	case t.kind == wordToken && p.tokens[1].kind == stringToken && prefixFamily(t.text) != noFamily:
		p.take()
		o.kind, o.prefix, o.text = typedOperand, strings.ToUpper(t.text), p.next().text
	case t.kind == nameToken || t.kind == wordToken && !slices.ContainsFunc([]string{"AND", "OR", "NOT"}, t.is):
		o.path = p.path()
		return o
	default:
		p.expected("a column or a value")
	}
	p.take()
	return o
}

func (p *parser) path() []string {
	path := []string{p.take().text}
	for p.accept(".") {
		if kind := p.next().kind; kind != wordToken && kind != nameToken {
			p.expected("a field's name")
		}
		path = append(path, p.take().text)
	}
	if p.next().is("(") {
		p.fail(p.next().at, "%s", beyondFilters)
	}
	return path
}
