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
	l.rows = l.column.appendUpTo(l.rows[:0], l.worst)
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

// appendUpTo appends the rows whose first word is at most worst.
func (k *keyColumn) appendUpTo(rows []int32, worst uint64) []int32 {
	switch v, flip := k.vector, k.flip; {
	case k.strings != nil || len(k.valueAt) > 0:
		for row := range int32(v.Len) {
			if !k.null(row) && k.word(row, 0) <= worst {
				rows = append(rows, row)
			}
		}
	case v.Coded():
		for row, index := range v.Index {
			if k.words[index]^flip <= worst {
				rows = append(rows, int32(row))
			}
		}
	default:
		for row, word := range k.words {
			if word^flip <= worst {
				rows = append(rows, int32(row))
			}
		}
	}
	return rows
}
