//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	api "github.com/duckdb/duckdb-go-bindings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// batchRows ends a batch that holds few bytes, as one without columns does.
const batchRows = 1 << 17

// result is a streamed result as a column.Source, and as its one Reader.
type result struct {
	schema *column.Schema
	nodes  []*node
	audit  func() error // of what the rows fetched so far rest on

	mu     sync.Mutex
	stream *api.Result // nil once it has ended
	pool   *column.Pool
	fields []int
}

func newResult(stream *api.Result, instants []string, audit func() error) (*result, error) {
	r := &result{stream: stream, audit: audit}
	var fields []*column.Field
	for i := range api.ColumnCount(stream) {
		name := api.ColumnName(stream, i)
		n, err := newNode(name, api.ColumnLogicalType(stream, i), 0)
		if err != nil {
			return nil, &errs.Data{Column: name, Err: err}
		}
		if n.field.Type == column.TimestampType(column.Nanos, false) && slices.Contains(instants, name) {
			n.field.Type.UTC = true
		}
		r.nodes, fields = append(r.nodes, n), append(fields, n.field)
	}
	distinguish(fields)
	r.schema = column.NewSchema(fields)
	return r, nil
}

// distinguish renames the later columns of one name, as a join gives them, to id_2 and so on.
func distinguish(fields []*column.Field) {
	taken, kept := map[string]bool{}, map[string]bool{}
	for _, f := range fields {
		taken[strings.ToLower(f.Name)] = true
	}
	for _, f := range fields {
		if kept[f.Name] {
			base := f.Name
			for n := 2; taken[strings.ToLower(f.Name)]; n++ {
				f.Name = fmt.Sprintf("%s_%d", base, n)
			}
			taken[strings.ToLower(f.Name)] = true
		}
		kept[f.Name] = true
	}
}

func (r *result) Schema() *column.Schema       { return r.schema }
func (r *result) Settle(context.Context) error { return nil }
func (r *result) Close()                       {}

func (r *result) Read(_ context.Context, fields []int) (column.Reader, error) {
	if r.pool != nil {
		return nil, errors.New("the result of a query can be read only once")
	}
	r.pool, r.fields = column.NewPool(r.schema.Select(fields)), fields
	if fields == nil {
		for i := range r.nodes {
			r.fields = append(r.fields, i)
		}
	}
	return r, nil
}

// end waits for a fetch in flight and allows no other, so that the stream can be freed.
func (r *result) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stream = nil
}

func (r *result) Next() (*column.Batch, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stream == nil {
		return nil, io.EOF
	}
	b := r.pool.Get()
	var badValue error
	more, err := eachChunk(r.stream, func(chunk api.DataChunk) bool {
		badValue = r.add(b, chunk)
		return badValue == nil && b.Rows < batchRows && b.Size() < column.BatchBytes
	})
	if err = cmp.Or(r.audit(), errors.Join(badValue, err)); err != nil || !more {
		r.stream = nil
	}
	if err == nil && b.Rows == 0 {
		err = io.EOF
	}
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (r *result) add(b *column.Batch, chunk api.DataChunk) error {
	rows := int(api.DataChunkGetSize(chunk))
	for i, f := range b.Schema.Fields {
		vector := api.DataChunkGetVector(chunk, api.IdxT(r.fields[i]))
		if err := r.nodes[r.fields[i]].addRows(b, f, vector, rows); err != nil {
			return &errs.Data{Column: f.Name, Err: err}
		}
	}
	b.Rows += rows
	return nil
}
