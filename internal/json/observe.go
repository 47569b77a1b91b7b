package json

import (
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/guess"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/textin"
)

// observer checks JSON of any form, and adds what it sees to a shape.
type observer struct {
	scanner
	offset int64 // of data in the input
	words
	token   token
	objects uint64
	created int // shapes, since load
	skipped *shape
}

// words is how the user says that values are written.
type words struct {
	nulls map[string]bool
	dates *guess.DateFormat
}

func newWords(o *textin.Options) (w words, err error) {
	w.nulls = map[string]bool{}
	for _, word := range o.Nulls {
		w.nulls[word] = true
	}
	if o.DateFormat != "" {
		w.dates, err = guess.ParseDateFormat(o.DateFormat)
	}
	return w, err
}

// maxShapes bounds the memory for places in the records, before maps have replaced any of them.
const maxShapes = 5 * column.MaxColumns

var (
	errTooDeep = errs.Unsupportedf("objects and arrays are nested more than %d deep", column.MaxDepth)
	errTooWide = errs.Unsupportedf("the records have more than %d columns; give the widest field --type COLUMN=json", column.MaxColumns)
)

func errRepeatedKey(key []byte) error {
	return fmt.Errorf("an object has the key %q twice, and one value would be lost", parse.Excerpt(key))
}

// load gives the observer padded text.
func (o *observer) load(data []byte, offset int64) {
	o.data, o.offset = data, offset
	if o.created > 0 || o.skipped == nil {
		o.created, o.skipped = 0, &shape{}
	}
}

// skip checks a value and keeps nothing of it. depth counts the objects and arrays around it.
func (o *observer) skip(i, depth int) int { return o.value(o.skipped, i, depth) }

// meaning is scalar, with the user's words for NULL and format of dates applied.
func (o *observer) meaning(i int, t *token) int {
	switch i = o.scalar(i, t); {
	case len(o.nulls) > 0 && o.nulls[string(t.text)]:
		t.kind = 0
	case o.dates != nil && t.kind == kindText:
		var ok bool
		if t.moment, ok = o.dates.Read(t.text); ok {
			t.kind = kindMoment
		}
	}
	return i
}

// record reads a row.
func (o *observer) record(s *shape, i int) int {
	switch {
	case i >= o.end():
		return o.expected(i, "an object")
	case o.data[i] != '{': // It may well be valid JSON.
		return o.fail(i, fmt.Errorf("expected an object for each row, found %q", o.excerpt(i)))
	}
	return o.value(s, i, 0)
}

func (o *observer) value(s *shape, i, depth int) int {
	switch c := o.data[i]; {
	case c|0x20 != '{':
		if i = o.meaning(i, &o.token); i != failed {
			s.add(&o.token)
		}
		return i
	case depth == column.MaxDepth:
		return o.fail(i, errTooDeep)
	case c == '{':
		return o.object(s, i, depth+1)
	}
	if s.kinds |= kindArray; s.element == nil {
		s.element = &shape{}
	}
	i, more := o.entry(i, true, ']')
	for ; more; i, more = o.entry(i, false, ']') {
		if i = o.value(s.element, i, depth+1); i == failed {
			break
		}
	}
	return i
}

func (o *observer) object(s *shape, i, depth int) int {
	s.kinds |= kindObject
	s.keys.reset()
	o.objects++
	stamp, seen, next := o.objects, 0, 0
	key, i, more := o.member(i, true)
	for ; more; key, i, more = o.member(i, false) {
		var fresh bool
		into := s.values
		if into != nil {
			fresh = s.keys.add(key)
		} else {
			if next = o.find(s, key, next, i); next == failed {
				return failed
			}
			into, next = s.members[next], next+1
			fresh, into.stamp = into.stamp != stamp, stamp
		}
		if !fresh {
			return o.fail(i, errRepeatedKey(key))
		}
		if i = o.value(into, i, depth); i == failed {
			return failed
		}
		if seen++; next%1024 == 0 && next == len(s.members) && s.keysAreData(s.narrowest) {
			s.becomeMapWithin(stamp)
		}
	}
	s.addObject(seen)
	return i
}

// find returns the number of a key's member, which is most often the likely one.
func (o *observer) find(s *shape, key []byte, likely, at int) int {
	if likely < len(s.members) && s.members[likely].name == string(key) {
		return likely
	}
	if i, known := s.index[string(key)]; known {
		return i
	}
	if o.created++; o.created > maxShapes {
		return o.fail(at, errTooWide)
	}
	return s.addMember(string(key), o.offset+int64(at))
}

// becomeMapWithin is becomeMap in the middle of the object that has the stamp.
func (s *shape) becomeMapWithin(stamp uint64) {
	for _, m := range s.members {
		if m.stamp == stamp {
			s.keys.add([]byte(m.name))
		}
	}
	s.becomeMap()
}

// keySet holds the keys of one object, by a hash that is too wide to collide.
type keySet map[xxh3.Uint128]struct{}

func (k *keySet) reset() {
	if len(*k) > 64 {
		*k = nil // Clearing a large map would slow every small object after it.
	}
	clear(*k)
}

// add reports whether the key is new.
func (k *keySet) add(key []byte) bool {
	if *k == nil {
		*k = keySet{}
	}
	before := len(*k)
	(*k)[xxh3.Hash128(key)] = struct{}{}
	return len(*k) > before
}
