//go:build !amd64 || purego

package codec

func trySnappyWords(_, _ []byte) (n int, suits bool) { return 0, false }
