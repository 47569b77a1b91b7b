package avro

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/storage"
)

// A block is decoded whole if it has up to smallBlockBytes, packed and unpacked. Most have well under a megabyte.
// maxHeldBytes bounds what cannot be streamed: a row, a snappy block, or an entry of the header.
const smallBlockBytes, maxHeldBytes = 8 << 20, 256 << 20

var (
	errLargeBlock = errs.Unsupportedf("it has more than %d MiB, and snappy cannot be read in pieces", maxHeldBytes>>20)
	errLargeRow   = errs.Unsupportedf("a row has more than %d MiB, or the file is damaged", maxHeldBytes>>20)
)

func errUnpack(cause error) error { return fmt.Errorf("cannot unpack a block: %w", cause) }

// unpacker decompresses blocks. It is for one goroutine, and a result is valid until the next call.
type unpacker struct {
	codec string
	open  func(io.Reader) (io.Reader, error) // nil for snappy, which has no stream
	out   bytes.Buffer
}

func newUnpacker(name string) (*unpacker, error) {
	u := &unpacker{codec: cmp.Or(name, "null")}
	switch u.codec {
	case "snappy":
	case "null":
		u.open = func(from io.Reader) (io.Reader, error) { return from, nil }
	case "zstandard":
		r, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxHeldBytes/2))
		u.open = func(from io.Reader) (io.Reader, error) { return r, r.Reset(from) }
		return u, err
	case "deflate":
		r := flate.NewReader(nil)
		u.open = func(from io.Reader) (io.Reader, error) { return r, r.(flate.Resetter).Reset(from, nil) }
	case "bzip2":
		u.open = func(from io.Reader) (io.Reader, error) { return bzip2.NewReader(from), nil }
	case "xz":
		u.open = func(from io.Reader) (io.Reader, error) { return xz.NewReader(from) }
	default:
		return nil, errs.Unsupportedf("the codec %q is not one of Avro's: null, deflate, snappy, zstandard, bzip2, xz", name)
	}
	return u, nil
}

// whole returns errLargeBlock if the content has more than limit bytes.
func (u *unpacker) whole(packed []byte, limit int) ([]byte, error) {
	switch u.out.Reset(); u.codec {
	case "null":
		return packed, nil
	case "snappy":
		return u.snappy(packed, limit)
	}
	r, err := u.open(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	if _, err = u.out.ReadFrom(io.LimitReader(r, int64(limit)+1)); u.out.Len() > limit {
		err = errLargeBlock
	}
	return u.out.Bytes(), err
}

func (u *unpacker) stream(f storage.File, at storage.Range) (io.Reader, error) {
	if u.open != nil {
		return u.open(bufio.NewReaderSize(io.NewSectionReader(f, at.Offset, at.Length), windowBytes))
	}
	if at.Length > maxHeldBytes {
		return nil, errLargeBlock
	}
	packed := make([]byte, at.Length)
	if err := storage.ReadFull(f, packed, at.Offset); err != nil {
		return nil, err
	}
	content, err := u.whole(packed, maxHeldBytes)
	return bytes.NewReader(content), err
}

// A snappy block ends with the CRC of its content.
func (u *unpacker) snappy(packed []byte, limit int) ([]byte, error) {
	body := packed[:max(len(packed)-crc32.Size, 0)]
	size, err := s2.DecodedLen(body)
	if err == nil && size > limit {
		return nil, errLargeBlock
	}
	if err = cmp.Or(err, codec.CheckSize(codec.Snappy, len(body), size)); err != nil {
		return nil, err
	}
	u.out.Grow(size)
	out := u.out.AvailableBuffer()[:size]
	if err = codec.Decompress(codec.Snappy, out, body); err == nil && crc32.ChecksumIEEE(out) != binary.BigEndian.Uint32(packed[len(body):]) {
		err = errors.New("its checksum is wrong")
	}
	return out, err
}

// packer appends a compressed block. It is for one goroutine.
type packer func(dst, block []byte) ([]byte, error)

// packing is a codec for writing.
type packing struct {
	codec codec.Codec
	level int
}

// parsePacking reads NAME[:LEVEL]. The default is deflate, the one codec that every reader must have.
func parsePacking(text string) (p packing, name string, err error) {
	alias := strings.NewReplacer("deflate", "gzip", "zstandard", "zstd", "null", "none")
	p.codec, p.level, err = codec.Parse(alias.Replace(strings.ToLower(cmp.Or(text, "deflate:1"))))
	name = map[codec.Codec]string{codec.Uncompressed: "null", codec.Gzip: "deflate", codec.Snappy: "snappy", codec.Zstd: "zstandard"}[p.codec]
	if err != nil || name == "" {
		err = errs.Usagef("cannot write Avro with --compression %s; use none, deflate[:1-9], snappy or zstd[:LEVEL]", text)
	}
	return p, name, err
}

func (p packing) newPacker() packer {
	var deflate *flate.Writer
	return func(dst, block []byte) (_ []byte, err error) {
		if p.codec != codec.Gzip {
			if dst, err = codec.Compress(p.codec, p.level, dst, block, codec.Hint{}); p.codec == codec.Snappy {
				dst = binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(block))
			}
			return dst, err
		}
		if deflate == nil {
			if deflate, err = flate.NewWriter(nil, cmp.Or(p.level, flate.DefaultCompression)); err != nil {
				return nil, err
			}
		}
		out := bytes.NewBuffer(dst)
		deflate.Reset(out)
		_, err = deflate.Write(block)
		err = cmp.Or(err, deflate.Close())
		return out.Bytes(), err
	}
}
