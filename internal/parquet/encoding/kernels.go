package encoding

// largestPortable returns the highest index, taken as unsigned.
func largestPortable(indices []int32) (most uint32) {
	for _, index := range indices {
		most = max(most, uint32(index))
	}
	return most
}

// fillPortable is fill for at least 32 bytes.
func fillPortable(dst []byte, word uint64) {
	le.PutUint64(dst, word)
	le.PutUint64(dst[8:], word)
	le.PutUint64(dst[16:], word)
	le.PutUint64(dst[24:], word)
	for done := 32; done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}
