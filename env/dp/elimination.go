package dp

import (
	"context"
	"math"
	"slices"
)

// factors are the sparse LU factors of a chain's equations, by position in a pattern.
type factors struct {
	*pattern
	upper, lower []float64 // by link: k → later, divided by k's pivot; and later → k
	pivot, end   []float64

	row, column     []float64 // dense, for the position in hand
	cursor          []int32   // by eliminated position: its next link to be used
	waiting, behind []int32   // lists of the positions (plus 1) whose next link is k
}

// load copies a graph's weights into the pattern.
func (f *factors) load(p *pattern, g *graph) {
	n := p.states()
	if f.pattern != p {
		*f = factors{
			pattern: p, upper: make([]float64, len(p.to)), lower: make([]float64, len(p.to)),
			pivot: make([]float64, n), end: make([]float64, n), row: make([]float64, n), column: make([]float64, n),
			cursor: make([]int32, n), waiting: make([]int32, n), behind: make([]int32, n),
		}
	}
	clear(f.upper)
	clear(f.lower)
	clear(f.waiting)
	for s, i := range p.position {
		for edge := g.first[s]; edge < g.first[s+1]; edge++ {
			early, late, side := i, p.position[g.to[edge]], f.upper
			if early > late {
				early, late, side = late, early, f.lower
			}
			link, _ := slices.BinarySearch(p.from(early), late)
			side[int(p.first[early])+link] = g.weight[edge]
		}
	}
}

// gather adds to position k's row and column every path through earlier positions. It returns
// the weight of those paths that end, and of those that come back to k.
func (f *factors) gather(k int32) (ended, returned float64) {
	row, column := f.row, f.column[:len(f.row)]
	for link := f.first[k]; link < f.first[k+1]; link++ {
		row[f.to[link]], column[f.to[link]] = f.upper[link], f.lower[link]
	}
	for next := f.waiting[k]; next > 0; {
		m := next - 1
		next = f.behind[m]
		link := f.cursor[m]
		in, out := f.lower[link], f.upper[link]
		ended += in * f.end[m]
		returned += in * out
		if in != 0 || out != 0 {
			links := f.to[link+1 : f.first[m+1]]
			upper, lower := f.upper[link+1:][:len(links)], f.lower[link+1:][:len(links)]
			for i, later := range links {
				row[later] += in * upper[i]
				column[later] += out * lower[i]
			}
		}
		f.enqueue(m, link+1)
	}
	return ended, returned
}

// store finishes position k.
func (f *factors) store(k int32, pivot float64) {
	f.pivot[k] = pivot
	for link := f.first[k]; link < f.first[k+1]; link++ {
		f.upper[link], f.lower[link] = f.row[f.to[link]]/pivot, f.column[f.to[link]]
	}
	f.enqueue(k, f.first[k])
}

func (f *factors) enqueue(m, link int32) {
	if link < f.first[m+1] {
		later := f.to[link]
		f.cursor[m], f.behind[m], f.waiting[later] = link, f.waiting[later], m+1
	}
}

// factor eliminates a chain that ends from every state, in the manner of Grassmann, Taksar and
// Heyman: a pivot is the sum of the ways to leave, never 1 minus the way to stay. With no
// subtraction, every entry keeps its relative accuracy however nearly the chain is trapped.
func (f *factors) factor(ctx context.Context, p *pattern, c *chain) error {
	f.load(p, &c.graph)
	for k, s := range p.order {
		if k%64 == 63 && ctx.Err() != nil {
			return ctx.Err()
		}
		ended, _ := f.gather(int32(k))
		ended += c.end[s]
		pivot := ended
		for _, later := range p.from(int32(k)) {
			pivot += f.row[later]
		}
		if pivot < tiny {
			pivot, ended = tiny, tiny // see divide
		}
		f.end[k] = ended / pivot
		f.store(int32(k), pivot)
	}
	return nil
}

// divide returns x/pivot. A pivot that underflowed belongs to a trap left less than once in 10²⁹⁰
// rounds: what a round pays then counts as infinite, and if it pays nothing the value is unknown.
func divide(x, pivot float64) float64 {
	switch {
	case pivot > tiny:
		return x / pivot
	case math.Abs(x) > 1e-100:
		return x * math.Inf(1)
	}
	return math.NaN()
}

// solve overwrites b with the x of x = b + Wx or, if transposed, of x = b + Wᵀx.
func (f *factors) solve(b []float64, transposed bool) {
	x, forward, backward := f.row, f.lower, f.upper
	if transposed {
		forward, backward = backward, forward
	}
	for k, s := range f.order {
		x[k] = b[s]
	}
	for k := range x {
		if !transposed {
			x[k] = divide(x[k], f.pivot[k])
		}
		for link := f.first[k]; link < f.first[k+1]; link++ {
			if w := forward[link]; w != 0 { // x may be infinite
				x[f.to[link]] += w * x[k]
			}
		}
	}
	for k := len(x) - 1; k >= 0; k-- {
		sum := x[k]
		for link := f.first[k]; link < f.first[k+1]; link++ {
			if w := backward[link]; w != 0 {
				sum += w * x[f.to[link]]
			}
		}
		if transposed && sum != 0 {
			sum = divide(sum, f.pivot[k])
		}
		x[k], b[f.order[k]] = sum, sum
	}
}

// factorBytes returns the memory that load takes.
func (p *pattern) factorBytes() int64 { return 16*int64(len(p.to)) + 44*int64(p.states()) }
