// Package stats holds the statistics of a study. A sample has one number for each seed.
//
// Samples may hold infinities: a run that diverged, or whose policy is worth −∞, stays in its
// sample at the bad end. They must not hold NaN. No function changes its arguments, and every
// resampling has a fixed stream, so the same sample always gives the same answer.
package stats

import (
	"math"
	"slices"
)

// Mean returns the mean, or NaN for an empty sample.
func Mean(sample []float64) float64 {
	sum := 0.0
	for _, x := range sample {
		sum += x
	}
	return sum / float64(len(sample))
}

// IQM returns the interquartile mean: the mean without the ⌊n/4⌋ lowest and highest values,
// as in rliable and SciPy's trim_mean.
func IQM(sample []float64) float64 { return trimmedMean(sorted(sample), len(sample)/4) }

// trimmedMean stays within the values it averages, which a rounded sum of equal values may not.
func trimmedMean(ascending []float64, cut int) float64 {
	kept := ascending[cut : len(ascending)-cut]
	if len(kept) == 0 {
		return math.NaN()
	}
	return min(max(Mean(kept), kept[0]), kept[len(kept)-1])
}

// Quantile interpolates between order statistics as NumPy does. It is NaN for an empty sample.
func Quantile(sample []float64, p float64) float64 { return quantileInPlace(slices.Clone(sample), p) }

// IQR returns the distance between the quartiles.
func IQR(sample []float64) float64 { return difference(Quantile(sample, 0.75), Quantile(sample, 0.25)) }

// CVaR returns the mean of the values at or below the quantile tail.
func CVaR(sample []float64, tail float64) float64 {
	limit := Quantile(sample, tail)
	return Mean(slices.DeleteFunc(slices.Clone(sample), func(x float64) bool { return x > limit }))
}

func sorted(sample []float64) []float64 {
	ascending := slices.Clone(sample)
	slices.Sort(ascending)
	return ascending
}

// difference is a − b, where two runs at the same infinity tie.
func difference(a, b float64) float64 {
	if a == b {
		return 0
	}
	return a - b
}

func quantileInPlace(values []float64, p float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	whole, fraction := math.Modf(p * float64(len(values)-1))
	rank := int(whole)
	partitionAt(values, rank)
	below := values[rank]
	if fraction == 0 || math.IsInf(below, 0) {
		return below
	}
	return below + fraction*(slices.Min(values[rank+1:])-below)
}

// partitionAt puts the value of a rank in its sorted place, with none greater before it and
// none smaller after (Hoare's selection). Sorting instead would be most of a bootstrap's time.
func partitionAt(values []float64, rank int) {
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[low+(high-low)/2], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < rank {
			low = i
		}
		if rank < i {
			high = j
		}
	}
}
