//go:build !amd64 || purego

package expr

func markWordBlocks([]byte, []uint64, uint64, uint64) int { return 0 }

func markDoubleBlocks([]byte, []float64, float64, float64, byte) int { return 0 }
