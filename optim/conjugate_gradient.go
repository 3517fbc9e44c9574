package optim

import (
	"math"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// ConjugateGradient solves A·x = b for a positive semi-definite A that is known only by its
// products. It holds the work vectors, so that Solve allocates nothing.
type ConjugateGradient struct {
	residual, direction, product []float32
}

// NewConjugateGradient returns a solver for size unknowns.
func NewConjugateGradient(size int) *ConjugateGradient {
	return &ConjugateGradient{simd.Alloc(size), simd.Alloc(size), simd.Alloc(size)}
}

// Solve starts from x = 0 and returns ‖b − A·x‖₂. It stops after maxSteps, once that residual
// is at most 1e-5, or where A has no curvature left to follow. multiply sets dst = A·v.
func (c *ConjugateGradient) Solve(x []float32, multiply func(dst, v []float32), b []float32, maxSteps int) float64 {
	clear(x)
	copy(c.residual, b)
	copy(c.direction, b)
	size := simd.Dot(b, b)
	for step := 0; step < maxSteps && size > 1e-10; step++ {
		multiply(c.product, c.direction)
		length := size / simd.Dot(c.direction, c.product)
		if !(length > 0 && length < math.MaxFloat32) {
			break
		}
		simd.AddScaled(x, x, c.direction, float32(length))
		simd.AddScaled(c.residual, c.residual, c.product, float32(-length))
		previous := size
		size = simd.Dot(c.residual, c.residual)
		simd.AddScaled(c.direction, c.residual, c.direction, float32(size/previous))
	}
	return math.Sqrt(size)
}
