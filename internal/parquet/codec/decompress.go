package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	brrr "github.com/molecule-man/go-brrr"
	"github.com/pierrec/lz4/v4"

	"github.com/inlay/inlay/internal/errs"
)

var errSize = errors.New("its size is not the one in its header")

// CheckSize refuses a declared size that no page of this compressed size can have,
// so that a damaged header does not cause a huge allocation.
func CheckSize(c Codec, compressed, uncompressed int) error {
	// The best ratio that each format can express. Brotli's is too high to be of use.
	ratios := [...]int{Uncompressed: 1, Snappy: 32, Gzip: 1040, LZ4: 256, LZ4Raw: 256, Zstd: 1 << 15}
	if uncompressed < 0 || int(c) < len(ratios) && ratios[c] > 0 && uncompressed > compressed*ratios[c] {
		return fmt.Errorf("a %s page of %d bytes cannot hold the %d that its header declares", c, compressed, uncompressed)
	}
	return nil
}

// Decompress fills dst, whose length is the page's declared size. It is safe for concurrent use.
func Decompress(c Codec, dst, src []byte) error {
	// Writers store an empty v2 page as no bytes at all, which is not valid in most formats.
	if len(dst) == 0 && len(src) == 0 {
		return nil
	}
	var err error
	switch c {
	case Uncompressed:
		if copy(dst, src); len(dst) != len(src) {
			err = errSize
		}
	case Snappy:
		err = decompressSnappy(dst, src)
	case Zstd:
		err = decompressZstd(dst, src)
	case Gzip:
		err = decompressGzip(dst, src)
	case Brotli:
		err = decompressBrotli(dst, src)
	case LZ4Raw:
		err = decompressLZ4Block(dst, src)
	case LZ4:
		if !decompressHadoopLZ4(dst, src) {
			err = decompressLZ4Block(dst, src)
		}
	case LZO:
		return errs.Unsupportedf("LZO compression is not supported")
	default:
		return errs.Unsupportedf("compression %s is not supported", c)
	}
	if err != nil {
		return fmt.Errorf("damaged %s page: %w", c, err)
	}
	return nil
}

func decompressSnappy(dst, src []byte) error {
	n, err := s2.DecodedLen(src)
	if err != nil {
		return err
	}
	if n != len(dst) {
		return errSize
	}
	return decodeSnappy(dst, src)
}

var zstdReaders, gzipReaders, brotliReaders sync.Pool

func decompressZstd(dst, src []byte) (err error) {
	decoder, ok := zstdReaders.Get().(*zstd.Decoder)
	if !ok {
		if decoder, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return err
		}
	}
	defer zstdReaders.Put(decoder)
	out, err := decoder.DecodeAll(src, dst[:0:len(dst)])
	if err == nil && len(out) != len(dst) {
		return errSize
	}
	if err == nil && len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return err
}

func decompressGzip(dst, src []byte) error {
	r, ok := gzipReaders.Get().(*gzip.Reader)
	if !ok {
		r = new(gzip.Reader)
	}
	defer gzipReaders.Put(r)
	if err := r.Reset(bytes.NewReader(src)); err != nil {
		return err
	}
	return readExactly(r, dst)
}

func decompressBrotli(dst, src []byte) error {
	r, ok := brotliReaders.Get().(*brrr.Reader)
	if !ok {
		r = brrr.NewReader(nil)
	}
	defer brotliReaders.Put(r)
	r.Reset(bytes.NewReader(src))
	return readExactly(r, dst)
}

func readExactly(r io.Reader, dst []byte) error {
	if _, err := io.ReadFull(r, dst); err != nil {
		return err
	}
	var extra [1]byte
	switch _, err := io.ReadFull(r, extra[:]); err {
	case io.EOF:
		return nil
	case nil:
		return errSize
	default:
		return err
	}
}

func decompressLZ4Block(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	if err == nil && n != len(dst) {
		return errSize
	}
	return err
}

// decompressHadoopLZ4 reads runs of a big-endian plain size and then blocks, each after its
// compressed size. Only failing to do so tells that a page has no framing.
func decompressHadoopLZ4(dst, src []byte) bool {
	for len(src) >= 4 {
		size := int(binary.BigEndian.Uint32(src))
		if src = src[4:]; size > len(dst) {
			return false
		}
		run := dst[:size]
		for dst = dst[size:]; len(run) > 0; {
			if len(src) < 4 || int(binary.BigEndian.Uint32(src)) > len(src)-4 {
				return false
			}
			end := 4 + int(binary.BigEndian.Uint32(src))
			n, err := lz4.UncompressBlock(src[4:end], run)
			if err != nil {
				return false
			}
			run, src = run[n:], src[end:]
		}
	}
	return len(src) == 0 && len(dst) == 0
}
