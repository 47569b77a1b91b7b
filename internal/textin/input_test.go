package textin

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func readFrom(ctx context.Context, in Input, offset int64) (string, error) {
	r, err := in.OpenAt(ctx, offset)
	if err != nil {
		return "", err
	}
	defer r.Close()
	text, err := io.ReadAll(r)
	return string(text), err
}

func TestFilesAndPipesGiveTheSameTextEveryTime(t *testing.T) {
	long := strings.Repeat("é,1\n", 300_000)
	for _, c := range []struct{ stored, charset, want string }{
		{"", "", ""},
		{long, "", long},
		{"a\xff", "UTF-8", "a\xff"},
		{"\ufeffa\xff", "", "a\xff"},
		{"\xfe\xff\x00\xe9", "", "é"},
		{"\xe9\x80", "windows-1252", "é€"},
		{"a\xa1b", "iso-8859-8", "a\xff\xff\xffb"},
		{"\xfd\xff", "utf-16le", "\ufffd"},
		{"\xff\xfea\x00\x00\xd8b\x00c", "", "a\xff\xff\xffb\xff\xff\xff"},
		{"\xfe\xff\xff\xfd\xdc\x00\x00a\xd8\x3d\xde\x00\xff\xfd", "big5", "\ufffd\xff\xff\xffa😀\ufffd"},
		{strings.Repeat("\xfd\xff\x00\xd8a\x00", 5000), "utf-16le", strings.Repeat("\ufffd\xff\xff\xffa", 5000)},
		{"\x00\xfd\xff\x00\x00\xd8", "utf-16le", "\ufd00ÿ\xff\xff\xff"},
		{"\x84\x31\xa4\x37\xffa", "gb18030", "\ufffd\xff\xff\xffa"},
		{"\xfd\xff", "big5", "\xff\xff\xff"},
		{"\ufeff" + strings.Repeat("é\ufffd", 5000), "", strings.Repeat("é\ufffd", 5000)},
		{"\ufeffé", "latin1", "é"},
		{gzipped("\ufeff"+long) + gzipped("end"), "", long + "end"},
		{string(zstd.EncodeTo(nil, []byte(long))), "", long},
	} {
		file, _ := FromFile(storage.FromBytes("t", []byte(c.stored)), c.charset)
		pipe, release, err := FromPipe(t.Context(), "-", iotest.HalfReader(strings.NewReader(c.stored)), c.charset, false)
		if err != nil {
			t.Fatal(err)
		}
		for _, in := range []Input{file, pipe} {
			if r, err := in.Open(t.Context()); err == nil { // a look at the start
				r.Close()
			}
			for _, offset := range []int{0, len(c.want) / 2, 0} {
				if got, err := readFrom(t.Context(), in, int64(offset)); err != nil || got != c.want[offset:] {
					t.Errorf("%s %.20q from %d: %.20q, %v", in.Name, c.stored, offset, got, err)
				}
			}
		}
		release()
	}
}

func TestBadInput(t *testing.T) {
	packed := gzipped(strings.Repeat("a,b\n", 1000))
	for _, stored := range []string{packed[:5], packed[:len(packed)-9], packed[:len(packed)-8] + "12345678", "\x28\xb5\x2f\xfd"} {
		in, _ := FromFile(storage.FromBytes("t", []byte(stored)), "")
		if _, err := readFrom(t.Context(), in, 0); err == nil || !strings.Contains(err.Error(), "t: cannot unpack") {
			t.Errorf("%q: %v", stored, err)
		}
	}
	for _, charset := range []string{"klingon", "iso-2022-kr"} {
		if _, err := FromFile(storage.FromBytes("t", nil), charset); err == nil {
			t.Errorf("the charset %s was accepted", charset)
		}
	}
}

func TestASilentPipeCanBeGivenUp(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	in, release, _ := FromPipe(t.Context(), "-", r, "", true)
	defer release()
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := readFrom(ctx, in, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestProgressAddsUp(t *testing.T) {
	var done, total atomic.Int64
	ctx := work.With(t.Context(), work.Env{Progress: func(d, t int64) { done.Add(d); total.Add(t) }})
	in, _ := FromFile(storage.FromBytes("t", make([]byte, 1<<20)), "")
	r, _ := in.Open(ctx)
	r.Close()
	if _, err := readFrom(ctx, in, 1000); err != nil || done.Load() != total.Load() || done.Load() < 1<<20 {
		t.Errorf("%d of %d, %v", done.Load(), total.Load(), err)
	}
}
