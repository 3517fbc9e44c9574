package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gridtruth/gridtruth/env"
)

// Estimate is a statistic with its 95% interval. The bounds are NaN where it has none.
type Estimate struct{ Value, Low, High float64 }

// ExcludesZero reports whether the interval lies on one side of zero.
func (e Estimate) ExcludesZero() bool { return e.Low > 0 || e.High < 0 }

// Degenerate reports whether the interval has no width beyond the error of exact scores.
// Except in a band, that happens only when all seeds agree: it shows no spread, not certainty.
func (e Estimate) Degenerate() bool { return Same(e.Low, e.High) }

// Same reports whether two exact scores differ by no more than their error could explain.
func Same(a, b float64) bool {
	return a == b || math.Abs(a-b) <= 4e-9*min(math.Abs(a), math.Abs(b))
}

// Center is a way to average a sample.
type Center int

// The averages. Each one's number is the quarters of a sample that it cuts from each end.
const (
	ByMean Center = iota
	ByIQM
)

func (c Center) cut(n int) int { return int(c) * n / 4 }

// Of returns the average of a sample.
func (c Center) Of(sample []float64) float64 { return trimmedMean(sorted(sample), c.cut(len(sample))) }

func (c Center) String() string { return [...]string{"mean", "IQM"}[c] }

const tail = 0.025 // of a 95% interval, on each side

// resamples is fewer for large samples, whose intervals are narrow and cost the most.
func resamples(n int) int {
	if n > 200 {
		return 2000
	}
	return 10000
}

// tailFor widens the percentiles of a small sample, whose bootstrap is too narrow (Hesterberg, 2015).
func tailFor(n int) float64 {
	if n >= 20 {
		return tail
	}
	t := distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(tail)
	return distuv.UnitNormal.CDF(t * math.Sqrt(float64(n)/float64(n-1)))
}

// Interval returns the average with its percentile-bootstrap interval. Below LeastSeeds there is none: even
// the whole range of four seeds misses their median one time in eight. If so many seeds tie that the interval
// would have no width, it is widened to cover the mean's.
func (c Center) Interval(sample []float64) Estimate { return c.Intervals([][]float64{sample})[0] }

// Intervals is Interval for several samples, at much less than the cost of one call each.
func (c Center) Intervals(samples [][]float64) []Estimate { return c.intervals(samples, 1) }

// RoughIntervals is Intervals from a tenth of the resamples, which moves an end by about 2% of the width.
func (c Center) RoughIntervals(samples [][]float64) []Estimate { return c.intervals(samples, 10) }

func (c Center) intervals(samples [][]float64, thinning int) []Estimate {
	estimates := c.bootstrap(samples, thinning)
	var tied []int
	var tiedSamples [][]float64
	for i, sample := range samples {
		if !estimates[i].Degenerate() {
			continue
		}
		switch e, low, high := &estimates[i], floats.Min(sample), floats.Max(sample); {
		case low == high: // the resamples differ by rounding alone
			e.Low, e.High = e.Value, e.Value
		case math.IsInf(high-low, 0):
			e.Low, e.High = low, high
		default:
			tied, tiedSamples = append(tied, i), append(tiedSamples, sample)
		}
	}
	for at, mean := range ByMean.bootstrap(tiedSamples, thinning) { // which feels every seed
		e := &estimates[tied[at]]
		e.Low, e.High = min(e.Low, mean.Low), max(e.High, mean.High)
	}
	return estimates
}

