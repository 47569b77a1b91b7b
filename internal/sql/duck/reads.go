//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

// extern void inlayLogEntry(void *log, void *time, char *level, char *kind, char *message);
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/cgo"
	"strings"
	"sync"
	"unsafe"

	api "github.com/duckdb/duckdb-go-bindings"

	"github.com/inlay/inlay/internal/storage"
)

// readLog learns from DuckDB's log what it reads, and has that audited.
type readLog struct {
	audit  func(map[string][]storage.Range) error
	handle cgo.Handle
	pinner runtime.Pinner

	mu    sync.Mutex
	reads map[string][]storage.Range // not yet audited

	auditing sync.Mutex
	err      error
}

// startLogging is the statement that feeds the log.
const startLogging = "CALL enable_logging('FileSystem', storage = 'inlay')"

// attach makes the log known to a database. Call release once that is closed.
func (l *readLog) attach(db api.Database) error {
	l.handle, l.reads = cgo.NewHandle(l), map[string][]storage.Range{}
	handle := new(l.handle)
	l.pinner.Pin(handle)
	sink := api.CreateLogStorage()
	defer api.DestroyLogStorage(&sink)
	api.LogStorageSetName(sink, "inlay")
	api.LogStorageSetWriteLogEntry(sink, C.inlayLogEntry)
	api.LogStorageSetExtraData(sink, unsafe.Pointer(handle), nil)
	if api.RegisterLogStorage(db, sink) == api.StateError {
		return errors.New("it takes no log")
	}
	return nil
}

func (l *readLog) release() {
	if l.handle != 0 {
		l.handle.Delete()
		l.pinner.Unpin()
	}
}

//export inlayLogEntry
func inlayLogEntry(log, time unsafe.Pointer, level, kind, message *C.char) {
	path, read, ok := parseRead(C.GoString(message))
	if !ok {
		return
	}
	l := (*cgo.Handle)(log).Value().(*readLog)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reads[path] = append(l.reads[path], read)
}

// parseRead takes a message that looks like JSON, but whose path is not escaped.
func parseRead(message string) (path string, read storage.Range, ok bool) {
	const operation = `","op":"READ",`
	_, rest, _ := strings.Cut(message, `"path":"`)
	end := strings.LastIndex(rest, operation)
	if end < 0 {
		return "", read, false
	}
	_, err := fmt.Sscanf(rest[end+len(operation):], `"bytes":"%d","pos":"%d"}`, &read.Length, &read.Offset)
	return rest[:end], read, err == nil
}

// check returns once all that has been read so far is audited. A failure is final.
func (l *readLog) check() error {
	l.auditing.Lock()
	defer l.auditing.Unlock()
	l.mu.Lock()
	reads := l.reads
	l.reads = map[string][]storage.Range{}
	l.mu.Unlock()
	if l.err == nil && len(reads) > 0 {
		l.err = l.audit(reads)
	}
	return l.err
}
