//go:build !amd64 || purego

package json

func mark(out []marks, text []byte) { markPortable(out, text) }
