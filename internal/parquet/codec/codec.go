// Package codec compresses and decompresses Parquet pages.
package codec

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/inlay/inlay/internal/errs"
)

// Codec is a compression format. The numbers are those of Parquet's CompressionCodec enum.
type Codec uint8

// The codecs.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	LZO
	Brotli
	LZ4 // deprecated; Hadoop frames its blocks, and other writers did not
	Zstd
	LZ4Raw
)

var names = [...]string{"none", "snappy", "gzip", "lzo", "brotli", "lz4-hadoop", "zstd", "lz4"}

func (c Codec) String() string {
	if int(c) < len(names) {
		return names[c]
	}
	return fmt.Sprintf("codec %d", uint8(c))
}

// Writable is the codec for new pages beside pages of c.
func (c Codec) Writable() Codec {
	switch {
	case c == LZ4:
		return LZ4Raw
	case c == LZO || c > LZ4Raw:
		return Zstd
	}
	return c
}

// Hint says what a page holds, which lets a compressor look in the right places.
type Hint struct {
	// Width is the size of PLAIN values of a fixed width, else 0.
	Width int
}

// Parse reads NAME or NAME:LEVEL. Level 0 is the codec's default.
func Parse(text string) (c Codec, level int, err error) {
	name, levelText, hasLevel := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	maxLevel := 0
	switch name {
	case "none", "uncompressed":
		c = Uncompressed
	case "snappy":
		c = Snappy
	case "gzip":
		c, maxLevel = Gzip, 9
	case "brotli":
		c, maxLevel = Brotli, 11
	case "zstd":
		c, maxLevel = Zstd, 22
	case "lz4", "lz4_raw":
		c, maxLevel = LZ4Raw, 9
	default:
		return 0, 0, errs.Usagef("unknown compression %q; use none, snappy, gzip, brotli, zstd or lz4", text)
	}
	if !hasLevel {
		return c, 0, nil
	}
	if maxLevel == 0 {
		return 0, 0, errs.Usagef("compression %s has no levels", name)
	}
	if level, err = strconv.Atoi(levelText); err != nil || level < 1 || level > maxLevel {
		return 0, 0, errs.Usagef("the level of %s is a number from 1 to %d, not %q", name, maxLevel, levelText)
	}
	return c, level, nil
}
