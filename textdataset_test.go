package inlay_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/inlay/inlay"
)

func TestAConditionOnKeysLeavesTheTypesOfTextAlone(t *testing.T) {
	for name, from := range map[string]string{"a.csv": "", "000000_0": "csv"} {
		dir := t.TempDir()
		for key, text := range map[string]string{"k=1": "code\n1.50\n", "k=2": "code\nnone\n"} {
			if err := errors.Join(os.Mkdir(filepath.Join(dir, key), 0o777), os.WriteFile(filepath.Join(dir, key, name), []byte(text), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
		var out bytes.Buffer
		_, err := inlay.Convert(t.Context(), inlay.Files(dir), inlay.ToWriter(&out),
			inlay.ConvertOptions{Read: inlay.ReadOptions{From: from, Where: "k = 1"}, Write: inlay.WriteOptions{Format: "jsonl"}})
		if want := `{"code":"1.50","k":1}` + "\n"; err != nil || out.String() != want {
			t.Errorf("%s gave %s%v", name, &out, err)
		}
	}
}
