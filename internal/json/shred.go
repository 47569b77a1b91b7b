package json

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
)

// shredder parses records straight into the columns of a batch. It is for one goroutine.
// After a fault the batch is of no use.
type shredder struct {
	observer
	root  *node
	nodes []*node
	batch *column.Batch
	final bool // the plan will not be revised
	// padded are the fields whose quoted numbers have lost zeros in front.
	padded []*column.Field
}

// route is the fast way for a node's usual values.
type route uint8

const (
	routeGeneral route = iota
	routeInt
	routeDouble
	routeString
	routeBool
	routeStruct
	routeList
	routeMap
)

// node is a field, and what a shredder has learnt of how it is written.
type node struct {
	route    route
	guessed  bool
	repeated bool  // the field lies in a list or map
	def      uint8 // of the field
	vector   *column.Vector
	stamp    uint64 // of the last object that had this member
	after    step   // what followed this member last time
	opening  step   // how this object began last time
	tally           // of a guessed field

	field    *column.Field
	depth    int // the objects and arrays around it
	children []*node
	byName   map[string]*node
	keys     keySet
	parse    parse.Func
	initial  tally
}

// step is the text from one value to the next, such as `, "name": `, and the member that it
// leads to. Where the same bytes come again, comparing them replaces parsing them.
type step struct {
	words, masks [2]uint64
	size         int
	to           *node // nil for the end of the object
	text         []byte
}

// noStep matches no text.
var noStep = step{words: [2]uint64{1}}

func (s *step) learn(text []byte, to *node) {
	var head, mask [16]byte
	for i := range copy(head[:], text) {
		mask[i] = 0xff
	}
	le := binary.LittleEndian
	s.words, s.masks = [2]uint64{le.Uint64(head[:]), le.Uint64(head[8:])}, [2]uint64{le.Uint64(mask[:]), le.Uint64(mask[8:])}
	s.size, s.to, s.text = len(text), to, text
}

func newShredder(p *plan, w words) *shredder {
	s := &shredder{observer: observer{words: w}}
	s.root = s.newNode(p, p.root, 0)
	return s
}

func (s *shredder) newNode(p *plan, f *column.Field, depth int) *node {
	g, guessed := p.guesses[f]
	n := &node{
		field: f, depth: depth, guessed: guessed, initial: g.tally,
		repeated: f.Rep > 0, def: f.Def, after: noStep, opening: noStep,
	}
	s.nodes = append(s.nodes, n)
	for _, child := range f.Children {
		n.children = append(n.children, s.newNode(p, child, depth+1))
	}
	switch f.Kind {
	case column.Struct:
		n.route, n.byName = routeStruct, make(map[string]*node, len(n.children))
		for _, child := range n.children {
			n.byName[child.field.Name] = child
		}
	case column.List:
		n.route = routeList
	case column.Map:
		n.route = routeMap
	default:
		if n.parse = parse.For(f.Type); p.rounds && !guessed {
			n.parse = parse.Nearest(f.Type)
		}
		if len(s.nulls) == 0 {
			n.route = n.leafRoute()
		}
	}
	return n
}

// begin readies the shredder to add records from padded text to a batch.
func (s *shredder) begin(b *column.Batch, data []byte) {
	s.load(data, 0)
	s.batch = b
	for _, n := range s.nodes {
		n.tally = n.initial
		if n.field.Kind == column.Leaf {
			n.vector = &b.Columns[n.field.First]
		}
		// A long step refers to the text that it was learnt from.
		for _, st := range [...]*step{&n.after, &n.opening} {
			if st.size > 16 {
				*st = noStep
			}
		}
	}
}

// row reads one record.
func (s *shredder) row(i int) int {
	if s.data[i] != '{' {
		return s.record(s.skipped, i)
	}
	s.batch.Rows++
	return s.value(s.root, i, 0)
}

var errMisfit = errors.New("the value does not fit the type that the first rows gave; set one with --type")

// misfit reports a value that its field cannot hold.
func (s *shredder) misfit(n *node, at int, err error) int {
	s.fault = fault{at: at, err: err, field: n.field, guessed: n.guessed}
	return failed
}

