package results

import (
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/stats"
	"github.com/gridtruth/gridtruth/experiments/verdict"
)

// Quantity is one final metric or measure of one group.
type Quantity struct {
	Group  *Group
	Metric agent.Metric
}

// Sample returns its value in each finished run that has one, with diverged runs at its bad end.
func (q Quantity) Sample() []float64 {
	sample := make([]float64, 0, len(q.Group.Runs))
	for _, run := range q.Group.Runs {
		if value := run.Counted(q.Metric); run.Status.Finished() && !math.IsNaN(value) {
			sample = append(sample, value)
		}
	}
	return sample
}

// Estimates returns the quantities' averages over seeds, with their intervals. Those of one call share
// their resamples, and the study keeps them for later calls. Calls may run in parallel.
func (s *Study) Estimates(quantities ...Quantity) []stats.Estimate {
	const batchSize = 128 // samples, whose resampled averages are all held at once
	estimates := make([]stats.Estimate, len(quantities))
	samples, lacking := make([][]float64, len(quantities)), map[agent.Average][]int{}
	for i, q := range quantities {
		if kept, known := s.kept.estimate(q); known {
			estimates[i] = kept
		} else if samples[i] = q.Sample(); len(samples[i]) < stats.LeastSeeds { // not worth its memory
			average := verdict.CenterOf(q.Metric).Of(samples[i])
			estimates[i] = stats.Estimate{Value: average, Low: math.NaN(), High: math.NaN()}
		} else {
			lacking[q.Metric.Average] = append(lacking[q.Metric.Average], i)
		}
	}
	for average, all := range lacking {
		for batch := range slices.Chunk(all, batchSize) {
			together := make([][]float64, len(batch))
			for at, i := range batch {
				together[at] = samples[i]
			}
			for at, estimate := range s.intervals(average, together) {
				estimates[batch[at]] = estimate
				s.kept.keep(quantities[batch[at]], estimate)
			}
		}
	}
	return estimates
}

// intervals takes fewer resamples in a study of many groups.
func (s *Study) intervals(average agent.Average, samples [][]float64) []stats.Estimate {
	const manyGroups = 100
	center := verdict.CenterOf(agent.Metric{Average: average})
	intervals := center.Intervals
	if len(s.Groups) > manyGroups {
		intervals = center.RoughIntervals
	}
	if average == agent.Share {
		return stats.ShareIntervals(samples, intervals)
	}
	return intervals(samples)
}
