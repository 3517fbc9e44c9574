package simd

import "unsafe"

// Alloc returns n zeros that start on a cache line, so that no vector load straddles two.
func Alloc(n int) []float32 {
	padded := make([]float32, n+15)
	skip := int(-uintptr(unsafe.Pointer(&padded[0])) % 64 / 4)
	return padded[skip : skip+n : skip+n]
}

// Scale sets dst[i] = factor·x[i].
func Scale(dst, x []float32, factor float32) { active.scale(dst, x[:len(dst)], factor) }

// AddScaled sets dst[i] = x[i] + factor·y[i].
func AddScaled(dst, x, y []float32, factor float32) {
	active.addScaled(dst, x[:len(dst)], y[:len(dst)], factor)
}

// Exp sets dst[i] = exp(min(x[i], 88)), and to 0 below −87, so it is never infinite or denormal.
func Exp(dst, x []float32) { active.exp(dst, x[:len(dst)]) }

// Flush copies x, with 0 for what is smaller in magnitude than 2⁻⁶⁰. Products of such
// numbers are denormal, and some processors are a hundred times slower on those.
func Flush(dst, x []float32) { active.flush(dst, x[:len(dst)]) }

// Dot returns Σ x[i]·y[i]. Partial sums may be float32.
func Dot(x, y []float32) float64 { return active.dot(x, y[:len(x)]) }

// HasNaN reports whether any x[i] is NaN.
func HasNaN(x []float32) bool { return active.hasNaN(x) }

// Transpose sets dst, cols × rows, to the transpose of src, rows × cols. They must not overlap.
func Transpose(dst, src []float32, rows, cols int) {
	if rows == 1 || cols == 1 {
		copy(dst[:rows*cols], src[:rows*cols])
		return
	}
	active.transpose(dst[:rows*cols], src[:rows*cols], rows, cols)
}

// Adam takes one step of Adam in one pass. The caller folds bias correction into rate and epsilon.
//
//	g = clip·grad
//	mean = decay1·mean + (1 − decay1)·g
//	square = decay2·square + (1 − decay2)·g²
//	weights −= rate·mean / (√square + epsilon)
//
// A moment that decays into the denormals becomes 0.
func Adam(weights, grad, mean, square []float32, decay1, decay2, clip, rate, epsilon float64) {
	n := len(weights)
	active.adam(weights, grad[:n], mean[:n], square[:n],
		float32(decay1), float32(1-decay1), float32(decay2), float32(1-decay2),
		float32(clip), float32(rate), float32(epsilon))
}
