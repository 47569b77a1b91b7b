package sorter

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

const (
	digitBits    = 11
	radixRows    = 512     // fewer are sorted by comparison
	parallelRows = 1 << 15 // the least that is worth a goroutine
)

// ranker finds the order of a batch's rows. It sorts by one word of one key, with the row's
// number in the word's low bits, and then sorts each run of ties by what comes next.
type ranker struct {
	keys          []keyColumn
	rows          []int32
	packed, spare []uint64
	rowBits       int
}

// group is rows[from:end]: tied so far, ascending, and next told apart by a key from a byte offset.
type group struct{ from, end, key, offset int }

// rank returns the numbers of the rows in stable order, valid until the next call.
func (r *ranker) rank(ctx context.Context, b *column.Batch, keys []Key) ([]int32, error) {
	r.keys, _ = column.Extend(r.keys[:0], len(keys))
	r.rows, _ = column.Extend(r.rows[:0], b.Rows)
	r.packed, _ = column.Extend(r.packed[:0], b.Rows)
	r.spare, _ = column.Extend(r.spare[:0], b.Rows)
	r.rowBits = bits.Len(uint(b.Rows))
	for i := range r.rows {
		r.rows[i] = int32(i)
	}
	err := work.Each(ctx, len(keys), func(_, i int) error {
		r.keys[i].load(keys[i], b)
		return nil
	})
	if err == nil {
		err = r.sort(ctx, group{end: b.Rows})
	}
	return r.rows, err
}

func (r *ranker) sort(ctx context.Context, g group) error {
	if g.end-g.from < 2 || g.key == len(r.keys) {
		return nil
	}
	k := &r.keys[g.key]
	if len(k.valueAt) > 0 && g.offset == 0 {
		nulls := group{from: r.moveNullsLast(g), end: g.end, key: g.key + 1}
		if err := r.sort(ctx, nulls); err != nil || nulls.from-g.from < 2 {
			return err
		}
		g.end = nulls.from
	}
	rows, packed := r.rows[g.from:g.end], r.packed[g.from:g.end]
	if k.strings != nil {
		g.offset += k.sharedLength(rows, g.offset)
	}
	keyBits, whole := r.pack(k, rows, g.offset, packed)
	if keyBits == 0 {
		return r.sort(ctx, r.after(g, true))
	}
	if len(rows) < radixRows {
		slices.Sort(packed)
	} else if err := radixSort(ctx, packed, r.spare[g.from:g.end], r.rowBits, keyBits); err != nil {
		return err
	}
	for i, word := range packed {
		rows[i] = int32(word & (1<<r.rowBits - 1))
	}
	if whole && k.strings == nil && g.key == len(r.keys)-1 {
		return nil
	}
	return r.sortTies(ctx, g, whole)
}

// moveNullsLast returns where the NULLs then start.
func (r *ranker) moveNullsLast(g group) int {
	k, values, nulls := &r.keys[g.key], r.rows[g.from:g.from], r.spare[g.from:g.from]
	for _, row := range r.rows[g.from:g.end] {
		if k.null(row) {
			nulls = append(nulls, uint64(row))
		} else {
			values = append(values, row)
		}
	}
	for i, row := range nulls {
		r.rows[g.from+len(values)+i] = int32(row)
	}
	return g.from + len(values)
}

// pack joins each row's number with the bits of its word that vary, or the highest
// of them if not the whole fit.
func (r *ranker) pack(k *keyColumn, rows []int32, offset int, packed []uint64) (keyBits int, whole bool) {
	first := k.word(rows[0], offset)
	least, most, varying := uint64(math.MaxUint64), uint64(0), uint64(0)
	for i, row := range rows {
		word := k.word(row, offset)
		packed[i], least, most, varying = word, min(least, word), max(most, word), varying|(word^first)
	}
	if varying == 0 {
		return 0, true
	}
	top, bottom := bits.Len64(most-least), bits.TrailingZeros64(varying)
	keyBits = min(top-bottom, 64-r.rowBits)
	shift, rowBits := (top-keyBits)&63, r.rowBits&63
	for i, row := range rows {
		packed[i] = (packed[i]-least)>>shift<<rowBits | uint64(row)
	}
	return keyBits, shift == bottom
}

// after says what tells apart a run of rows that tied on the whole of their word, or on part of it.
func (r *ranker) after(g group, whole bool) group {
	switch k := &r.keys[g.key]; {
	case !whole:
	case k.continues(k.word(r.rows[g.from], g.offset)):
		g.offset += wordBytes
	default:
		g.key, g.offset = g.key+1, 0
	}
	return g
}

// sortTies shares the runs of ties among the cores, in spans that end where a run does.
func (r *ranker) sortTies(ctx context.Context, g group, whole bool) error {
	runEnd := func(i, end int) int {
		word := r.packed[i] >> r.rowBits
		for i++; i < end && r.packed[i]>>r.rowBits == word; i++ {
		}
		return i
	}
	sortSpan := func(ctx context.Context, from, end int) error {
		for tie := g; from < end; from = tie.end {
			if tie.from, tie.end = from, runEnd(from, end); tie.end-from > 1 {
				if err := r.sort(ctx, r.after(tie, whole)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if g.end-g.from < 2*parallelRows {
		return sortSpan(ctx, g.from, g.end)
	}
	cuts := []int{g.from}
	for at := g.from; at < g.end; cuts = append(cuts, at) {
		at = runEnd(min(at+parallelRows, g.end)-1, g.end)
	}
	inner := ctx
	if len(cuts) > work.Threads(ctx) {
		inner = work.Serial(ctx)
	}
	return work.Each(ctx, len(cuts)-1, func(_, i int) error { return sortSpan(inner, cuts[i], cuts[i+1]) })
}

// radixSort sorts words stably by the keyBits bits above their lowest skip.
func radixSort(ctx context.Context, words, spare []uint64, skip, keyBits int) error {
	if slices.IsSorted(words) {
		return nil
	}
	widest := min(digitBits, bits.Len(uint(len(words)))-2)
	passes := (keyBits + widest - 1) / widest
	width := (keyBits + passes - 1) / passes
	parts := max(1, min(work.Threads(ctx), len(words)/parallelRows))
	counts := make([]uint32, parts<<width)
	src, dst := words, spare
	for pass := range passes {
		shift, mask := (skip+pass*width)&63, uint64(1)<<width-1
		onParts := func(do func(part []uint64, counts []uint32)) error {
			return work.Each(ctx, parts, func(_, i int) error {
				do(src[len(src)*i/parts:len(src)*(i+1)/parts], counts[i<<width:(i+1)<<width])
				return nil
			})
		}
		if err := onParts(func(part []uint64, counts []uint32) { countDigits(part, counts, shift, mask) }); err != nil {
			return err
		}
		total := uint32(0)
		for digit := range 1 << width {
			for i := digit; i < len(counts); i += 1 << width {
				counts[i], total = total, total+counts[i]
			}
		}
		if err := onParts(func(part []uint64, starts []uint32) { scatter(dst, part, starts, shift, mask) }); err != nil {
			return err
		}
		src, dst = dst, src
	}
	if passes%2 == 1 {
		copy(words, src)
	}
	return nil
}

func countDigits(words []uint64, counts []uint32, shift int, mask uint64) {
	clear(counts)
	for _, word := range words {
		counts[word>>(shift&63)&mask]++
	}
}

func scatter(dst, words []uint64, starts []uint32, shift int, mask uint64) {
	for _, word := range words {
		at := &starts[word>>(shift&63)&mask]
		dst[*at] = word
		*at++
	}
}
