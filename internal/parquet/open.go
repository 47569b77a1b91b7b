package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"weak"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/pool"
	"github.com/inlay/inlay/internal/storage"
)

// MaxFooterBytes is the longest footer that is read.
const MaxFooterBytes = 1 << 30

const (
	tailSize       = 64 << 10 // the first read, which holds most footers
	localTailSize  = 8 << 10  // for a disk, where a second read costs less than copying bytes in vain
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
func Open(source storage.File) (*File, error) { return openRetrying(source, false) }

// OpenLean is Open for a caller that gets chunks only from Columns and Chunk.
// If the footer is long, the row groups in Meta have no Columns, which keeps memory small.
func OpenLean(source storage.File) (*File, error) { return openRetrying(source, true) }

func openRetrying(source storage.File, lean bool) (*File, error) {
	const attempts = 20
	size := source.Info().Size
	f, err := open(source, size, lean)
	for attempt := 0; err != nil && attempt < attempts && !storage.IsURL(source.Info().Path); attempt++ {
		previous := size
		if size = currentSize(source, size); size < 0 || size == previous && attempt > 0 {
			break
		}
		if size == previous && isReadError(err) {
			break
		}
		f, err = open(source, size, lean)
	}
	if err != nil {
		return nil, inFile(source.Info().Path, err)
	}
	return f, nil
}

func open(source storage.File, size int64, lean bool) (*File, error) {
	f, err := parse(source, size, lean)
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
	f, err := parse(source, size, false)
	if err != nil {
		return nil, inFile(source.Info().Path, err)
	}
	return f, nil
}

func parse(source storage.File, size int64, lean bool) (*File, error) {
	if size == 0 {
		return nil, ErrEmpty
	}
	f := &File{Name: source.Info().Path, Source: source, Size: size}
	first := int64(localTailSize)
	if storage.IsURL(f.Name) {
		first = tailSize
	}
	tail := getBuffer(int(min(size, first)))
	defer pool.Put(tail)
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
	meta, err := f.readFooter(declared, tail[:len(tail)-TrailerSize], lean && declared >= leanFooterBytes)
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
func (f *File) readFooter(declared int64, tail []byte, lean bool) (*format.FileMetaData, error) {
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
		n, err := f.decodeFooter(meta, data, lean)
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

func (f *File) decodeFooter(meta *format.FileMetaData, data []byte, lean bool) (int, error) {
	if !lean {
		return meta.DecodeIn(&f.memory.Arena, data)
	}
	n, groups, err := meta.DecodeLean(data)
	f.encoded = &encodedGroups{stored: groups, decoded: make([]weak.Pointer[format.ColumnChunk], len(groups))}
	return n, err
}
