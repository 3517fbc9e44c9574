package nets

import (
	"slices"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// fused returns a loss's program with its element-wise steps merged into chains, each of which is one kernel
// call. To make them long, it takes every other step first whose operands are ready. No result changes.
func (p program) fused() (merged program) {
	waiting := slices.Clone(p)
	// take removes, in order, the wanted instructions that wait for none of the rest.
	take := func(wanted func(step instruction) bool) (taken program) {
		var rest program
		for _, step := range waiting {
			feeds := func(earlier instruction) bool { return slices.Contains(step.in, earlier.out) }
			if wanted(step) && !slices.ContainsFunc(rest, feeds) {
				taken = append(taken, step)
			} else {
				rest = append(rest, step)
			}
		}
		waiting = rest
		return taken
	}
	for len(waiting) > 0 {
		merged = append(merged, take(func(step instruction) bool { return !step.chains() })...)
		if len(waiting) > 0 {
			shape := waiting[0].out
			parts := take(func(step instruction) bool {
				return step.chains() && step.out.rows == shape.rows && step.out.cols == shape.cols
			})
			for i := range parts {
				parts[i].chain = parts[i : i+1].chain()
			}
			merged = append(merged, instruction{out: shape, chain: parts.chain(), parts: parts})
		}
	}
	return merged
}

// chains reports whether the instruction is an operation of a chain, and has no kernel of its own.
func (step instruction) chains() bool { return step.run == nil }

func (p program) chain() *simd.Chain {
	var chain simd.Chain
	for _, step := range p {
		chain.Append(step.operation, step.out.data, step.in[0].data, step.in[len(step.in)-1].data)
	}
	return &chain
}
