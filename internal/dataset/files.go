package dataset

import (
	"fmt"
	"path"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
)

// makeRoom gives a partition a writer that can take so many bytes within the target size.
func (w *writing) makeRoom(p *partition, size int64) error {
	if p.writer != nil && p.writer.Size()+size > w.TargetSize {
		if err := w.endFile(p); err != nil {
			return err
		}
	}
	return w.startFile(p)
}

// startFile gives a partition a writer, unless it has one.
func (w *writing) startFile(p *partition) (err error) {
	if p.writer != nil {
		return nil
	}
	name := path.Join(p.dir, fmt.Sprintf("%s-%05d%s", w.stem, len(p.files), extension))
	if p.out, err = w.stage.Create(name, w.Stem != ""); err != nil {
		return err
	}
	p.files = append(p.files, name)
	options := w.parquet
	options.Metadata = func(rows int64) (metadata []format.KeyValue, err error) {
		if w.parquet.Metadata != nil {
			metadata, err = w.parquet.Metadata(rows)
		}
		if len(w.Keys) > 0 {
			metadata = append(slices.Clip(metadata), format.KeyValue{Key: keysRecord, Value: format.Some(encodeKeys(w.Keys))})
		}
		if w.replaces(p) {
			metadata = append(slices.Clip(metadata), format.KeyValue{Key: replacesRecord, Value: format.Some(encodeReplaced(p.existing[0].files()))})
		}
		return metadata, err
	}
	p.writer, err = write.New(w.ctx, p.out, w.schema, options)
	return err
}

// write takes over a batch, and starts another file whenever one reaches the target size.
func (w *writing) write(p *partition, b *column.Batch) error {
	defer b.Release()
	// A slice is at most an eighth of the target before it is compressed.
	step := int(max(min(int64(b.Rows), int64(b.Rows)*(w.TargetSize/8)/max(plainSize(b), 1)), 1))
	for from := 0; from < b.Rows; from += step {
		if err := w.startFile(p); err != nil {
			return err
		}
		var rows *column.Batch
		if step < b.Rows {
			rows = b.Slice(from, min(from+step, b.Rows))
		} else {
			rows = b.View(b.Schema, b.Rows, b.Columns)
		}
		err := p.writer.Write(rows)
		// The size is a guess until the open row group is encoded.
		if err == nil && p.writer.Size() >= w.TargetSize {
			if err = p.writer.FlushRowGroup(); err == nil && p.writer.Size() >= w.TargetSize*3/4 {
				err = w.endFile(p)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// plainSize is the size of a batch without dictionaries. Files are cut by it, and must
// not depend on how the threads of a reader happened to code the values.
func plainSize(b *column.Batch) (size int64) {
	for i := range b.Columns {
		size += int64(b.Columns[i].Len + b.Columns[i].PlainSize())
	}
	return size
}

func (w *writing) endFile(p *partition) error {
	if p.writer == nil {
		return nil
	}
	if err := p.writer.Finish(); err != nil {
		return err
	}
	out := p.out
	p.rows, p.writer, p.out = p.rows+p.writer.Rows(), nil, nil
	return out.Commit()
}
