package write

import (
	"context"
	"sort"

	"github.com/inlay/inlay/internal/column"
)

// encoder turns the vectors of one column into the pages of one chunk. Filling pages is
// serial. Sealed pages become tasks, which may run at any time between the encoder's calls.
type encoder struct {
	*settings
	dictionary dictionary
	coded      bool // new values go through the dictionary
	values     int  // that have gone through it

	open     column.Vector // the page being filled: Index if coded, else Values
	openRows int

	pages     []*page
	codedPage bool  // one of them needs the dictionary
	spilled   int   // how many of them are on disk
	first     *page // the dictionary's
	tasks     []task
	filter    bloomBuilder
	unhashed  bool // a PLAIN page was sealed before a bloom filter was wanted
}

func newEncoder(s *settings) encoder {
	width := s.t.Width()
	e := encoder{settings: s, coded: s.encoding == Dictionary || s.encoding == Auto && s.t.Physical != column.Boolean}
	e.open.Values.Width, e.dictionary.values.Width = width, width
	return e
}

// memory is the bytes held outside sealed pages.
func (e *encoder) memory() int { return e.open.Size() + e.dictionary.memory() + e.filter.memory() }

// unsealed guesses how many bytes of pages, before compression, finish would add.
func (e *encoder) unsealed() int {
	levels := (len(e.open.Def) + len(e.open.Rep)) / 8
	return levels + len(e.open.Index)*bitWidth(e.dictionary.count-1)/8 + e.open.Values.Size() + e.dictionary.size()
}

// add appends whole rows.
func (e *encoder) add(v *column.Vector) {
	for at := (column.Position{}); at.Entry < v.Len; {
		end := e.step(v, at)
		rows := v.Slice(at, end)
		e.addLevels(&rows)
		if e.coded {
			e.addIndices(&rows)
		} else {
			e.addValues(&rows)
		}
		at = end
		if e.coded && e.outgrown() {
			e.dropDictionary()
		}
		if e.open.Len >= pageEntries || e.openBytes() >= e.pageBytes {
			e.seal()
		}
	}
}

func (e *encoder) openBytes() int {
	return e.open.Values.Size() + len(e.open.Index)*bitWidth(e.dictionary.count-1)/8
}

// step returns where to stop next: about where the page or the dictionary may be full, at a row's start.
func (e *encoder) step(v *column.Vector, at column.Position) column.Position {
	n := min(pageEntries-e.open.Len, v.Len-at.Entry)
	if room := e.pageBytes - e.openBytes(); e.coded {
		n = min(n, e.nextTrial(e.values)-e.values, 8*room/bitWidth(e.dictionary.count-1)+1)
	} else {
		n = min(n, valuesWithin(v, at.Value, n, room))
	}
	end := at.Entry + max(n, 1)
	for end < len(v.Rep) && v.Rep[end] != 0 {
		end++
	}
	if len(v.Def) == 0 {
		return column.Position{Entry: end, Value: end}
	}
	return column.Position{Entry: end, Value: at.Value + column.CountLevel(v.Def[at.Entry:end], e.leaf.Def)}
}

// valuesWithin counts the values, from a given one on, that it takes to fill room bytes.
// If the next limit values do not fill it, the answer is at least limit.
func valuesWithin(v *column.Vector, from, limit, room int) int {
	if v.NumValues() == from {
		return limit
	}
	if width := max(v.Values.Width, v.Dict.Width); width > 0 {
		return (room + width - 1) / width
	}
	n := min(limit, v.NumValues()-from)
	if v.Coded() {
		for i, index := range v.Index[from : from+n] {
			if room -= 4 + int(v.Dict.Offsets[index+1]-v.Dict.Offsets[index]); room <= 0 {
				return i + 1
			}
		}
		return limit
	}
	offsets := v.Values.Offsets[from:]
	if i := sort.Search(n+1, func(i int) bool { return int(offsets[i]-offsets[0])+4*i >= room }); i <= n {
		return i
	}
	return limit
}

func (e *encoder) addLevels(v *column.Vector) {
	open := &e.open
	if v.NumValues() < v.Len {
		open.Def = reserve(open.Def, open.Len+v.Len-len(open.Def))
		open.Def = append(column.AppendLevel(open.Def, e.leaf.Def, open.Len-len(open.Def)), v.Def...)
	} else if len(open.Def) > 0 {
		open.Def = column.AppendLevel(reserve(open.Def, v.Len), e.leaf.Def, v.Len)
	}
	open.Len += v.Len
	if e.leaf.Rep == 0 {
		e.openRows += v.Len
		return
	}
	open.Rep = append(reserve(open.Rep, v.Len), v.Rep...)
	e.openRows += column.CountLevel(v.Rep, 0)
}

