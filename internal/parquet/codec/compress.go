package codec

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	brrr "github.com/molecule-man/go-brrr"
	"github.com/pierrec/lz4/v4"

	"github.com/inlay/inlay/internal/parquet/codec/pagezstd"
)

// Compress appends the compressed form of src to dst. It is safe for concurrent use.
func Compress(c Codec, level int, dst, src []byte, hint Hint) ([]byte, error) {
	switch c {
	case Uncompressed:
		return append(dst, src...), nil
	case Snappy:
		return compressSnappy(dst, src, hint), nil
	case Zstd:
		return compressZstd(dst, src, level, hint)
	case Gzip:
		level = cmp.Or(level, 5)
		return compressStream(&gzipWriters[level], dst, src, func() (streamWriter, error) {
			return gzip.NewWriterLevel(nil, level)
		})
	case Brotli:
		level = cmp.Or(level, 4)
		return compressStream(&brotliWriters[level], dst, src, func() (streamWriter, error) {
			return brrr.NewWriter(io.Discard, level)
		})
	case LZ4Raw:
		return compressLZ4(dst, src, level)
	}
	return nil, fmt.Errorf("cannot write %s", c)
}

var (
	gzipWriters   [10]sync.Pool
	brotliWriters [12]sync.Pool
	zstdWriters   [zstd.SpeedBestCompression + 1]sync.Pool
)

type streamWriter interface {
	io.WriteCloser
	Reset(io.Writer)
}

func compressStream(pool *sync.Pool, dst, src []byte, create func() (streamWriter, error)) (_ []byte, err error) {
	w, ok := pool.Get().(streamWriter)
	if !ok {
		if w, err = create(); err != nil {
			return nil, err
		}
	}
	defer pool.Put(w)
	out := bytes.NewBuffer(dst)
	w.Reset(out)
	if _, err = w.Write(src); err == nil {
		err = w.Close()
	}
	return out.Bytes(), err
}

func compressZstd(dst, src []byte, level int, hint Hint) (_ []byte, err error) {
	if level == 0 && len(src) <= pagezstd.MaxSize {
		return pagezstd.Append(dst, src, hint.Width), nil
	}
	speed := zstd.EncoderLevelFromZstd(level)
	encoder, ok := zstdWriters[speed].Get().(*zstd.Encoder)
	if !ok {
		encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(speed), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true),
			zstd.WithAllLitEntropyCompression(true))
		if err != nil {
			return nil, err
		}
	}
	defer zstdWriters[speed].Put(encoder)
	return encoder.EncodeAll(src, dst), nil
}

func compressLZ4(dst, src []byte, level int) (_ []byte, err error) {
	dst = slices.Grow(dst, lz4.CompressBlockBound(len(src)))
	var n int
	if room := dst[len(dst):cap(dst)]; level <= 1 {
		n, err = lz4.CompressBlock(src, room, nil)
	} else {
		n, err = lz4.CompressBlockHC(src, room, lz4.Level1<<(level-1), nil, nil)
	}
	return dst[:len(dst)+n], err
}
