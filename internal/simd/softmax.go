package simd

import "math"

// LogSoftmax sets each row of dst to the log-probabilities of that row of logits. scratch is as long as dst.
func LogSoftmax(dst, logits, scratch []float32, cols int) {
	// Most worlds have four actions. Their kernel gives the plain loop's bytes, or says that it might not.
	fast := active.logSoftmaxOfFour != nil && cols == 4 && len(dst) >= 16 && &dst[0] != &logits[0]
	if !fast || active.logSoftmaxOfFour(dst, logits[:len(dst)]) {
		plainLogSoftmax(dst, logits, scratch[:len(dst)], cols)
	}
}

func plainLogSoftmax(dst, logits, weights []float32, cols int) {
	for at := 0; at < len(dst); at += cols {
		row, shifted := logits[at:at+cols], dst[at:at+cols]
		top := row[0]
		for _, logit := range row[1:] {
			top = max(top, logit)
		}
		for i, logit := range row {
			shifted[i] = logit - top
		}
	}
	Exp(weights, dst)
	for at := 0; at < len(dst); at += cols {
		sum := 0.0
		for _, weight := range weights[at : at+cols] {
			sum += float64(weight)
		}
		logSum, row := float32(math.Log(sum)), dst[at:at+cols]
		for i := range row {
			row[i] -= logSum
		}
	}
}
