//go:build !amd64 || purego

package write

func mapBlocks(_, _, _ []int32) int { return 0 }
