package dataset

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzKeyBecomesOneSafeName(f *testing.F) {
	for _, text := range []string{"", "..", "a/b", "50%", "%41", "NULL", nullKey, "é\xff\x00", `C:\x`} {
		f.Add("k", text)
		f.Add("k", text+"._COPYING_")
		f.Add(text, "v")
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if name == "" {
			return
		}
		key := Key{Name: name, Text: text}
		segment := key.segment()
		if back, ok := parseKey(segment); !ok || back != key || !filepath.IsLocal(segment) || strings.ContainsAny(segment, "/\\\x00") || isHidden(segment, true) {
			t.Fatalf("%q became %q, and then %v", text, segment, back)
		}
	})
}

func FuzzDirectoryNamesHaveTheTypeGuessed(f *testing.F) {
	for _, seed := range []string{"k=1", "k=1.5", "k=2024-01-31", "k=2024-01-31 10%3A00%3A00Z", "k=%", "k=NULL", "k=true", "k=1e400"} {
		f.Add(seed, "k=2", "")
	}
	f.Add("k=1", "k=2", `[{"name":"k","type":"decimal(9,2)"}]`)
	f.Fuzz(func(t *testing.T, a, b, record string) {
		texts := map[string]bool{}
		for _, segment := range []string{a, b} {
			if key, ok := parseKey(segment); ok && !key.Null {
				texts[key.Text] = true
			}
		}
		if guess := guessType(texts); !holdsAll(guess, texts) {
			t.Fatalf("%s does not hold %v", guess, texts)
		}
		for _, recorded := range decodeKeys(record) {
			holdsAll(recorded.Type, texts)
		}
	})
}
