package pagezstd

import (
	"math/bits"
	"slices"
)

const maxCodeBits = 11

// huffman is the code of a block's literals.
type huffman struct {
	// codes has each symbol's code in its top bits and the code's length in its lowest byte.
	codes   [256]uint64
	lengths [256]uint8
	longest uint8
	last    int // the highest symbol that has a code
	weights fse
}

// build makes the code for counts of at least two symbols, and returns the bits that they take.
func (h *huffman) build(counts *[256]uint32) (size int) {
	var keys [256]uint32
	order := keys[:0] // count and symbol, rarest first
	for symbol, count := range counts {
		if count > 0 {
			order, h.last = append(order, count<<8|uint32(symbol)), symbol
		}
	}
	sortByCount(order)
	perLength := lengthCounts(order)
	h.lengths, h.longest = [256]uint8{}, 0
	var nextCode [maxCodeBits + 1]uint64
	code := uint64(0)
	for length := uint8(maxCodeBits); length > 0; length-- {
		n := perLength[length]
		for _, key := range order[:n] {
			h.lengths[uint8(key)], h.longest = length, max(h.longest, length)
			size += int(key>>8) * int(length)
		}
		order, nextCode[length], code = order[n:], code, (code+uint64(n))/2
	}
	for symbol, length := range h.lengths[:h.last+1] {
		h.codes[symbol] = nextCode[length]<<(64-length) | uint64(length)
		nextCode[length]++
	}
	return size
}

// sortByCount is a stable radix sort of keys by all but their lowest byte.
// Comparing them would take a fifth of the time of a small page.
func sortByCount(keys []uint32) {
	if len(keys) < 32 {
		slices.Sort(keys)
		return
	}
	var spare [256]uint32
	most := slices.Max(keys)
	for shift := 8; most>>shift != 0; shift += 8 {
		var starts [256]uint16
		for _, key := range keys {
			starts[uint8(key>>shift)]++
		}
		before := uint16(0)
		for digit, n := range starts {
			starts[digit], before = before, before+n
		}
		for _, key := range keys {
			spare[uint8(starts[uint8(key>>shift)])] = key
			starts[uint8(key>>shift)]++
		}
		copy(keys, spare[:])
	}
}

// lengthCounts returns how many codes there are of each length, for ascending counts.
func lengthCounts(order []uint32) (perLength [maxCodeBits + 1]int) {
	// Joined nodes come into being in ascending order too, so two queues replace a heap.
	var (
		weight [512]uint32
		parent [512]uint16
		depth  [512]uint8
	)
	n := len(order)
	for i, key := range order {
		weight[i] = key >> 8
	}
	leaf, joined := 0, n
	for node := n; node < 2*n-1; node++ {
		for range 2 {
			child := joined
			if leaf < n && (joined == node || weight[leaf] <= weight[joined]) {
				child, leaf = leaf, leaf+1
			} else {
				joined++
			}
			weight[node], parent[child] = weight[node]+weight[child], uint16(node)
		}
	}
	space := 0
	for node := 2*n - 3; node >= 0; node-- {
		if depth[node] = depth[parent[node]] + 1; node < n {
			length := min(depth[node], maxCodeBits)
			perLength[length]++
			space += 1 << (maxCodeBits - length)
		}
	}
	// Cutting codes to the limit overfills the code space. Each round frees one unit of it,
	// by pairing a longest code with the longest one that can grow.
	for ; space > 1<<maxCodeBits; space-- {
		length := maxCodeBits - 1
		for perLength[length] == 0 {
			length--
		}
		perLength[maxCodeBits]--
		perLength[length]--
		perLength[length+1] += 2
	}
	return perLength
}

// appendDescription appends the weight of each symbol but the last, which follows from the others.
// It returns nil for the rare code that the format cannot describe.
func (h *huffman) appendDescription(dst []byte) []byte {
	var (
		all    [256]uint8
		counts [maxCodeBits + 1]uint32
	)
	weights := all[:h.last]
	for symbol := range weights {
		if length := h.lengths[symbol]; length > 0 {
			weights[symbol] = h.longest + 1 - length
		}
		counts[weights[symbol]]++
	}
	if n := len(weights); n > 16 && counts[weights[0]] < uint32(n) {
		out := h.appendCodedWeights(append(dst, 0), weights, counts[:])
		if size := len(out) - len(dst) - 1; size < 128 && (size < n/2 || n > 128) {
			out[len(dst)] = byte(size)
			return out
		}
	}
	if len(weights) > 128 {
		return nil
	}
	dst = append(dst, byte(127+len(weights)))
	for i := 0; i < len(weights); i += 2 {
		dst = append(dst, all[i]<<4|all[i+1])
	}
	return dst
}

// appendCodedWeights codes the even and the odd weights with a state each.
func (h *huffman) appendCodedWeights(dst, weights []byte, counts []uint32) []byte {
	t, n := &h.weights, len(weights)
	t.build(counts, n, 6)
	w := bitWriter{out: t.appendDescription(dst)}
	var states [2]uint32
	states[(n-1)%2], states[n%2] = t.start(weights[n-1]), t.start(weights[n-2])
	for i := n - 3; i >= 0; i-- {
		next, shed, count := t.step(states[i%2], weights[i])
		states[i%2] = next
		w.add(shed, count)
	}
	t.finish(&w, states[1])
	t.finish(&w, states[0])
	return w.mark()
}

// appendStream appends the codes of src, last first. dst must have room for them and slack.
func (e *encoder) appendStream(dst, src []byte) []byte {
	h, rest := &e.huffman, len(src)%8
	written, pending, n := e.encodeLiterals(&h.codes, src[rest:], dst[len(dst):len(dst)+len(src)*maxCodeBits/8+16])
	w := bitWriter{out: dst[:len(dst)+written], bits: pending, n: n}
	for _, symbol := range slices.Backward(src[:rest]) {
		length := h.lengths[symbol]
		w.add(h.codes[symbol]>>(64-length), uint(length))
	}
	return w.mark()
}

// encodeLiteralsPortable codes src, a multiple of 8 long, from its end. It returns the whole
// bytes written, and the n bits that are left over.
func encodeLiteralsPortable(codes *[256]uint64, src, dst []byte) (written int, pending uint64, n uint) {
	out := address(dst)
	for i := len(src); i >= 4; i -= 4 {
		s := (*[4]byte)(src[i-4:])
		a, b, c, d := codes[s[3]], codes[s[2]], codes[s[1]], codes[s[0]]
		// The lengths pollute only bits below the 44 that four codes can fill.
		group, length := ((a>>(b&63)|b)>>(c&63)|c)>>(d&63)|d, uint(a+b+c+d)&63
		pending |= group >> (-length & 63) << (n & 63)
		n += length
		store64(out, written, pending)
		written, pending, n = written+int(n/8), pending>>(n&56), n%8
	}
	return written, pending, n
}

// entropy estimates the bits, in 256ths, that a symbol of this distribution takes on average.
func entropy(counts *[256]uint32, total int) int {
	log2 := func(x uint32) int { // in 256ths, by a chord of the curve and its mean error
		whole := bits.Len32(x) - 1
		fraction := int(uint64(x)<<8>>whole) - 256
		return whole<<8 + fraction + fraction*(256-fraction)*89>>16
	}
	sum := 0
	for _, count := range counts {
		if count > 0 {
			sum += int(count) * log2(count)
		}
	}
	return log2(uint32(total)) - sum/total
}
