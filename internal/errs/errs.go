// Package errs holds the kinds of error that callers can tell apart with errors.As.
package errs

import (
	"fmt"
	"strings"
)

// Data reports input that is damaged, malformed or does not fit its type.
// Positions that are unknown or do not apply are zero, or nil for RowGroup.
type Data struct {
	Path     string
	Line     int64 // from 1, in text files
	RowGroup *int  // from 0, as --row-group counts
	Row      int64 // from 1
	Column   string
	Err      error
}

func (e *Data) Error() string {
	var place []string
	if e.Path != "" {
		place = append(place, e.Path)
	}
	if e.Line > 0 {
		place = append(place, fmt.Sprintf("line %d", e.Line))
	}
	if e.RowGroup != nil {
		place = append(place, fmt.Sprintf("row group %d", *e.RowGroup))
	}
	if e.Row > 0 {
		place = append(place, fmt.Sprintf("row %d", e.Row))
	}
	if e.Column != "" {
		place = append(place, fmt.Sprintf("column %q", e.Column))
	}
	if len(place) == 0 {
		return e.Err.Error()
	}
	return strings.Join(place, ", ") + ": " + e.Err.Error()
}

func (e *Data) Unwrap() error { return e.Err }

// Schema reports two tables, or a table and a Go struct, whose columns do not agree.
type Schema struct {
	A, B        string   // the names of the two sides
	Differences []string // one for each column that differs
	Advice      string
}

func (e *Schema) Error() string {
	message := fmt.Sprintf("schema mismatch between %s and %s:\n  %s", e.A, e.B, strings.Join(e.Differences, "\n  "))
	if e.Advice != "" {
		message += "\n" + e.Advice
	}
	return message
}

// Usage reports options that are wrong in themselves or for the table that they are applied to.
type Usage struct{ Message string }

func (e *Usage) Error() string { return e.Message }

// Usagef returns a *Usage.
func Usagef(format string, args ...any) error {
	return &Usage{fmt.Sprintf(format, args...)}
}

// Unsupported reports valid input that needs a feature inlay lacks, or passes a stated limit.
type Unsupported struct{ Message string }

func (e *Unsupported) Error() string { return e.Message }

// Unsupportedf returns an *Unsupported.
func Unsupportedf(format string, args ...any) error {
	return &Unsupported{fmt.Sprintf(format, args...)}
}
