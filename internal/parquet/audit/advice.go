package audit

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/ddl"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
)

// adviser gathers advice on sound files. Each kind is given once, for the first file that needs it.
type adviser struct {
	sources []string
	advice  []Advice
	others  map[string]int // by kind: the later files that need it too

	files    int
	bytes    int64
	folders  map[string]bool
	schema   *column.Schema
	differs  bool
	sortedBy []string // what every file declares
	last     []byte   // the far bound of the first sort key so far
	overlap  bool
}

func (a *adviser) give(kind, path, command, message string, args ...any) {
	if a.others == nil {
		a.others = map[string]int{}
	}
	if _, given := a.others[kind]; given {
		a.others[kind]++
		return
	}
	a.others[kind] = 0
	a.advice = append(a.advice, Advice{Kind: kind, Path: path, Message: fmt.Sprintf(message, args...), Command: "inlay " + command})
}

func (a *adviser) add(f *parquet.File) {
	a.adviseOnLayout(f)
	a.adviseOnChunks(f)
	a.adviseOnTypes(f, "spark_types", "Spark", ddl.ForSpark)
	// Hive 2 refuses the timestamps of nearly every file, and the cure is deprecated, so they alone get no advice.
	if slices.ContainsFunc(f.Schema.Leaves, func(l *column.Field) bool {
		return l.Type.Logical != column.Timestamp && ddl.ForHive2(l.Type) != l.Type
	}) {
		a.adviseOnTypes(f, "hive_types", "Hive 2", ddl.ForHive2)
	}
	if a.files == 0 {
		a.schema, a.folders = f.Schema, map[string]bool{}
	}
	a.differs = a.differs || !a.schema.Equal(f.Schema)
	a.followOrder(f)
	a.folders[storage.Dir(f.Name)] = true
	a.files, a.bytes = a.files+1, a.bytes+f.Size
}

func (a *adviser) adviseOnLayout(f *parquet.File) {
	const (
		tinyRows, tinyBytes = 10_000, 1 << 20
		hugeRows, hugeBytes = 10_000_000, 1 << 30
		noticeable          = 64 << 10
		trinoFooter         = 15 << 20
	)
	l, compact, groups := describeFile(f), "compact "+quote(f.Name), int64(len(f.Meta.RowGroups))
	tiny := groups > 2 && l.NumRows/groups < tinyRows && l.DataBytes/groups < tinyBytes
	switch {
	case tiny:
		a.give("tiny_row_groups", f.Name, compact,
			"its %d row groups average %s, so readers spend their time on metadata", groups, english.Plural(int(l.NumRows/groups), "row", ""))
	case groups > 0 && (l.NumRows/groups > hugeRows || l.DataBytes/groups > hugeBytes):
		rows := min(1_000_000, max(l.NumRows/(l.DataBytes>>27+1), 1))
		a.give("huge_row_groups", f.Name, rewrite("convert", f, fmt.Sprint("--row-group-rows ", rows)),
			"its row groups average %d rows and %s, so readers can neither skip nor share much of the work", l.NumRows/groups, size(l.DataBytes/groups))
	}
	if l.FooterBytes > trinoFooter || l.FooterBytes > noticeable && l.FooterBytes > l.SizeBytes/10 && groups > 1 {
		refused := ""
		if l.FooterBytes > trinoFooter {
			refused = "; Trino refuses one above 15 MB"
		}
		a.give("bloated_footer", f.Name, compact,
			"its footer takes %s of %s, and every reader parses all of it%s", size(l.FooterBytes), size(l.SizeBytes), refused)
	}
	if f.Padding > 0 {
		a.give("unfinished_append", f.Name, compact,
			"%s of padding follow its footer, as during an append or after one that was killed; its earlier rows are intact", size(f.Padding))
	} else if l.UnusedBytes > noticeable && l.UnusedBytes > l.SizeBytes/5 {
		a.give("unused_bytes", f.Name, compact, "%s of its %s belong to nothing that the footer names", size(l.UnusedBytes), size(l.SizeBytes))
	}
}

// followOrder notes whether files that are each sorted would still be sorted end to end.
func (a *adviser) followOrder(f *parquet.File) {
	for group, g := range f.Meta.RowGroups {
		keys := sortKeys(f, group)
		if a.files == 0 && group == 0 {
			a.sortedBy = keys
		}
		if len(keys) == 0 || len(a.sortedBy) == 0 || keys[0] != a.sortedBy[0] || a.differs {
			a.sortedBy = nil
			return
		}
		c := f.Chunk(group, int(g.SortingColumns[0].ColumnIdx))
		stats, sign := c.Stats(), 1
		near, far := stats.MinValue, stats.MaxValue
		if g.SortingColumns[0].Descending {
			near, far, sign = far, near, -1
		}
		if near != nil {
			a.overlap = a.overlap || group == 0 && a.last != nil && sign*column.Comparer(c.Leaf.Type)(a.last, near) > 0
			a.last = bytes.Clone(far)
		}
	}
}

func (a *adviser) finish() []Advice {
	const manyFiles, smallFile = 8, 8 << 20
	for i := range a.advice {
		if n := a.others[a.advice[i].Kind]; n > 0 {
			a.advice[i].Message += fmt.Sprintf(" (and likewise %d more of the files)", n)
		}
	}
	if a.files < 2 {
		return append([]Advice{}, a.advice...)
	}
	first, words := a.sources[0], slices.Clone(a.sources)
	for i, source := range words {
		words[i] = quote(source)
	}
	merge := "merge " + strings.Join(words, " ") + " merged.parquet"
	if a.differs {
		a.give("schemas_differ", first, merge+" --by-name", "the files' columns differ, which most engines refuse or read wrongly by default")
	}
	if a.overlap && a.sortedBy != nil {
		a.give("blurred_order", first, merge+" --sort-by "+shellWord(strings.Join(a.sortedBy, ",")),
			"each file is sorted by %s but their ranges overlap, so a plain merge would blur that order", a.sortedBy[0])
	}
	if a.files >= manyFiles*len(a.folders) && a.bytes/int64(a.files) < smallFile && !a.differs {
		if len(a.sources) == 1 && !strings.ContainsAny(first, "*?[{") {
			merge = "compact " + words[0]
		}
		a.give("small_files", first, merge, "the %d files average %s, so readers spend their time opening them", a.files, size(a.bytes/int64(a.files)))
	}
	return append([]Advice{}, a.advice...)
}

// rewrite is a command that makes a new file in the working directory.
func rewrite(verb string, f *parquet.File, flags string) string {
	base := storage.Base(f.Name)
	output := strings.TrimSuffix(base, path.Ext(base)) + ".new.parquet"
	return strings.Join([]string{verb, quote(f.Name), quote(output), flags}, " ")
}

// quote makes a path one argument of a POSIX shell, and never a flag.
func quote(text string) string {
	if strings.HasPrefix(text, "-") {
		text = "./" + text
	}
	return shellWord(text)
}

func shellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,+@%"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func size(n int64) string { return humanize.Bytes(uint64(n)) }
