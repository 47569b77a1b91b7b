package write

// mapKnown sets out[i] to remap[in[i]] up to the first that is unmapped, and returns how many it set.
func mapKnown(out, in, remap []int32) int {
	n := mapBlocks(out[:len(in)], in, remap)
	return n + mapEach(out[n:], in[n:], remap)
}

func mapEach(out, in, remap []int32) int {
	out = out[:len(in)]
	for i, index := range in {
		entry := remap[index]
		if entry < 0 {
			return i
		}
		out[i] = entry
	}
	return len(in)
}
