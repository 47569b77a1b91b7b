package pagezstd

const (
	rawLiterals     = 0
	runLiterals     = 1
	huffmanLiterals = 2
)

// appendLiterals appends a block's literals in the smallest of their three forms.
func (e *encoder) appendLiterals(dst, literals []byte) []byte {
	n := len(literals)
	if n < 32 {
		return append(appendPlainHeader(dst, rawLiterals, n), literals...)
	}
	var counts [256]uint32
	total := countLiterals(&counts, literals)
	if int(counts[literals[0]]) == n && total == n {
		return append(appendPlainHeader(dst, runLiterals, n), literals[0])
	}
	// A gain of under 3% does not repay the time of coding, here and in every reader.
	const worthwhile = 8 * 256 * 97 / 100
	if entropy(&counts, total) < worthwhile && e.huffman.build(&counts)*256 < worthwhile*total {
		if out := e.appendCodedLiterals(dst, literals); out != nil && len(out)-len(dst) < n {
			return out
		}
	}
	return append(appendPlainHeader(dst, rawLiterals, n), literals...)
}

func appendPlainHeader(dst []byte, kind, n int) []byte {
	switch {
	case n < 1<<5:
		return append(dst, byte(kind|n<<3))
	case n < 1<<12:
		return append(dst, byte(kind|1<<2|n<<4), byte(n>>4))
	}
	return append(dst, byte(kind|3<<2|n<<4), byte(n>>4), byte(n>>12))
}

// appendCodedLiterals appends a header, the code and the streams, or returns nil.
func (e *encoder) appendCodedLiterals(dst, literals []byte) []byte {
	n, start := len(literals), len(dst)
	format, sizeBits := 3, 18
	switch {
	case n < 1<<10:
		format, sizeBits = 0, 10 // one stream
	case n < 1<<14:
		format, sizeBits = 2, 14
	}
	headerSize := (4 + 2*sizeBits) / 8
	out := e.huffman.appendDescription(dst[:start+headerSize])
	if out == nil {
		return nil
	}
	if format == 0 {
		out = e.appendStream(out, literals)
	} else {
		jumps, quarter := len(out), (n+3)/4
		out = out[:jumps+6]
		for i := range 4 {
			before := len(out)
			if out = e.appendStream(out, literals[i*quarter:min((i+1)*quarter, n)]); i < 3 {
				littleEndian.PutUint16(out[jumps+2*i:], uint16(len(out)-before))
			}
		}
	}
	header := uint64(huffmanLiterals|format<<2) | uint64(n)<<4 | uint64(len(out)-start-headerSize)<<(4+sizeBits)
	for i := range headerSize {
		out[start+i] = byte(header >> (8 * i))
	}
	return out
}

// countLiterals fills counts with a distribution that has every symbol of the literals,
// and returns its total. Where nearly all symbols occur, a sample is as good as the truth.
func countLiterals(counts *[256]uint32, literals []byte) (total int) {
	if len(literals) >= 4*sampleSize {
		total = countSample(counts, literals)
		absent := 0
		for symbol, count := range counts {
			if count == 0 {
				counts[symbol], absent = 1, absent+1
			}
		}
		if absent < 32 {
			return total + absent
		}
		clear(counts[:])
	}
	return count(counts, literals, len(literals), len(literals))
}

const sampleSize = 4096

// countSample counts about sampleSize bytes from all over data, and returns how many.
func countSample(counts *[256]uint32, data []byte) int {
	const piece = 128
	return count(counts, data, piece, max(len(data)/(sampleSize/piece), piece))
}

// count counts the first piece bytes of every step bytes.
func count(counts *[256]uint32, data []byte, piece, step int) (total int) {
	// Four tables keep a run of one symbol from waiting on its own counter.
	var part [4][256]uint32
	for at := 0; at < len(data); at += step {
		rest := data[at:min(at+piece, len(data))]
		total += len(rest)
		for ; len(rest) >= 8; rest = rest[8:] {
			part[0][rest[0]]++
			part[1][rest[1]]++
			part[2][rest[2]]++
			part[3][rest[3]]++
			part[0][rest[4]]++
			part[1][rest[5]]++
			part[2][rest[6]]++
			part[3][rest[7]]++
		}
		for _, symbol := range rest {
			part[0][symbol]++
		}
	}
	for symbol := range counts {
		counts[symbol] = part[0][symbol] + part[1][symbol] + part[2][symbol] + part[3][symbol]
	}
	return total
}
