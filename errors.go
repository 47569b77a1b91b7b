package inlay

import (
	"errors"
	"fmt"

	"github.com/inlay/inlay/internal/errs"
)

// The kinds of error, for errors.As. Errors of the file system keep their own identity,
// so errors.Is finds fs.ErrNotExist, fs.ErrExist and context.Canceled.
type (
	// DataError reports input that is damaged, malformed or does not fit its type, and where it is.
	DataError = errs.Data
	// SchemaError reports tables, or a table and a Go struct, whose columns do not agree.
	SchemaError = errs.Schema
	// UsageError reports wrong options, such as an unknown column.
	UsageError = errs.Usage
	// UnsupportedError reports valid input that needs a feature inlay lacks, or passes a stated limit.
	UnsupportedError = errs.Unsupported
)

// ErrClosed is returned by a Writer, Appender or Reader that was closed or aborted.
var ErrClosed = errors.New("inlay: already closed")

// StreamError reports a stream that was appended only in part. The rows stored are its first ones.
type StreamError struct {
	Dest         string
	AppendedRows int64
	// NextLine is the first line of the input that is not stored, counted from 1, or 0 if that is unknown.
	NextLine int64
	Err      error
}

func (e *StreamError) Error() string {
	message := fmt.Sprintf("%v\n%d rows are safely in %s", e.Err, e.AppendedRows, e.Dest)
	if e.AppendedRows == 1 {
		message = fmt.Sprintf("%v\n1 row is safely in %s", e.Err, e.Dest)
	}
	if e.NextLine > 0 {
		message += fmt.Sprintf("; line %d is the first that is not", e.NextLine)
	}
	return message
}

func (e *StreamError) Unwrap() error { return e.Err }
