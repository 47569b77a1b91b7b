package csv

import (
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
)

// timestamps reads ISO 8601. The date is parsed only when it differs from that of the row before.
func (d *decoder) timestamps(c cells, v *column.Values, row, end int) int {
	t := d.parser.Type
	data, added := column.Extend(v.Data, 8*(end-row))
	out := column.As[int64](added)
	n := 0
	for ; ; n++ {
		if n += d.day.read(c, out[n:], row+n); n == len(out) {
			break
		}
		from, size := c.bare(row + n)
		m, ok := parse.Timestamp(c.bytes(from, max(size, 0)))
		value, err := m.In(t.Unit)
		if !ok || err != nil || m.Zoned != t.UTC {
			break
		}
		out[n] = value
		d.moments.Add(m)
		// Within these years no time of day can overflow, or add to the tally.
		if year := c.bytes(from, 4); m.Timed && string(year) > "1700" && string(year) < "2200" {
			d.day.learn(c, from, size, t.Unit)
		}
	}
	v.Data = data[:len(v.Data)+8*n]
	return row + n
}

// knownDay is the date and the zone of a timestamp that was read.
type knownDay struct {
	head, tail uint64 // the date and the letter after it, as two overlapping words
	zone       uint64 // as the last bytes of a word
	zoneSize   int
	midnight   int64 // in seconds
	perSecond  int64
	digits     int // of the unit
}

func (k *knownDay) learn(c cells, from, size int, unit column.Unit) {
	end, at := from+size, from+len("2024-01-31T10:00:00")
	for at < end && (c.at(at)-'0' < 10 || c.at(at) == '.') {
		at++
	}
	offset, ok := parse.Zone(c.bytes(at, max(end-at, 0)))
	if at > end || at < end && !ok || c.at(from+16) != ':' {
		return
	}
	date, _ := parse.Timestamp(c.bytes(from, len("2024-01-31")))
	*k = knownDay{
		c.word(from), c.word(from + 3), c.word(end-8) & lastBytes[end-at], end - at,
		date.Seconds - offset, unit.PerSecond(), 3 * int(unit),
	}
}

// read fills out while rows have this date and zone, and returns how many did.
func (k *knownDay) read(c cells, out []int64, row int) int {
	for n := range out {
		from, size := c.bare(row + n)
		seconds, ok := parse.ClockWord(c.word(from + 11))
		if !ok || c.word(from) != k.head || c.word(from+3) != k.tail || k.perSecond == 0 {
			return n
		}
		value := (k.midnight + seconds) * k.perSecond
		if size != 19 || k.zoneSize != 0 {
			part, ok := k.fraction(c, from+19, from+size)
			if value += part; !ok {
				return n
			}
		}
		out[n] = value
	}
	return len(out)
}

// fraction reads what follows the seconds: up to six digits, and the zone.
func (k *knownDay) fraction(c cells, from, end int) (int64, bool) {
	ok := c.word(end-8)&lastBytes[k.zoneSize&31] == k.zone
	if end -= k.zoneSize; end == from {
		return 0, ok
	}
	digits := end - from - 1
	if uint(digits-1) >= uint(min(k.digits, 6)) || c.at(from) != '.' {
		return 0, false
	}
	word := c.digitsBefore(end, digits)
	return int64(parse.EightDigits(word) * parse.Pow10[k.digits-digits]), ok && parse.NonDigits(word) == 0
}
