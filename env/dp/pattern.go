package dp

import (
	"context"
	"slices"
)

// maxFill limits a factorisation to about 800 MB, at 20 bytes an entry.
const maxFill = 40 << 20

// pattern is an order in which to eliminate states, and the links that doing so fills in.
type pattern struct {
	graph            // over positions: from(k) lists, in order, the later ones that k is linked to either way
	order    []int32 // by position: its state
	position []int32 // by state
	work     float64 // roughly, the multiplications in one factorisation
}

// newPattern plans the elimination of any chain whose edges are among g's. It returns nil if
// the fill would pass maxFill.
func newPattern(ctx context.Context, g *graph) (*pattern, error) {
	n := g.states()
	both := [2]*graph{g, g.reversed()}
	order, err := dissect(ctx, both)
	if err != nil {
		return nil, err
	}
	p := &pattern{graph: graph{first: make([]int32, n+1)}, order: order, position: make([]int32, n)}
	for k, s := range order {
		p.position[s] = int32(k)
	}
	// A position inherits the links of its children: those whose first link it is.
	// All three hold a position plus 1, so that 0 is none.
	child, sibling, linked := make([]int32, n), make([]int32, n), make([]int32, n)
	for k := range int32(n) {
		link := func(later int32) {
			if later > k && linked[later] != k+1 {
				linked[later] = k + 1
				p.to = append(p.to, later)
			}
		}
		for _, g := range both {
			for _, s := range g.from(order[k]) {
				link(p.position[s])
			}
		}
		for c := child[k]; c > 0; c = sibling[c-1] {
			for _, later := range p.from(c - 1) {
				link(later)
			}
		}
		if len(p.to) > maxFill || ctx.Err() != nil {
			return nil, ctx.Err()
		}
		p.first[k+1] = int32(len(p.to))
		links := p.from(k)
		slices.Sort(links)
		if len(links) > 0 {
			sibling[k], child[links[0]] = child[links[0]], k+1
		}
		p.work += float64(len(links)+3) * float64(len(links)+3)
	}
	return p, nil
}

// dissect orders states by nested dissection: the middle level of a breadth-first search cuts
// a region in two and is eliminated after both halves. An n-state grid then costs n^1.5, not n².
func dissect(ctx context.Context, both [2]*graph) ([]int32, error) {
	const unseen, placed, leaf = 0, -1, 4
	n := both[0].states()
	order, level, region := make([]int32, 0, n), make([]int32, n), make([]int32, 0, n)
	search := func(root int32) {
		for _, s := range region {
			level[s] = min(level[s], unseen)
		}
		region, level[root] = append(region[:0], root), 1
		for i := 0; i < len(region); i++ {
			for _, g := range both {
				for _, next := range g.from(region[i]) {
					if level[next] == unseen {
						region, level[next] = append(region, next), level[region[i]]+1
					}
				}
			}
		}
	}
	for root := range int32(n) {
		for level[root] != placed {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			search(root)
			search(region[len(region)-1]) // from the rim, where the levels are narrowest
			depth := level[region[len(region)-1]]
			middle := min(level[region[len(region)/2]], depth-1)
			for _, s := range region {
				if level[s] == middle || len(region) <= leaf || depth <= 2 {
					order, level[s] = append(order, s), placed
				}
			}
		}
	}
	slices.Reverse(order)
	return order, nil
}
