package inlay

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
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

func TestAStreamStopsAtACodeThatItsGuessWouldAlter(t *testing.T) {
	text := io.MultiReader(strings.NewReader("zip\n"+strings.Repeat("10001\n", 1_000_000)), strings.NewReader("00501\n"))
	_, err := Append(t.Context(), FromReader("pipe", text), filepath.Join(t.TempDir(), "t.parquet"), AppendOptions{Create: true})
	if stopped := (*StreamError)(nil); !errors.As(err, &stopped) || stopped.AppendedRows != 1_000_000 {
		t.Errorf("got %v", err)
	}
}

func TestCancellingEndsACheckOfASilentPipe(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	defer w.Close()
	go func() {
		_, _ = w.Write([]byte("PAR1"))
		cancel()
	}()
	if _, err := Check(ctx, FromReader("pipe", r), CheckOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
