package expr

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/inlay/inlay/internal/errs"
)

type tokenKind uint8

const (
	endToken    tokenKind = iota
	wordToken             // a keyword or a bare name
	nameToken             // "name" or `name`
	stringToken           // 'text'
	numberToken
	symbolToken
)

type token struct {
	kind tokenKind
	text string // without quotes
	at   int    // byte offset in the expression
}

// is reports whether the token is the given keyword or symbol.
func (t token) is(word string) bool {
	return (t.kind == wordToken || t.kind == symbolToken) && strings.EqualFold(t.text, word)
}

// lex splits an expression into tokens, the last of which is an endToken.
func lex(text string) ([]token, error) {
	var tokens []token
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if unicode.IsSpace(r) {
			at += size
			continue
		}
		t, size, problem := firstToken(text[at:], r)
		if problem != "" {
			return nil, faultAt(text, at, "%s", problem)
		}
		t.at = at
		tokens, at = append(tokens, t), at+size
	}
	return append(tokens, token{at: len(text)}), nil
}

func firstToken(s string, first rune) (t token, size int, problem string) {
	switch {
	case first == '\'':
		return quoted(s, stringToken)
	case first == '"' || first == '`':
		return quoted(s, nameToken)
	case isDigit(s, 0) || first == '.' && isDigit(s, 1):
		size = numberLength(s)
		if wordLength(s[size:]) > 0 {
			return t, 0, "this is not a number; put text in 'single quotes' and a column's name in \"double quotes\""
		}
		return token{kind: numberToken, text: s[:size]}, size, ""
	case wordLength(s) > 0:
		size = wordLength(s)
		return token{kind: wordToken, text: s[:size]}, size, ""
	}
	for _, symbol := range [...]string{"<=", ">=", "<>", "!=", "==", "<", ">", "=", "(", ")", ",", ".", "-", "+"} {
		if strings.HasPrefix(s, symbol) {
			return token{kind: symbolToken, text: symbol}, len(symbol), ""
		}
	}
	switch first {
	case '&', '|', '!':
		return t, 0, "write AND, OR and NOT as words"
	case '*', '/', '%', '[', ':':
		return t, 0, beyondFilters
	}
	return t, 0, fmt.Sprintf("unexpected %q", first)
}

const beyondFilters = "a filter has no arithmetic, functions, casts or indexing; `inlay sql` has them"

// quoted reads up to the closing quote. A doubled quote stands for itself.
func quoted(s string, kind tokenKind) (t token, size int, problem string) {
	quote := s[:1]
	for i := 1; i < len(s); i++ {
		if s[i] != s[0] {
			continue
		}
		if !strings.HasPrefix(s[i+1:], quote) {
			return token{kind: kind, text: strings.ReplaceAll(s[1:i], quote+quote, quote)}, i + 1, ""
		}
		i++
	}
	return t, 0, "this quote is never closed"
}

func isDigit(s string, i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }

func skipDigits(s string, i int) int {
	for isDigit(s, i) {
		i++
	}
	return i
}

// numberLength measures digits with an optional fraction and exponent.
func numberLength(s string) int {
	n := skipDigits(s, 0)
	if strings.HasPrefix(s[n:], ".") && (n > 0 || isDigit(s, 1)) {
		n = skipDigits(s, n+1)
	}
	if n > 0 && n < len(s) && s[n]|0x20 == 'e' {
		digits := n + 1
		if digits < len(s) && (s[digits] == '-' || s[digits] == '+') {
			digits++
		}
		if isDigit(s, digits) {
			n = skipDigits(s, digits)
		}
	}
	return n
}

func wordLength(s string) int {
	return len(s) - len(strings.TrimLeftFunc(s, func(r rune) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
	}))
}

// faultAt returns a usage error that shows the expression with a caret under a byte offset.
func faultAt(text string, at int, format string, args ...any) error {
	const shown = 60 // characters on each side
	printable := func(s string) []rune {
		return []rune(strings.Map(func(r rune) rune {
			if unicode.IsControl(r) {
				return ' '
			}
			return r
		}, s))
	}
	before, after := printable(text[:at]), printable(text[at:])
	if len(before) > shown {
		before = append([]rune("..."), before[len(before)-shown:]...)
	}
	if len(after) > shown {
		after = append(after[:shown], []rune("...")...)
	}
	indent := strings.Repeat(" ", runewidth.StringWidth(string(before)))
	return errs.Usagef("in the filter: %s\n  %s%s\n  %s^", fmt.Sprintf(format, args...), string(before), string(after), indent)
}
