package render

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// More than mostUnbundled fields are joined bundleSize at a time. Joined all at once, their
// pieces would leave the cache before their turn, and each field would need buffers of its own.
const mostUnbundled, bundleSize = 256, 32

// bundle formats adjacent fields as one run.
type bundle struct {
	*planner
	members nodes
	cells   joined
}

func (p *planner) bundled(fields nodes) nodes {
	if len(fields) <= mostUnbundled {
		return fields
	}
	var bundles nodes
	for members := range slices.Chunk(fields, bundleSize) {
		bundles = append(bundles, &bundle{planner: p, members: members})
	}
	return bundles
}

func (b *bundle) format(runs []run, strip []column.Vector) []run {
	b.swapPieces()
	b.cells.load(b.members, strip, "")
	b.swapPieces()
	return append(runs, b.cells.choose(b.sequence(b.cells.count())))
}

// swapPieces lends the members the tables that all bundles share, or takes them back.
func (b *bundle) swapPieces() {
	for i, member := range b.members {
		if l, is := member.(*leaf); is {
			l.pieces, b.shared[i] = b.shared[i], l.pieces
		}
	}
}
