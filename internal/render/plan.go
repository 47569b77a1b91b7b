package render

import "github.com/inlay/inlay/internal/column"

// node formats a field a column at a time. It adds runs whose pieces, joined, are the field's
// framed cell in each slot. A field outside lists has a slot for each row; one inside has
// a slot for each entry of the nearest list or map. The runs are valid until the next call.
type node interface {
	format(runs []run, strip []column.Vector) []run
}

// place is what every node knows of its field.
type place struct {
	field   *column.Field
	slotDef uint8 // below this level the nearest list has no entry, and the field no slot
	index   []int32
	*planner
}

// vector returns the field's first column.
func (p *place) vector(strip []column.Vector) *column.Vector {
	return &strip[p.field.First-p.firstLeaf]
}

// planner builds nodes, and holds what they share.
type planner struct {
	budget    int // the bytes that may still be spent on formatted dictionaries
	firstLeaf int // that strips start with
	counted   []int32
	shared    [bundleSize]table
}

// sequence returns 0 to n-1.
func (p *planner) sequence(n int) []int32 {
	for len(p.counted) < n {
		p.counted = append(p.counted, int32(len(p.counted)))
	}
	return p.counted[:n]
}

func (p *planner) plan(field *column.Field, s style, f frame, slotDef uint8) node {
	at := place{field: field, slotDef: slotDef, planner: p}
	switch {
	case field.Kind == column.Leaf:
		return &leaf{place: at, null: f.around(s.null()), fill: s.filler(field.Type, f)}
	case !s.json:
		return p.planQuoted(at, s, f)
	case field.Kind == column.Struct:
		return &record{place: at, members: p.planObject(field.Children, f, slotDef), null: f.around("null")}
	}
	brackets, entry := "[]", nodes{}
	if field.Kind == column.Map {
		brackets, entry = "{}", nodes{p.planKey(field.Children[0], field.Def+1)}
	}
	mark := frame{before: ",:"[len(entry):][:1]}
	entry = append(entry, p.plan(field.Children[len(entry)], s, mark, field.Def+1))
	return &list{
		place: at, entry: entry, opening: brackets[0],
		head: newTable(f.around("null"), f.around(brackets), f.before),
		tail: newTable("", "", brackets[1:]+f.after),
	}
}

func (p *planner) planObject(fields []*column.Field, f frame, slotDef uint8) nodes {
	members := make(nodes, len(fields))
	opening := f.before + "{"
	for i, field := range fields {
		member := frame{before: opening + string(AppendQuoted(nil, []byte(field.Name))) + ":"}
		if i == len(fields)-1 {
			member.after = "}" + f.after
		}
		members[i], opening = p.plan(field, style{json: true}, member, slotDef), ","
	}
	return p.bundled(members)
}

// planKey plans the key of a map, which JSON allows only as a string.
func (p *planner) planKey(key *column.Field, slotDef uint8) node {
	s, f := style{json: true}, frame{before: ","}
	at := place{field: key, slotDef: slotDef, planner: p}
	const null = `,"null"`
	switch {
	case key.Kind != column.Leaf:
		n := p.planQuoted(at, s, f)
		n.null = null
		return n
	case key.Type == column.StringType:
		return &leaf{place: at, null: null, fill: s.filler(key.Type, f)}
	}
	return &leaf{place: at, null: null, fill: fillAny(f, s.quoted(key.Type))}
}

func (p *planner) planQuoted(at place, s style, f frame) *quotedJSON {
	inner := p.plan(at.field, style{json: true}, frame{}, at.slotDef)
	return &quotedJSON{place: at, inner: inner, frame: f, null: f.around(s.null()), quote: s.quoter()}
}

// nodes follow one another in each slot.
type nodes []node

func (ns nodes) format(runs []run, strip []column.Vector) []run {
	for _, n := range ns {
		runs = n.format(runs, strip)
	}
	return runs
}

// joined holds the cells of a node, each in one piece.
type joined struct {
	table
	runs []run
}

func (j *joined) load(n node, strip []column.Vector, null string) {
	j.runs = n.format(j.runs[:0], strip)
	j.reset(null)
	j.join(j.runs)
}

// record formats a struct.
type record struct {
	place
	members node
	null    string
	cells   joined
}

func (r *record) format(runs []run, strip []column.Vector) []run {
	f := r.field
	v := r.vector(strip)
	if countBetween(v.Def, r.slotDef, f.Def) == 0 {
		return r.members.format(runs, strip)
	}
	r.cells.load(r.members, strip, r.null)
	r.index = r.index[:0]
	for i, def := range v.Def {
		if def >= r.slotDef && (len(v.Rep) == 0 || v.Rep[i] <= f.Rep) {
			r.index = append(r.index, int32(len(r.index)|-count(def < f.Def)))
		}
	}
	return append(runs, r.cells.choose(r.index))
}

// list formats a list or a map. Every entry starts with a comma, and the first one of each
// cell is then overwritten with the opening bracket.
type list struct {
	place
	entry      node
	opening    byte
	head, tail table // for a cell that is NULL, that is empty, and that has entries
	entries    joined
	bodies     table
}

func (l *list) format(runs []run, strip []column.Vector) []run {
	l.entries.load(l.entry, strip, "")
	v := l.vector(strip)
	l.index, _ = column.Extend(l.index[:0], v.Len)
	l.bodies.ends, _ = column.Extend(l.bodies.ends[:0], v.Len+2)
	kinds, starts, entryStarts := l.index, l.bodies.ends[1:], l.entries.ends[1:]
	listDef, listRep, slots, entries := l.field.Def, l.field.Rep, 0, 0
	for i, rep := range v.Rep {
		def := listDef + 1
		if len(v.Def) > 0 {
			def = v.Def[i]
		}
		kinds[slots], starts[slots] = int32(count(def > listDef)-count(def < listDef)), entryStarts[entries]
		slots += count(rep <= listRep) & count(def >= l.slotDef)
		entries += count(rep <= listRep+1) & count(def > listDef)
	}
	// An empty cell starts where the next one does, or at this spare byte.
	data := append(l.entries.data, 0)
	for _, start := range starts[:slots] {
		data[start] = l.opening
	}
	starts[slots], l.bodies.ends[0] = entryStarts[entries], 0
	l.bodies.data, l.bodies.ends, kinds = data, l.bodies.ends[:slots+2], kinds[:slots]
	return append(runs,
		l.head.repeat(kinds, slots*len(l.head.data)),
		l.bodies.choose(l.sequence(slots)),
		l.tail.repeat(kinds, slots*len(l.tail.data)))
}

// quotedJSON formats a nested field where text is needed: its JSON, quoted.
type quotedJSON struct {
	place
	inner  node
	frame  frame
	null   string
	quote  Appender
	json   joined
	pieces table
}

func (q *quotedJSON) format(runs []run, strip []column.Vector) []run {
	q.json.load(q.inner, strip, "")
	t := &q.pieces
	t.reset(q.null)
	q.index = q.index[:0]
	for i := range int32(q.json.count()) {
		if text := q.json.piece(i); string(text) == "null" {
			q.index = append(q.index, -1)
		} else {
			q.index = append(q.index, int32(t.count()))
			t.data = append(q.quote(append(t.data, q.frame.before...), text), q.frame.after...)
			t.end()
		}
	}
	return append(runs, t.choose(q.index))
}
