package dp

import (
	"context"
	"math"

	"github.com/gridtruth/gridtruth/env"
)

// roundSweeps is the length of one round of iteration, after which its progress is checked.
const roundSweeps = 160

// krylov solves x = b + Wx on a large chain: Gauss–Seidel sweeps, which always converge,
// accelerated by BiCGSTAB wherever that does better.
type krylov struct {
	kept, r, shadow, p, v, t []float64
}

// excess returns a candidate's residual as a multiple of what would be accepted.
type excess func(x []float64) float64

// solve improves x until its excess is at most 1, and reports whether that took at most the
// given number of sweeps.
func (k *krylov) solve(ctx context.Context, w *graph, b, x []float64, measure excess, sweeps int) (bool, error) {
	for _, vector := range []*[]float64{&k.kept, &k.r, &k.shadow, &k.p, &k.v, &k.t} {
		*vector = sized(*vector, len(x))
	}
	w.relax(b, x)
	left := measure(x)
	for round := 0; !(left <= 1); round++ {
		if round*roundSweeps >= sweeps || ctx.Err() != nil {
			return false, ctx.Err()
		}
		copy(k.kept, x)
		k.accelerate(ctx, w, b, x, 0.1/left)
		w.relax(b, x)
		after := measure(x)
		if after <= 1 || after < left/10 {
			left = after
			continue
		}
		if !(after < left) { // BiCGSTAB can break down where the chain drifts strongly
			copy(x, k.kept)
		}
		for i := 0; i < roundSweeps/16 && !(left <= 1); i++ {
			for j := 0; j < 8 && ctx.Err() == nil; j++ {
				w.relax(b, x)
			}
			left = measure(x)
		}
	}
	return true, nil
}

// accelerate runs BiCGSTAB on x = relax(b, x) for a round, or until the residual has shrunk by
// the given factor.
func (k *krylov) accelerate(ctx context.Context, w *graph, b, x []float64, shrink float64) {
	r, p, v, t := k.r, k.p, k.v, k.t
	apply := func(out, in []float64) {
		copy(out, in)
		w.relax(nil, out)
		for i, value := range in {
			out[i] = value - out[i]
		}
	}
	copy(r, x)
	w.relax(b, r)
	addScaled(r, -1, x)
	copy(k.shadow, r)
	copy(p, r)
	rho := dot(r, r)
	enough := rho * shrink * shrink
	for range roundSweeps / 4 {
		apply(v, p)
		alpha := rho / dot(k.shadow, v)
		if !env.Finite(alpha) || ctx.Err() != nil {
			return
		}
		addScaled(x, alpha, p)
		addScaled(r, -alpha, v)
		apply(t, r)
		omega := dot(t, r) / dot(t, t)
		if !env.Finite(omega) {
			return
		}
		addScaled(x, omega, r)
		addScaled(r, -omega, t)
		if dot(r, r) <= enough {
			return
		}
		previous := rho
		rho = dot(k.shadow, r)
		beta := rho / previous * alpha / omega
		for i := range p {
			p[i] = r[i] + beta*(p[i]-omega*v[i])
		}
	}
}

// relax sweeps x ← b + Wx in place, forwards and then backwards. A nil b is 0.
func (g *graph) relax(b, x []float64) {
	first, to, weight := g.first, g.to, g.weight[:len(g.to)]
	for _, step := range [2]int{1, -1} {
		for s := max(0, -step*(len(x)-1)); uint(s) < uint(len(x)); s += step {
			sum := 0.0
			if b != nil {
				sum = b[s]
			}
			for edge, last := first[s], first[s+1]; edge < last; edge++ {
				sum += weight[edge] * x[to[edge]]
			}
			if math.Abs(sum) < tiny {
				sum = 0
			}
			x[s] = sum
		}
	}
}

// defect returns |b + Wx − x| at one state.
func (g *graph) defect(b, x []float64, s int) float64 {
	sum := b[s]
	for edge := g.first[s]; edge < g.first[s+1]; edge++ {
		sum += g.weight[edge] * x[g.to[edge]]
	}
	return math.Abs(sum - x[s])
}

func dot(a, b []float64) float64 {
	var even, odd float64 // two chains of additions overlap
	b = b[:len(a)]
	for i := 1; i < len(a); i += 2 {
		even += a[i-1] * b[i-1]
		odd += a[i] * b[i]
	}
	if len(a)%2 == 1 {
		even += a[len(a)-1] * b[len(a)-1]
	}
	return even + odd
}

func addScaled(x []float64, factor float64, y []float64) {
	for i, value := range y[:len(x)] {
		x[i] += factor * value
	}
}
