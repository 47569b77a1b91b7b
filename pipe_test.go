package inlay

import (
	"context"
	"errors"
	"io"
	"testing"
)

func TestCancellingEndsTheWaitForASilentPipe(t *testing.T) {
	for _, from := range []string{"", "parquet", "csv"} {
		ctx, cancel := context.WithCancel(t.Context())
		r, w := io.Pipe()
		go func() {
			_, _ = w.Write([]byte("P")) // returns once the reading has begun
			cancel()
		}()
		_, err := Count(ctx, FromReader("pipe", r), CountOptions{Read: ReadOptions{From: from}})
		if w.Close(); !errors.Is(err, context.Canceled) {
			t.Errorf("--from %q: got %v", from, err)
		}
	}
}
