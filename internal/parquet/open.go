package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

// MaxFooterBytes is the longest footer that is read.
const MaxFooterBytes = 1 << 30

const (
	tailSize       = 64 << 10 // the first read, which holds most footers
	encryptedMagic = "PARE"
	repairAdvice   = "; `inlay repair` recovers what it can into a new file"
)

// The reasons why a file does not open, for errors.Is.
var (
	ErrEmpty      = errors.New("the file is empty")
	ErrNotParquet = errors.New("not a Parquet file: it neither starts nor ends with PAR1")
	ErrTruncated  = errors.New("the file does not end with a Parquet footer, so it is truncated or still being written" + repairAdvice)
	ErrFooter     = errors.New("the footer is damaged")
	ErrJoined     = errors.New("the file is several files joined end to end, as `cat` joins them" + repairAdvice)
	ErrEncrypted  = errs.Unsupportedf("the file is encrypted, and encrypted Parquet is not supported")
)

// Open reads the footer of a file. An append in place may move the end of the file meanwhile,
// so a failure is final only when it repeats at the same size.
func Open(source storage.File) (*File, error) {
	const attempts = 20
	size := source.Info().Size
	f, err := open(source, size)
	for attempt := 0; err != nil && attempt < attempts && !storage.IsURL(source.Info().Path); attempt++ {
		previous := size
		if size = currentSize(source, size); size < 0 || size == previous && attempt > 0 {
			break
		}
		if size == previous && isReadError(err) {
			break
		}
		f, err = open(source, size)
	}
	if err != nil {
		return nil, inFile(source.Info().Path, err)
	}
	return f, nil
}

func open(source storage.File, size int64) (*File, error) {
	f, err := parse(source, size)
	if err == nil {
		err = f.checkNotJoined()
	}
	return f, err
}

// currentSize finds the end of a file by reading single bytes. It returns -1 if reading fails.
func currentSize(source storage.File, guess int64) int64 {
	failed := false
	past := func(offset int64) bool {
		n, err := source.ReadAt(make([]byte, 1), offset)
		failed = failed || n == 0 && err != io.EOF
		return n == 0
	}
	end := guess
	for !past(end) {
		end = 2*end + 1
	}
	if end != guess || guess > 0 && past(guess-1) {
		end = int64(sort.Search(int(end), func(offset int) bool { return past(int64(offset)) }))
	}
	if failed {
		return -1
	}
	return end
}

// OpenAt reads the footer whose trailer ends at size. It neither retries nor looks for joined files.
func OpenAt(source storage.File, size int64) (*File, error) {
	f, err := parse(source, size)
	if err != nil {
		return nil, inFile(source.Info().Path, err)
	}
	return f, nil
}

func parse(source storage.File, size int64) (*File, error) {
	if size == 0 {
		return nil, ErrEmpty
	}
	f := &File{Name: source.Info().Path, Source: source, Size: size}
	tail := getBuffer(int(min(size, tailSize)))
	defer putBuffer(tail)
	if err := f.readAt(tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	if size < int64(len(Magic))+TrailerSize || !bytes.HasSuffix(tail, []byte(Magic)) {
		return nil, f.diagnose(tail)
	}
	declared := int64(binary.LittleEndian.Uint32(tail[len(tail)-TrailerSize:]))
	if f.FooterOffset = size - TrailerSize - declared; f.FooterOffset < int64(len(Magic)) {
		return nil, fmt.Errorf("%w: it claims %d bytes in a file of %d%s", ErrFooter, declared, size, repairAdvice)
	}
	meta, err := f.readFooter(declared, tail[:len(tail)-TrailerSize])
	if err != nil {
		return nil, err
	}
	return f, f.adopt(meta)
}

// diagnose says why a file does not end as Parquet does.
func (f *File) diagnose(tail []byte) error {
	head := make([]byte, min(f.Size, int64(len(Magic))))
	switch err := f.readAt(head, 0); {
	case err != nil:
		return err
	case string(head) == encryptedMagic && bytes.HasSuffix(tail, head):
		return ErrEncrypted
	case string(head) == Magic:
		return ErrTruncated
	}
	return ErrNotParquet
}

// readFooter reads a long footer in growing steps, since most of it may be padding or a false claim.
// tail is the end of what is declared, or more.
func (f *File) readFooter(declared int64, tail []byte) (*format.FileMetaData, error) {
	const firstStep = 16 << 20
	meta := new(format.FileMetaData)
	f.memory = footerMemories.Get().(*footerMemory)
	for step := int64(firstStep); ; step *= 8 {
		f.memory.bytes = slices.Grow(f.memory.bytes[:0], int(min(step, declared)))
		data := f.memory.bytes[:min(step, declared)]
		unread := min(max(declared-int64(len(tail)), 0), int64(len(data)))
		if unread < int64(len(data)) {
			copy(data[unread:], tail[int64(len(tail))-(declared-unread):])
		}
		if err := f.readAt(data[:unread], f.FooterOffset); err != nil {
			return nil, err
		}
		n, err := meta.DecodeIn(&f.memory.Arena, data)
		switch {
		case err == nil:
			f.FooterLength, f.Padding = int64(n), declared-int64(n)
			return meta, nil
		case !errors.Is(err, format.ErrShort) || step >= declared:
			return nil, fmt.Errorf("%w: %w%s", ErrFooter, err, repairAdvice)
		case step >= MaxFooterBytes:
			return nil, errs.Unsupportedf("its footer of %d bytes passes the limit of 1 GiB", declared)
		}
	}
}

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
	defer putBuffer(window)
	if err := f.readAt(window, from); err != nil {
		return err
	}
	if bytes.HasSuffix(window, []byte(Magic)) && f.startsWithPage(gap+int64(len(Magic))) {
		return ErrJoined
	}
	if seam := bytes.LastIndex(window, []byte(Magic+Magic)); seam >= 0 {
		if _, err := parse(f.Source, from+int64(seam+len(Magic))); err == nil {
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
	var lastBloom Chunk
	for group := range f.Meta.RowGroups {
		for leaf := range f.Schema.Leaves {
			c := f.Chunk(group, leaf)
			m := &c.Meta.MetaData
			reach(c.start(), m.TotalCompressedSize)
			reach(c.Meta.ColumnIndexOffset.Value, int64(c.Meta.ColumnIndexLength.Value))
			reach(c.Meta.OffsetIndexOffset.Value, int64(c.Meta.OffsetIndexLength.Value))
			if m.BloomFilterOffset.Value >= end {
				reach(m.BloomFilterOffset.Value, int64(m.BloomFilterLength.Value))
				lastBloom = c
			}
		}
	}
	if lastBloom.File != nil {
		if r, err := lastBloom.BloomExtent(); err == nil {
			reach(r.Offset, r.Length)
		}
	}
	return end
}
