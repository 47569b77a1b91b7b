package write

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"
	"github.com/parquet-go/parquet-go/bloom"

	"github.com/inlay/inlay/internal/column"
)

const (
	// bloomBits for each distinct value keep false positives under 1%.
	bloomBits = 11
	// mostHashes is how many hashes wait for the filter's size to be known.
	// Past it, the filter takes largestBloom and shrinks at the end.
	mostHashes   = 2 << 20
	largestBloom = 32 << 20
)

// bloomBuilder makes the split-block bloom filter of one chunk.
type bloomBuilder struct {
	hashes []uint64
	filter bloom.SplitBlockFilter
}

func (b *bloomBuilder) memory() int { return 8*len(b.hashes) + len(b.filter)*bloom.BlockSize }

func (b *bloomBuilder) add(values *column.Values) {
	var added []uint64
	b.hashes, added = extend(b.hashes, values.Len())
	for i := range added {
		added[i] = xxhash.Sum64(values.At(i))
	}
	if len(b.hashes) > mostHashes {
		b.insert(largestBloom)
	}
}

func (b *bloomBuilder) insert(size int) {
	if b.filter == nil {
		b.filter = make(bloom.SplitBlockFilter, max(1<<bits.Len(uint(size))/2, bloom.BlockSize)/bloom.BlockSize)
	}
	b.filter.InsertBulk(b.hashes)
	recycle(b.hashes)
	b.hashes = nil
}

// finish returns the filter's bits and empties the builder.
func (b *bloomBuilder) finish() []byte {
	b.insert(2 * len(b.hashes) * bloomBits / 8)
	filter := b.filter
	b.filter = nil
	// Repeated values leave a filter sparse. Blocks are chosen by a hash's top bits, so
	// joining neighbours gives the filter of half the size.
	for len(filter) > 1 && fill(filter) < 0.28 {
		for i := range len(filter) / 2 {
			for word := range filter[i] {
				filter[i][word] = filter[2*i][word] | filter[2*i+1][word]
			}
		}
		filter = filter[:len(filter)/2]
	}
	return filter.Bytes()
}

// fill is the share of bits that are set. At a half, about 1% of absent values pass.
func fill(filter bloom.SplitBlockFilter) float64 {
	set := 0
	for _, word := range column.As[uint64](filter.Bytes()) {
		set += bits.OnesCount64(word)
	}
	return float64(set) / float64(8*bloom.BlockSize*len(filter))
}
