package avro

import (
	"bytes"
	"cmp"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/codec"
)

// maxBlockBytes bounds a block, compressed or not. Writers aim for well under a megabyte.
const maxBlockBytes = 256 << 20

var errLargeBlock = errs.Unsupportedf("a block has more than %d MiB", maxBlockBytes>>20)

// unpacker decompresses blocks. It is for one goroutine, and its result is valid until the next call.
type unpacker func(packed []byte) ([]byte, error)

func newUnpacker(name string) (unpacker, error) {
	switch name {
	case "", "null":
		return func(packed []byte) ([]byte, error) { return packed, nil }, nil
	case "snappy":
		return snappyUnpacker(), nil
	case "zstandard":
		return zstdUnpacker()
	case "deflate":
		r := flate.NewReader(nil)
		return streamUnpacker(func(from io.Reader) (io.Reader, error) { return r, r.(flate.Resetter).Reset(from, nil) }), nil
	case "bzip2":
		return streamUnpacker(func(from io.Reader) (io.Reader, error) { return bzip2.NewReader(from), nil }), nil
	case "xz":
		return streamUnpacker(func(from io.Reader) (io.Reader, error) { return xz.NewReader(from) }), nil
	}
	return nil, errs.Unsupportedf("the codec %q is not one of Avro's: null, deflate, snappy, zstandard, bzip2, xz", name)
}

func streamUnpacker(open func(io.Reader) (io.Reader, error)) unpacker {
	var out bytes.Buffer
	return func(packed []byte) ([]byte, error) {
		r, err := open(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		out.Reset()
		if _, err = out.ReadFrom(io.LimitReader(r, maxBlockBytes+1)); out.Len() > maxBlockBytes {
			err = errLargeBlock
		}
		return out.Bytes(), err
	}
}

func zstdUnpacker() (unpacker, error) {
	var out []byte
	r, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlockBytes))
	return func(packed []byte) (_ []byte, err error) {
		out, err = r.DecodeAll(packed, out[:0])
		return out, err
	}, err
}

// A snappy block ends with the CRC of its content.
func snappyUnpacker() unpacker {
	var out []byte
	return func(packed []byte) ([]byte, error) {
		body := packed[:max(len(packed)-crc32.Size, 0)]
		size, err := s2.DecodedLen(body)
		if err == nil && size > maxBlockBytes {
			return nil, errLargeBlock
		}
		if err = cmp.Or(err, codec.CheckSize(codec.Snappy, len(body), size)); err != nil {
			return nil, err
		}
		out = slices.Grow(out[:0], size)[:size]
		if err = codec.Decompress(codec.Snappy, out, body); err == nil && crc32.ChecksumIEEE(out) != binary.BigEndian.Uint32(packed[len(body):]) {
			err = errors.New("its checksum is wrong")
		}
		return out, err
	}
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
