package dataset

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

const (
	extension  = ".parquet"
	joinedMark = ".joined-"
)

// NewStem names the files of one write, so that they sort after those of earlier ones.
func NewStem() string {
	return fmt.Sprintf("part-%s-%08x", strings.Replace(time.Now().UTC().Format("20060102T150405.000000Z"), ".", "", 1), rand.Uint32())
}

// joinedName sorts where the first of the joined files did, which keeps the order of the rows.
func joinedName(first string) string {
	stem, _, _ := strings.Cut(strings.TrimSuffix(first, filepath.Ext(first)), joinedMark)
	return fmt.Sprintf("%s%s%012x%s", strings.ToValidUTF8(stem[:min(len(stem), 180)], ""), joinedMark, rand.Uint64()>>16, extension)
}

// isLive reports whether a name shows that its directory is appended to or compacted.
func isLive(name string) bool {
	stamp, found := strings.CutPrefix(name, "part-")
	return found && len(stamp) > 8 && stamp[8] == 'T' || strings.Contains(name, joinedMark)
}

// isHidden reports whether engines take an entry for something other than data.
func isHidden(name string, dir bool) bool {
	if dir {
		return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
	}
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.HasSuffix(name, "_$folder$") || strings.HasSuffix(name, "._COPYING_")
}

// tableFormat returns the format whose log a subdirectory is, or "".
func tableFormat(ctx context.Context, dir string) string {
	switch storage.Base(dir) {
	case "_delta_log":
		return "a Delta Lake table"
	case "_spark_metadata":
		return "the output of a Spark stream"
	case ".hoodie":
		return "a Hudi table"
	case "metadata":
		entries, _ := storage.List(ctx, dir) // If it is data, reading it will report the error.
		if slices.ContainsFunc(entries, func(e storage.Info) bool { return strings.Contains(storage.Base(e.Path), ".metadata.json") }) {
			return "an Iceberg table"
		}
	}
	return ""
}

// refuseTables fails if a directory with these entries is managed by a table format.
func refuseTables(ctx context.Context, entries []storage.Info) error {
	for _, e := range entries {
		if !e.Dir {
			continue
		}
		if format := tableFormat(ctx, e.Path); format != "" {
			dir, log := storage.Split(e.Path)
			return errs.Unsupportedf("%s is %s (it has %s/), so its files are not its rows: the log says which of them count; use an engine that reads the log",
				dir, format, log)
		}
	}
	return nil
}

// above returns the keys that end a directory's path, and the directory that holds the first.
func above(dir string) (root string, keys []Key) {
	root = dir
	if base := storage.Base(dir); !storage.IsURL(dir) && (base == "." || base == "..") {
		root, _ = filepath.Abs(dir)
	}
	for {
		parent, name := storage.Split(root)
		key, ok := parseKey(name)
		if !ok {
			break
		}
		if root, keys = parent, append(keys, key); root == "." {
			root, _ = filepath.Abs(root)
		}
	}
	if len(keys) == 0 {
		return dir, nil
	}
	slices.Reverse(keys)
	return root, keys
}

// OuterKeys returns the keys that end a directory's path. All of its rows have them.
func OuterKeys(dir string) []Key {
	_, keys := above(dir)
	return keys
}

// refuseTableAbove fails if a directory is a partition of a managed table, or its data folder.
// With itself, so does one that holds a log, which a listing of it would show otherwise.
func refuseTableAbove(ctx context.Context, dir string, itself bool) error {
	root, keys := above(dir)
	var logs []string
	if len(keys) > 0 || itself {
		logs = []string{storage.Join(root, "_delta_log"), storage.Join(root, "_spark_metadata"), storage.Join(root, ".hoodie")}
	}
	if parent, name := storage.Split(root); name == "data" {
		logs = append(logs, storage.Join(parent, "metadata"))
	}
	found := make([]storage.Info, len(logs))
	_ = storage.Concurrently(ctx, len(logs), len(logs), func(i int) error {
		found[i], _ = storage.Stat(ctx, logs[i]) // Access may end at the directory itself.
		return nil
	})
	return refuseTables(ctx, found)
}
