package sorter

import "github.com/inlay/inlay/internal/column"

// leaderRows spaces the sorts that find the leaders under a small limit.
const leaderRows = 4096

// leaders drops incoming rows that cannot be among the first of a limited sort,
// judging by the first word of the first key.
type leaders struct {
	known  bool
	key    Key
	worst  uint64
	column keyColumn
	rows   []int32
	taker  column.Taker
}

// raise notes the last of a full set of sorted leaders.
func (l *leaders) raise(keys []Key, sorted *column.Batch) {
	if len(keys) == 0 {
		return
	}
	l.key = keys[0]
	l.column.load(l.key, sorted)
	if last := int32(sorted.Rows - 1); !l.column.null(last) {
		l.known, l.worst = true, l.column.word(last, 0)
	}
}

// filter takes over b, and returns its rows that still have a chance, or nil.
func (l *leaders) filter(b *column.Batch) *column.Batch {
	if !l.known {
		return b
	}
	l.column.load(l.key, b)
	l.rows = l.rows[:0]
	for row := range int32(b.Rows) {
		if !l.column.null(row) && l.column.word(row, 0) <= l.worst {
			l.rows = append(l.rows, row)
		}
	}
	if len(l.rows) > b.Rows/2 {
		return b
	}
	defer b.Release()
	if len(l.rows) == 0 {
		return nil
	}
	kept := column.NewBatch(b.Schema)
	kept.Take(b, l.rows, &l.taker)
	return kept
}
