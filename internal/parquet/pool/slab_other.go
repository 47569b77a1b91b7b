//go:build !linux

package parquet

func allocate(n int) []byte { return make([]byte, n) }