func (s *shredder) object(n *node, i int, rep uint8) int {
	s.objects++
	data, stamp, seen := s.data, s.objects, 0
	for st := &n.opening; ; seen++ {
		text := (*[16]byte)(data[i:])
		differs := binary.LittleEndian.Uint64(text[:])&st.masks[0] ^ st.words[0] |
			(binary.LittleEndian.Uint64(text[8:])&st.masks[1] ^ st.words[1])
		if differs != 0 || st.size > 16 && !bytes.HasPrefix(data[i:], st.text) {
			if !s.relearn(n, st, i) {
				return failed
			}
		}
		i += st.size
		member := st.to
		if member == nil {
			break
		}
		if member.stamp == stamp {
			return s.fail(i, errRepeatedKey([]byte(member.field.Name)))
		}
		member.stamp, st = stamp, &member.after
		if i = s.value(member, i, rep); i == failed {
			return failed
		}
	}
	if seen < len(n.children) {
		return s.complete(n, i, rep, stamp, seen)
	}
	return i
}

// relearn parses the text at i that a step did not foresee.
func (s *shredder) relearn(n *node, st *step, i int) bool {
	key, next, more := s.member(i, st == &n.opening)
	if next == failed {
		return false
	}
	var member *node
	if more {
		if member = n.byName[string(key)]; member == nil {
			s.misfit(n, next, fmt.Errorf("the key %q is not in the schema", parse.Excerpt(key)))
			return false
		}
	}
	st.learn(s.data[i:next], member)
	return true
}

// complete adds NULL for the members that an object lacks.
func (s *shredder) complete(n *node, i int, rep uint8, stamp uint64, seen int) int {
	n.addObject(seen)
	if keys := len(n.children); n.guessed && seen > 0 && seen < n.initial.narrowest && keys > mostSparseKeys && seen*4 < keys && !s.final {
		return s.misfit(n, i, errMisfit) // The keys may be data after all.
	}
	for _, member := range n.children {
		if member.stamp != stamp && s.null(member, i, i, rep) == failed {
			return failed
		}
	}
	return i
}

// null adds a NULL for the text from at up to next.
func (s *shredder) null(n *node, at, next int, rep uint8) int {
	if !n.field.Nullable {
		return s.misfit(n, at, errors.New("the value is null or missing, but the column is required"))
	}
	s.batch.AddNull(n.field, rep)
	return next
}

func (s *shredder) list(n *node, i int, rep uint8) int {
	i, more := s.entry(i, true, ']')
	if !more {
		s.batch.AddEmpty(n.field, rep)
	}
	for element := n.children[0]; more; rep = element.field.Rep {
		if i = s.value(element, i, rep); i == failed {
			break
		}
		if s.data[i] == ',' && s.data[i+1] > ' ' && s.data[i+1] != ']' {
			i++
		} else {
			i, more = s.entry(i, false, ']')
		}
	}
	return i
}

func (s *shredder) entries(n *node, i int, rep uint8) int {
	n.keys.reset()
	key, i, more := s.member(i, true)
	if !more {
		s.batch.AddEmpty(n.field, rep)
	}
	for ; more; key, i, more = s.member(i, false) {
		if !n.keys.add(key) {
			return s.fail(i, errRepeatedKey(key))
		}
		if !s.key(n.children[0], key, i, rep) {
			return failed
		}
		if i = s.value(n.children[1], i, rep); i == failed {
			return failed
		}
		rep = n.field.Rep + 1
	}
	return i
}

// key adds the key of a map's entry. One of a nested type is JSON inside the string.
func (s *shredder) key(n *node, text []byte, at int, rep uint8) bool {
	if n.field.Kind == column.Leaf {
		return s.convert(n, text, at, at, rep) != failed
	}
	outer := s.data
	s.data = pad(bytes.Clone(text))
	ok := s.whole(n, rep)
	s.data, s.fault.at = outer, at
	return ok
}

// whole reads text that is one value and no more.
func (s *shredder) whole(n *node, rep uint8) bool {
	i := s.value(n, 0, rep)
	if i != failed && s.space(i) < s.end() {
		i = s.expected(s.space(i), "nothing after the value")
	}
	return i != failed
}

// CellParser reads JSON text, such as a CSV cell, as the value of one field.
// It is for one goroutine.
type CellParser struct {
	shredder *shredder
	text     []byte
}

// NewCellParser returns a parser for a top-level field of a schema.
func NewCellParser(f *column.Field) *CellParser {
	return &CellParser{shredder: newShredder(&plan{root: f}, words{})}
}

// Append adds a value to the field's columns in b, and does not count Rows.
// After an error the batch is of no use.
func (p *CellParser) Append(b *column.Batch, text []byte) error {
	s := p.shredder
	p.text = pad(append(p.text[:0], text...))
	if s.begin(b, p.text); !s.whole(s.root, 0) {
		return s.fault.err
	}
	return nil
}
