package pagezstd

import "math/bits"

const (
	minTableLog = 5
	maxTableLog = 9
	maxSymbols  = 64
)

// fse is an encoding table of finite state entropy. States lie from 1<<log up to twice that.
type fse struct {
	symbols [maxSymbols]transition
	next    [1 << maxTableLog]uint16
	log     uint
	shares  [maxSymbols]uint16 // of the table, for each symbol up to the last that occurs
	used    int
}

// transition says how a symbol leads from a state to the next.
type transition struct {
	// bits, added to the state, has the number of bits to shed in its upper half.
	bits uint32
	// first, added to what is left of the state, is the next state's place in the table.
	first int32
}

// single makes the table of a stream with one symbol, which takes no bits.
func (t *fse) single(symbol int) {
	t.log, t.next[0], t.symbols[symbol] = 0, 0, transition{}
}

// build makes a table, of at most 1<<limit states, for counts of at least two symbols that sum to total.
func (t *fse) build(counts []uint32, total int, limit uint) {
	distinct := 0
	for symbol, count := range counts {
		if count > 0 {
			distinct, t.used = distinct+1, symbol+1
		}
	}
	t.log = min(max(uint(bits.Len(uint(total/4))), uint(bits.Len(uint(distinct)))+1, minTableLog), limit)
	t.share(counts[:t.used], total)
	t.spread()
}

// share deals the states out in proportion to the counts, and at least one to each symbol that occurs.
func (t *fse) share(counts []uint32, total int) {
	size := 1 << t.log
	left := size
	for symbol, count := range counts {
		share := (int(count)*size + total/2) / total
		if count > 0 {
			share = max(share, 1)
		}
		t.shares[symbol], left = uint16(share), left-share
	}
	for left != 0 {
		largest := 0
		for symbol := range counts {
			if t.shares[symbol] > t.shares[largest] {
				largest = symbol
			}
		}
		change := max(left, -max(int(t.shares[largest])/8, 1))
		t.shares[largest], left = uint16(int(t.shares[largest])+change), left-change
	}
}

// spread places the symbols in the table as a decoder will.
func (t *fse) spread() {
	size := 1 << t.log
	var (
		symbolAt [1 << maxTableLog]uint8
		nextFree [maxSymbols]uint16
	)
	at, before := 0, 0
	for symbol, share := range t.shares[:t.used] {
		if share == 0 {
			continue
		}
		for range share {
			symbolAt[at], at = uint8(symbol), (at+size/2+size/8+3)&(size-1)
		}
		// A state sheds this many bits, or one fewer, to land between share and twice that.
		most := t.log + 1 - uint(bits.Len16(share))
		t.symbols[symbol] = transition{bits: uint32(most<<16) - uint32(share)<<most, first: int32(before - int(share))}
		nextFree[symbol], before = uint16(before), before+int(share)
	}
	for state, symbol := range symbolAt[:size] {
		t.next[nextFree[symbol]] = uint16(size + state)
		nextFree[symbol]++
	}
}

// start returns the state of a stream's last symbol. It is the symbol's lowest, from which
// a decoder reads at least one bit; that is how it finds the end of Huffman weights.
func (t *fse) start(symbol uint8) uint32 {
	if t.log == 0 {
		return 0
	}
	return uint32(t.next[t.symbols[symbol].first+int32(t.shares[symbol])])
}

// step puts a symbol before those of a state, and returns the new state and the n bits shed.
func (t *fse) step(state uint32, symbol uint8) (next uint32, shed uint64, n uint) {
	s := t.symbols[symbol%maxSymbols]
	n = uint((state+s.bits)>>16) & 31
	return uint32(t.next[uint32(int32(state>>n)+s.first)%uint32(len(t.next))]), uint64(state & (1<<n - 1)), n
}

// finish writes the state that a decoder starts from.
func (t *fse) finish(w *bitWriter, state uint32) { w.add(uint64(state&(1<<t.log-1)), t.log) }

// appendDescription appends the shares, each in as few bits as the states still free allow.
func (t *fse) appendDescription(dst []byte) []byte {
	w := bitWriter{out: dst}
	w.add(uint64(t.log-minTableLog), 4)
	free := uint(1) << t.log
	for symbol := 0; symbol < t.used; symbol++ {
		value, width := uint(t.shares[symbol])+1, uint(bits.Len(free+1))
		switch spare := 1<<width - 1 - (free + 1); {
		case value < spare:
			w.add(uint64(value), width-1)
		case value < 1<<(width-1):
			w.add(uint64(value), width)
		default:
			w.add(uint64(value+spare), width)
		}
		if free -= value - 1; value > 1 {
			continue
		}
		zeros := 0
		for ; t.shares[symbol+1] == 0; symbol++ {
			if zeros++; zeros == 3 {
				w.add(3, 2)
				zeros = 0
			}
		}
		w.add(uint64(zeros), 2)
	}
	return w.pad()
}
