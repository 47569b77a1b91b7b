package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/cespare/xxhash/v2"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

const bloomBlock = 32

// Bloom is a chunk's split-block bloom filter. It reads one block for each question until it is loaded.
type Bloom struct {
	Extent storage.Range // with its header
	file   *File
	size   int64
	bits   []byte
}

// BloomExtent has length 0 if the chunk has no bloom filter. Old footers lack the length, which costs a read.
func (c Chunk) BloomExtent() (storage.Range, error) {
	if r := indexExtent(c.Meta.MetaData.BloomFilterOffset, c.Meta.MetaData.BloomFilterLength); c.File.inData(r) {
		return r, nil
	}
	b, err := c.Bloom()
	if b == nil {
		return storage.Range{}, err
	}
	return b.Extent, nil
}

// Bloom reads the header of the bloom filter. It returns nil if there is none of a known kind.
func (c Chunk) Bloom() (*Bloom, error) {
	const what, longestHeader = "bloom filter", 64
	offset := c.Meta.MetaData.BloomFilterOffset.Value
	if offset <= 0 || c.Leaf.Type.Physical == column.Boolean {
		return nil, nil
	}
	var (
		header format.BloomFilterHeader
		length int
	)
	r := storage.Range{Offset: offset, Length: min(longestHeader, c.File.FooterOffset-offset)}
	err := c.readIndex(what, r, func(data []byte) (_ int, err error) {
		length, err = header.Decode(data)
		return length, err
	})
	if err != nil || header.Unknown {
		return nil, err
	}
	if header.NumBytes <= 0 || header.NumBytes%bloomBlock != 0 {
		return nil, c.damaged(what, errors.New("it is not a whole number of blocks"))
	}
	if r.Length = int64(length) + int64(header.NumBytes); !c.File.inData(r) {
		return nil, c.damaged(what, errOutside)
	}
	return &Bloom{Extent: r, file: c.File, size: int64(header.NumBytes)}, nil
}

func (b *Bloom) start() int64 { return b.Extent.Offset + b.Extent.Length - b.size }

// Load reads the whole filter, for many questions.
func (b *Bloom) Load() error {
	bits := make([]byte, b.size)
	err := b.file.readAt(bits, b.start())
	if err == nil {
		b.bits = bits
	}
	return err
}

var bloomSalts = [...]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// MayContain reports false only if no value has these very bytes. So ask for both zeros of a float.
func (b *Bloom) MayContain(value []byte) (bool, error) {
	hash := xxhash.Sum64(value)
	offset := int64(hash>>32*uint64(b.size/bloomBlock)>>32) * bloomBlock
	var block []byte
	if b.bits != nil {
		block = b.bits[offset:]
	} else {
		block = make([]byte, bloomBlock)
		if err := b.file.readAt(block, b.start()+offset); err != nil {
			return false, err
		}
	}
	for i, salt := range &bloomSalts {
		if binary.LittleEndian.Uint32(block[4*i:])>>(uint32(hash)*salt>>27)&1 == 0 {
			return false, nil
		}
	}
	return true, nil
}
