package profile

import (
	"math"
	"slices"
	"strconv"

	"github.com/inlay/inlay/internal/column"
)

// maxCells leaves at least a few dozen cells after the largest step of widening.
const maxCells = 1024

// grid counts values in equal cells, numbered from the one that starts at zero. When the values
// outgrow it, neighbouring cells are joined, so counts stay exact without a second pass.
type grid struct {
	first  int64
	counts []int64
}

func floorDiv(x, by int64) int64 { return x/by + (x%by)>>63 }

// fits reports whether the grid can take in the cells from low to high.
func (g *grid) fits(low, high int64) bool {
	if len(g.counts) > 0 {
		low, high = min(low, g.first), max(high, g.last())
	}
	return uint64(high-low) < maxCells
}

func (g *grid) last() int64 { return g.first + int64(len(g.counts)) - 1 }

func (g *grid) extend(low, high int64) {
	if len(g.counts) == 0 {
		g.first = low
	}
	if low < g.first {
		g.first, g.counts = low, slices.Insert(g.counts, 0, make([]int64, g.first-low)...)
	}
	g.counts = append(g.counts, make([]int64, max(high-g.first+1-int64(len(g.counts)), 0))...)
}

// joined returns the grid whose cells are each several of g's.
func (g *grid) joined(cells int64) (wider grid) {
	if len(g.counts) > 0 {
		wider.extend(floorDiv(g.first, cells), floorDiv(g.last(), cells))
	}
	for i, n := range g.counts {
		wider.counts[floorDiv(g.first+int64(i), cells)-wider.first] += n
	}
	return wider
}

// bins joins a round number of cells into each of at most limit bins. edge is where a cell starts.
func (g *grid) bins(limit int, round []int64, edge func(cell int64) Value) (bins []Bin) {
	if limit < 2 { // values on both sides of zero always take two
		return nil
	}
	for scale := int64(1); ; scale *= 10 {
		for _, cells := range round {
			cells *= scale
			if wider := g.joined(cells); len(wider.counts) <= limit {
				for i, n := range wider.counts {
					start := (wider.first + int64(i)) * cells
					bins = append(bins, Bin{edge(start), edge(start + cells), n})
				}
				return bins
			}
		}
	}
}

// tickHistogram has cells of a round number of ticks: powers of ten, or units of the clock.
type tickHistogram struct {
	grid
	width int64
	steps []int64 // the factors of the next widths; ten after those
}

func newTickHistogram(t column.Type) tickHistogram {
	h := tickHistogram{width: 1}
	if t.Unit != 0 {
		h.steps = append(slices.Repeat([]int64{10}, 3*int(t.Unit)), 10, 6, 10, 6, 24)
	}
	return h
}

func (h *tickHistogram) add(ticks, weights []int64, low, high int64) {
	for !h.fits(floorDiv(low, h.width), floorDiv(high, h.width)) {
		step := int64(10)
		if len(h.steps) > 0 {
			step, h.steps = h.steps[0], h.steps[1:]
		}
		h.grid, h.width = h.joined(step), h.width*step
	}
	h.extend(floorDiv(low, h.width), floorDiv(high, h.width))
	for i, tick := range ticks {
		h.counts[floorDiv(tick, h.width)-h.first] += weights[i]
	}
}

func (h *tickHistogram) bins(limit int, value func(tick int64) Value) []Bin {
	round := []int64{1, 2, 5}
	if len(h.steps) > 0 && len(h.steps) <= 4 { // cells from ten seconds to an hour
		round = []int64{1, 2, 3, 6, 12, 24, 48, 72, 144, 288, 720}
	}
	return h.grid.bins(limit, round, func(cell int64) Value {
		switch {
		case cell > math.MaxInt64/h.width:
			return value(math.MaxInt64)
		case cell < math.MinInt64/h.width:
			return value(math.MinInt64)
		}
		return value(cell * h.width)
	})
}

// floatHistogram has cells of a power of ten. Their edges are the doubles nearest to
// those decimals, so that 0.29 lies in the cell that starts at 0.29.
type floatHistogram struct {
	grid
	started  bool
	exponent int
	edges    []float64 // of the cells, and the end of the last
}

// finestExponent is that of the narrowest cell whose inverse is a double.
const finestExponent = -300

func (h *floatHistogram) edge(cell int64) float64 {
	text := strconv.AppendInt(append(strconv.AppendInt(make([]byte, 0, 32), cell, 10), 'e'), int64(h.exponent), 10)
	x, _ := strconv.ParseFloat(string(text), 64) // past the range of doubles, infinity is the edge
	return x
}

func (h *floatHistogram) cellOf(x float64) int64 {
	cell := int64(math.Floor(x / math.Pow10(h.exponent)))
	if x < h.edge(cell) {
		return cell - 1
	} else if x >= h.edge(cell+1) {
		return cell + 1
	}
	return cell
}

// add leaves out infinities and NaN. low and high bound the other values.
func (h *floatHistogram) add(floats []float64, weights []int64, low, high float64) {
	if low > high {
		return
	}
	if !h.started {
		h.started, h.exponent = true, finestExponent
	}
	// Twelve digits keep the edges distinct, and the guess at a cell within one of the truth.
	for largest := max(-low, high); largest/math.Pow10(h.exponent) > 1e12 || !h.fits(h.cellOf(low), h.cellOf(high)); {
		h.grid, h.exponent, h.edges = h.joined(10), h.exponent+1, nil
	}
	if h.extend(h.cellOf(low), h.cellOf(high)); len(h.edges) != len(h.counts)+1 {
		h.edges = h.edges[:0]
		for i := range int64(len(h.counts) + 1) {
			h.edges = append(h.edges, h.edge(h.first+i))
		}
	}
	inverse, first, last := math.Pow10(-h.exponent), float64(h.first), len(h.counts)-1
	for i, x := range floats {
		if x >= low && x <= high {
			cell := min(max(int(x*inverse-first), 0), last)
			if x < h.edges[cell] {
				cell--
			} else if x >= h.edges[cell+1] {
				cell++
			}
			h.counts[cell] += weights[i]
		}
	}
}

func (h *floatHistogram) bins(limit int) []Bin {
	return h.grid.bins(limit, []int64{1, 2, 5}, func(cell int64) Value { return double(h.edge(cell)) })
}