func (e *encoder) addIndices(v *column.Vector) {
	n := v.NumValues()
	if n == 0 {
		return
	}
	var out []int32
	e.open.Index, out = extend(towards(e.open.Index, n, min(pageEntries, e.pageBytes/4)), n)
	e.dictionary.encode(out, v)
	e.values += n
}

func (e *encoder) addValues(v *column.Vector) {
	values := &e.open.Values
	n, full := v.NumValues(), e.pageBytes
	if values.Width > 0 {
		full = min(full+values.Width-1, pageEntries*values.Width) / values.Width * values.Width
	}
	values.Data = towards(values.Data, max(n*values.Width, dataBytes(&v.Values)), min(full, DefaultPageBytes))
	switch {
	case n == 0:
	case v.Coded():
		gatherValues(values, &v.Dict.Values, v.Index)
	default:
		reserveValues(values, n, dataBytes(&v.Values))
		values.AddAll(&v.Values)
	}
}

// outgrown reports whether the dictionary is full, or has shown that it will not pay.
func (e *encoder) outgrown() bool {
	d := &e.dictionary
	return d.size() > e.dictionaryBytes || e.encoding == Auto && e.hopeless(d.count, e.values)
}

// dropDictionary sends the rest of the chunk to PLAIN pages, and with it the open page if
// no earlier one needs the dictionary.
func (e *encoder) dropDictionary() {
	if e.codedPage || e.encoding == Dictionary {
		e.sealOpen()
		e.coded = false
		e.dictionary.freeze()
		return
	}
	indexed, entries := e.open, e.dictionary
	e.open, e.openRows, e.coded = column.Vector{Values: indexed.Values}, 0, false
	e.dictionary = dictionary{values: column.Values{Width: entries.values.Width}}
	indexed.Dict = column.Dictionary{ID: column.NewDictionaryID(), Values: entries.values}
	e.add(&indexed)
	recycleVector(&indexed)
	entries.reset()
}

// seal ends a full page. The first one is the last chance to do without a dictionary page.
func (e *encoder) seal() {
	if e.coded && !e.codedPage && e.encoding == Auto && e.open.Len >= pageEntries && e.crowded(e.dictionary.count, e.values) {
		e.dropDictionary()
		return
	}
	e.sealOpen()
}

func (e *encoder) sealOpen() {
	if e.open.Len == 0 {
		return
	}
	v, rows, p, size := e.open, e.openRows, new(page), e.openBytes()
	e.open, e.openRows = column.Vector{Values: column.Values{Width: v.Values.Width}}, 0
	var entries *column.Values
	if e.coded {
		entries, e.codedPage = &e.dictionary.values, true
	} else if e.bloom {
		e.filter.add(&v.Values)
	} else {
		e.unhashed = true
	}
	width := bitWidth(e.dictionary.count - 1)
	e.pages = append(e.pages, p)
	e.tasks = append(e.tasks, task{p, size, v.Size(), func() (page, error) {
		defer recycleVector(&v)
		return e.dataPage(&v, rows, entries, width)
	}})
}

// finish seals what is left. Once the tasks have run, chunk gives the result.
func (e *encoder) finish() {
	if e.coded && !e.codedPage && e.encoding == Auto && !pays(&e.dictionary.values, e.values) {
		e.dropDictionary()
	}
	e.sealOpen()
	e.dictionary.freeze()
	if !e.codedPage {
		return
	}
	if e.bloom {
		e.filter.add(&e.dictionary.values)
	}
	e.first = new(page)
	e.tasks = append(e.tasks, task{e.first, e.dictionary.size(), 0, func() (page, error) {
		return e.dictionaryPage(&e.dictionary.values)
	}})
}

// spill moves the finished pages to disk.
func (e *encoder) spill(ctx context.Context, to *spool) error {
	for ; e.spilled < len(e.pages) && e.pages[e.spilled].data != nil; e.spilled++ {
		p := e.pages[e.spilled]
		moved, err := to.spill(ctx, p.data)
		if err != nil {
			return err
		}
		recycle(p.data)
		p.part = moved
	}
	return nil
}

// chunk returns the finished chunk, and ends the encoder.
func (e *encoder) chunk() *chunk {
	c := e.assemble(e.first, e.pages)
	if c.counts.ChunksEncoded = 1; e.bloom && !e.unhashed {
		c.setBloom(e.filter.finish())
	}
	e.dictionary.reset()
	recycleVector(&e.open)
	return c
}
