package storage

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// ErrChanged reports that a file was replaced or deleted while it was in use.
var ErrChanged = errors.New("it was changed by another writer meanwhile; run the command again")

// ExistsError refuses an output whose name is taken. It is fs.ErrExist.
type ExistsError struct{ Path string }

func (e *ExistsError) Error() string {
	return e.Path + " already exists; pass --overwrite to replace it"
}

func (e *ExistsError) Unwrap() error { return fs.ErrExist }

// Error is a failed call on a path.
type Error struct {
	Action string // a verb, such as "read"
	Path   string
	Err    error
}

func (e *Error) Error() string {
	message := "cannot " + e.Action + " " + e.Path + ": " + e.Err.Error()
	switch {
	case errors.Is(e.Err, syscall.ENOSPC), errors.Is(e.Err, syscall.EDQUOT):
		message += "; the disk is full, so free some space or write elsewhere"
	case errors.Is(e.Err, syscall.EMFILE):
		message += "; raise the limit with ulimit -n"
	}
	return message
}

func (e *Error) Unwrap() error { return e.Err }

// failure names the user's path in place of the one that the system call saw.
func failure(action, path string, err error) error {
	var (
		onPath *fs.PathError
		onLink *os.LinkError
	)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &onPath):
		err = onPath.Err
	case errors.As(err, &onLink):
		err = onLink.Err
	}
	return &Error{action, path, err}
}
