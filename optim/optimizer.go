// Package optim holds the numerical methods of training: schedules, gradient optimisers,
// conjugate gradient and line search. Parameters are one flat []float32.
package optim

import (
	"math"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// Method is a gradient optimiser. Each follows PyTorch's formula and default decay rates.
type Method string

// The methods.
const (
	Adam    Method = "adam"
	RMSprop Method = "rmsprop"
	SGD     Method = "sgd"
)

// Optimizer descends a gradient. Its exported fields are its whole state.
type Optimizer struct {
	Steps        int64
	Mean, Square []float32 // moving averages of the gradient and of its square; nil for SGD

	method  Method
	epsilon float64
}

// NewOptimizer returns an optimiser for size parameters. Epsilon is added to √Square.
func NewOptimizer(method Method, size int, epsilon float64) *Optimizer {
	o := &Optimizer{method: method, epsilon: epsilon}
	switch method {
	case Adam, RMSprop:
		o.Mean, o.Square = simd.Alloc(size), simd.Alloc(size)
	case SGD:
	default:
		panic("optim: unknown method " + method)
	}
	return o
}

// Step moves params against grad, scaled down to a norm of at most maxNorm (+Inf for no
// clipping). It returns the norm before clipping, and leaves grad as it is.
func (o *Optimizer) Step(params, grad []float32, rate, maxNorm float64) (norm float64) {
	norm = Norm(grad)
	clip := min(1, maxNorm/(norm+1e-6))
	o.Steps++
	switch o.method {
	case Adam:
		const decay1, decay2 = 0.9, 0.999
		unbias1, unbias2 := unbias(decay1, o.Steps), math.Sqrt(unbias(decay2, o.Steps))
		simd.Adam(params, grad, o.Mean, o.Square, decay1, decay2, clip, rate*unbias2/unbias1, o.epsilon*unbias2)
	case RMSprop: // Adam with no momentum and no bias correction
		simd.Adam(params, grad, o.Mean, o.Square, 0, 0.99, clip, rate, o.epsilon)
	case SGD:
		simd.AddScaled(params, params, grad, float32(-rate*clip))
	}
	return norm
}

// unbias returns 1 − decayᵗ.
func unbias(decay float64, t int64) float64 {
	if float64(t)*(1-decay) > 40 { // the power is lost in rounding, and slow to compute
		return 1
	}
	return 1 - math.Pow(decay, float64(t))
}

// Norm returns ‖x‖₂, which is finite whenever x is.
func Norm(x []float32) float64 {
	sum := simd.Dot(x, x)
	if math.IsInf(sum, 0) { // a float32 partial sum overflowed
		sum = 0
		for _, value := range x {
			sum += float64(value) * float64(value)
		}
	}
	return math.Sqrt(sum)
}
