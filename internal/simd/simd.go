// Package simd holds the float32 kernels that networks run on, and float64 ones for scoring and initialisation.
//
// The widest path that the processor has is chosen at start-up. AVX2 and AVX-512 give the same
// bytes; the portable and NEON paths round differently. On every path a result depends only on
// its own inputs, never on its place in a slice or on the other rows of a matrix.
//
// In the vector functions, inputs must be at least as long as dst, and may be dst itself.
package simd

import (
	"fmt"
	"os"
	"strings"
)

//go:generate go run -C generate . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd

// path is one implementation of every kernel.
type path struct {
	name string

	activations [3]activationKernels // by Activation

	exp, flush func(dst, x []float32)
	chain      func(steps []chainStep, from, count int) (undefined bool)
	scale      func(dst, x []float32, factor float32)
	addScaled  func(dst, x, y []float32, factor float32)
	adam       func(weights, grad, mean, square []float32, decay1, gain1, decay2, gain2, clip, rate, epsilon float32)
	clearRows  func(table []float32, rows []int32, cols int)
	addRows    func(table, matrix []float32, rows []int32, cols int)
	dot        func(x, y []float32) float64
	hasNaN     func(x []float32) bool
	transpose  func(dst, src []float32, rows, cols int)
	band       func(dst, x, total, entries []float64, offsets []int32, first int, floor float64)
	project    func(block []Lanes, last, next []float64, along *Lanes)
	combine    func(dst *Wide, rows []Wide, terms []Term)

	logSoftmaxOfFour func(dst, logits []float32) (doubtful bool) // for four rows or more; may be nil

	heads  map[int]headKernels // by outputs
	sparse []sparseFamily      // widest first; nil for the plain loops
	tiles  []tileFamily        // widest first; columns that none covers go to the plain loop
}

// paths lists what this processor can run, the fastest first.
var paths = append(hardwarePaths(), portable)

var active, errForced = choose(os.Getenv("GRIDTRUTH_SIMD"))

func choose(forced string) (path, error) {
	var names []string
	for _, p := range paths {
		if forced == "" || strings.EqualFold(forced, p.name) {
			return p, nil
		}
		names = append(names, p.name)
	}
	return paths[0], fmt.Errorf("GRIDTRUTH_SIMD is %q, but this processor runs only: %s",
		forced, strings.Join(names, ", "))
}

// Path names the kernels in use: avx512, avx2, neon or portable.
func Path() string { return active.name }

// Err reports a GRIDTRUTH_SIMD that names no path that this processor can run.
func Err() error { return errForced }
