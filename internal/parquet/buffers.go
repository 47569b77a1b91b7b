package parquet

import (
	"github.com/inlay/inlay/internal/parquet/encoding"
	"github.com/inlay/inlay/internal/parquet/pool"
)

// getBuffer returns n pooled bytes of undefined content, with the spare capacity that decoders want.
func getBuffer(n int) []byte { return pool.Get(n + encoding.Padding)[:n] }

// allocatePadded is getBuffer for memory that is never given back.
func allocatePadded(n int) []byte { return pool.Allocate(n + encoding.Padding)[:n] }