// ShareIntervals returns the means of samples from 0 to 1, with intervals from a function such as
// ByMean.Intervals. A few seeds may well hold no collapse, so the lower end is that of the sample with one more
// seed at 0, and the upper end with one more at 1. It has width where seeds agree.
func ShareIntervals(samples [][]float64, intervals func([][]float64) []Estimate) []Estimate {
	var padded [][]float64
	for _, sample := range samples {
		padded = append(padded, append([]float64{0}, sample...), append([]float64{1}, sample...))
	}
	bounds, estimates := intervals(padded), make([]Estimate, len(samples))
	for i, sample := range samples {
		mean := ByMean.Of(sample)
		if estimates[i] = (Estimate{mean, math.NaN(), math.NaN()}); len(sample) >= LeastSeeds {
			estimates[i].Low, estimates[i].High = min(bounds[2*i].Low, mean), max(bounds[2*i+1].High, mean)
		}
	}
	return estimates
}

// Band returns pointwise percentile-bootstrap intervals to draw around a curve, given a sample
// for each point. It takes a tenth of the resamples, as a pixel is coarser than a printed digit.
func (c Center) Band(samples [][]float64) []Estimate { return c.bootstrap(samples, 10) }

// bootstrap resamples ranks rather than values, so samples of one size share their draws and
// no resample needs sorting.
func (c Center) bootstrap(samples [][]float64, thinning int) []Estimate {
	estimates := make([]Estimate, len(samples))
	bySize := map[int][]int{}
	for i, sample := range samples {
		bySize[len(sample)] = append(bySize[len(sample)], i)
	}
	for n, members := range bySize {
		width, cut := len(members), c.cut(n)
		byRank := make([]float64, n*width) // [rank][member]
		for column, i := range members {
			ascending := sorted(samples[i])
			estimates[i] = Estimate{trimmedMean(ascending, cut), math.NaN(), math.NaN()}
			for rank, x := range ascending {
				byRank[rank*width+column] = x
			}
		}
		if n < LeastSeeds {
			continue
		}
		count, tail := max(resamples(n)/thinning, 400), tailFor(n)
		averages := resampleRanks(byRank, n, cut, count)
		for column, i := range members {
			estimates[i].bound(averages[column*count:][:count], tail)
		}
	}
	return estimates
}

// resampleRanks returns the trimmed means, [member][resample], of a table [rank][member].
func resampleRanks(byRank []float64, n, cut, count int) []float64 {
	width := len(byRank) / n
	averages, sums := make([]float64, width*count), make([]float64, width)
	draws, stream := make([]int, n), env.NewStream(0, "bootstrap")
	terms := make([]weightedRank, n)
	for resample := range count {
		draw(draws, &stream)
		sumRanks(sums, byRank, trim(terms, draws, cut))
		for column, sum := range sums {
			averages[column*count+resample] = sum / float64(n-2*cut)
		}
	}
	return averages
}

// weightedRank is a rank, and how often a resample has it.
type weightedRank struct{ rank, weight int }

// trim lists in terms the ranks that a resample still has once cut draws are gone from each end.
func trim(terms []weightedRank, draws []int, cut int) []weightedRank {
	kept, seen := 0, 0
	for rank, times := range draws {
		weight := min(seen+times, len(draws)-cut) - max(seen, cut)
		terms[kept] = weightedRank{rank, weight}
		kept += min(max(weight, 0), 1) // an `if` here would be mispredicted for every third rank
		seen += times
	}
	return terms[:kept]
}

// sumRanks sets each member's weighted sum over a table [rank][member]. There is one way for any number
// of members, so that a sample's interval does not depend on its company, even in the last bit.
func sumRanks(sums, byRank []float64, terms []weightedRank) {
	clear(sums)
	for _, term := range terms {
		floats.AddScaled(sums, float64(term.weight), byRank[term.rank*len(sums):][:len(sums)])
	}
}

// draw counts how often each seed is taken in one resample.
func draw(times []int, stream *env.Stream) {
	clear(times)
	for range times {
		times[stream.IntN(len(times))]++
	}
}

// bound sets the interval from resampled statistics, which it reorders.
func (e *Estimate) bound(statistics []float64, tail float64) {
	e.Low = min(quantileInPlace(statistics, tail), e.Value)
	e.High = max(quantileInPlace(statistics, 1-tail), e.Value)
}
