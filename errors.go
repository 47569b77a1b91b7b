package inlay

import "github.com/inlay/inlay/internal/errs"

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
