package parquet

import (
	"bytes"

	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/pool"
	"github.com/inlay/inlay/internal/storage"
)

// checkNotJoined looks for another file in front of the one that the footer describes. That shows
// as a gap between the last byte accounted for and the footer, about as long as what is in front.
// Files without a gap, which are nearly all, cost no read.
func (f *File) checkNotJoined() error {
	const smallestFile = 20
	gap := f.FooterOffset - f.accountedEnd()
	if gap < smallestFile {
		return nil
	}
	// Writers leave some bytes unaccounted for, so the seam may lie a little before the gap's length.
	from := max(gap-tailSize, 0)
	window := getBuffer(int(gap-from) + len(Magic))
	defer pool.Put(window)
	if err := f.readAt(window, from); err != nil {
		return err
	}
	if bytes.HasSuffix(window, []byte(Magic)) && f.startsWithPage(gap+int64(len(Magic))) {
		return ErrJoined
	}
	if seam := bytes.LastIndex(window, []byte(Magic+Magic)); seam >= 0 {
		if _, err := parse(f.Source, from+int64(seam+len(Magic)), true); err == nil {
			return ErrJoined
		}
	}
	return nil
}

// startsWithPage tells the magic that starts a file from one that ends a footer left behind by an append.
func (f *File) startsWithPage(offset int64) bool {
	data := make([]byte, min(headerGuess, f.FooterOffset-offset))
	if len(data) == 0 || f.readAt(data, offset) != nil {
		return false
	}
	_, err := new(format.PageHeader).Decode(data)
	return err == nil
}

// accountedEnd is the end of the last thing that the footer points to.
func (f *File) accountedEnd() int64 {
	end := int64(len(Magic))
	reach := func(offset, length int64) {
		if f.inData(storage.Range{Offset: offset, Length: length}) {
			end = max(end, offset+length)
		}
	}
	bloomGroup, bloomLeaf := -1, -1
	_ = f.eachGroup(func(group int, columns []format.ColumnChunk) error {
		for leaf := range columns {
			c := Chunk{Meta: &columns[leaf]}
			m := &c.Meta.MetaData
			reach(c.start(), m.TotalCompressedSize)
			reach(c.Meta.ColumnIndexOffset.Value, int64(c.Meta.ColumnIndexLength.Value))
			reach(c.Meta.OffsetIndexOffset.Value, int64(c.Meta.OffsetIndexLength.Value))
			if m.BloomFilterOffset.Value >= end {
				reach(m.BloomFilterOffset.Value, int64(m.BloomFilterLength.Value))
				bloomGroup, bloomLeaf = group, leaf
			}
		}
		return nil
	})
	if bloomGroup >= 0 {
		if r, err := f.Chunk(bloomGroup, bloomLeaf).BloomExtent(); err == nil {
			reach(r.Offset, r.Length)
		}
	}
	return end
}
