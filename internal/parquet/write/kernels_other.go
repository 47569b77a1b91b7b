//go:build !amd64 || purego

package write

import "github.com/inlay/inlay/internal/column"

func mapBlocks(_, _, _ []int32) int { return 0 }

func narrowDoubles(values *column.Values) *column.Values { return values }
