//go:build !linux

package storage

import (
	"errors"
	"io/fs"
	"os"
)

func createUnnamed(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }

func linkUnnamed(*os.File, string) error { return errors.ErrUnsupported }

func renameNew(from, to string) error { return linkThenUnlink(from, to) }

func startWriteback(*os.File, Range) {}

func copyRange(*os.File, int64, *os.File, Range) (int64, error) { return 0, errors.ErrUnsupported }

func sameMount(a, b string) bool { return sameDevice(a, b) }

func startDirect(*os.File, int) (memory []byte, free func(), device uint64) { return nil, nil, 0 }

func endDirect(*os.File) error { return nil }
