package inlay

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"strings"
	"time"

	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/inplace"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/tablemeta"
)

// editFile calls do with a file locked, and again if another writer came first where there is no lock.
// With create, do gets a nil File if the file is empty, and a nil Editor too if it does not exist.
func editFile(ctx context.Context, path string, create bool, do func(storage.Editor, *inplace.File) error) error {
	const attempts = 100
	attempt := 0
	return storage.Poll(ctx, time.Second, func() (bool, error) {
		err := editOnce(ctx, path, create, do)
		var exists *storage.ExistsError
		if attempt++; attempt < attempts && (errors.Is(err, storage.ErrChanged) || create && errors.As(err, &exists) && exists.Path == storage.Redact(path)) {
			return false, nil
		}
		return true, err
	})
}

func editOnce(ctx context.Context, path string, create bool, do func(storage.Editor, *inplace.File) error) error {
	editor, err := dataset.Edit(ctx, path)
	if create && errors.Is(err, fs.ErrNotExist) {
		return do(nil, nil)
	} else if err != nil {
		return err
	}
	defer editor.Close()
	if create && editor.Info().Size == 0 {
		return do(editor, nil)
	}
	f, err := inplace.Open(editor)
	if err != nil {
		return err
	}
	return do(editor, f)
}

// withOwnKeys adds to extra what inlay recorded of a file that keeps its place. The list of files
// that a compaction replaced is dropped, since dataset.Edit has seen that compaction through.
func withOwnKeys(f *inplace.File, extra map[string]string) map[string]string {
	keys := map[string]string{}
	for _, kv := range f.Meta.KeyValueMetadata {
		if strings.HasPrefix(kv.Key, tablemeta.OwnPrefix) && kv.Key != tablemeta.OwnPrefix+"replaces" {
			keys[kv.Key] = kv.Value.Value
		}
	}
	maps.Copy(keys, extra)
	return keys
}
