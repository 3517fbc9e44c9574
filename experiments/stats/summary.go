package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Final is how a run ended. Runs that failed or are unfinished have no Final.
type Final struct {
	Diverged bool
	Metrics  map[string]float64 // a metric with no value is absent or NaN
}

// Score returns the run's entry in a metric's sample: the metric's bad end if the run
// diverged, and NaN if it has no such metric.
func (f Final) Score(metric string) float64 {
	if f.Diverged {
		return Worst(metric)
	}
	if value, ok := f.Metrics[metric]; ok {
		return value
	}
	return math.NaN()
}

// HigherIsBetter gives a metric's direction. Errors, gaps, losses and lengths go the other way.
func HigherIsBetter(metric string) bool {
	switch metric {
	case "exact/value", "exact/greedy_value", "exact/behavior_value", "exact/return", "exact/success",
		"exact/test_value", "exact/test_success", "exact/best_arm", "exact/improvement",
		"exact/predicted_improvement", "exact/gradient_cosine", "rollout/ep_rew_mean", "train/explained_variance":
		return true
	}
	return false
}

// Worst returns the infinity at a metric's bad end.
func Worst(metric string) float64 {
	if HigherIsBetter(metric) {
		return math.Inf(-1)
	}
	return math.Inf(1)
}

// Sample returns the scores of the runs that have one.
func Sample(runs []Final, metric string) []float64 {
	sample := make([]float64, 0, len(runs))
	for _, run := range runs {
		if score := run.Score(metric); !math.IsNaN(score) {
			sample = append(sample, score)
		}
	}
	return sample
}

// Summary describes one final metric over a group's seeds. Any of its averages may be infinite.
type Summary struct {
	Mean, IQM float64
	Low, High float64 // the IQM's 95% interval; NaN for one seed
	Runs      int     // with a score
	Last      int     // of those, ranked last: diverged, or at the metric's bad infinity
}

// Summarize describes every metric that any of the runs has.
func Summarize(runs []Final) map[string]Summary {
	present := map[string]bool{}
	for _, run := range runs {
		for metric, value := range run.Metrics {
			if !math.IsNaN(value) || run.Diverged {
				present[metric] = true
			}
		}
	}
	metrics := slices.Sorted(maps.Keys(present))
	samples := make([][]float64, len(metrics))
	for i, metric := range metrics {
		samples[i] = Sample(runs, metric)
	}
	summaries := make(map[string]Summary, len(metrics))
	for i, iqm := range ByIQM.Intervals(samples) {
		summary := Summary{Mean: ByMean.Of(samples[i]), IQM: iqm.Value, Low: iqm.Low, High: iqm.High, Runs: len(samples[i])}
		for _, score := range samples[i] {
			if score == Worst(metrics[i]) {
				summary.Last++
			}
		}
		summaries[metrics[i]] = summary
	}
	return summaries
}

// Objective names the final metric that settings are ranked by: the error of a predictor,
// whose policy is given; the regret on a bandit; and otherwise the policy's value.
func Objective(algorithm string, bandit bool) string {
	switch {
	case algorithm == "td0" || algorithm == "monte_carlo":
		return "exact/value_error"
	case bandit:
		return "exact/regret"
	}
	return "exact/value"
}

// CenterOf returns the average that a metric is ranked and compared by. On a bandit that is the
// mean: regret is an expectation over tasks, and the IQM would trim away those on which an agent
// holds to a wrong arm, which ranks ε = 0.01 above 0.1 on the ten-armed testbed.
func CenterOf(metric string) Center {
	if metric == "exact/regret" || metric == "exact/best_arm" {
		return ByMean
	}
	return ByIQM
}

// Rank returns the groups' indices from best to worst. They must share a world and a discount.
// The objective's average decides; ties go to fewer runs ranked last, then the better mean, then
// the smaller value error, then the earlier group. A group with no score comes after all others.
func Rank(groups [][]Final, objective string) []int {
	sign := math.Copysign(1, Worst(objective))
	costs, ranking := make([][]float64, len(groups)), make([]int, len(groups))
	for i, runs := range groups {
		sample := Sample(runs, objective)
		finite := slices.DeleteFunc(slices.Clone(sample), func(x float64) bool { return math.IsInf(x, 0) })
		ranking[i] = i
		costs[i] = []float64{
			-float64(min(len(sample), 1)), sign * CenterOf(objective).Of(sample), 1 - float64(len(finite))/float64(len(sample)),
			sign * Mean(finite), IQM(Sample(runs, "exact/value_error")),
		}
	}
	slices.SortStableFunc(ranking, func(i, j int) int {
		return slices.CompareFunc(costs[i], costs[j], func(a, b float64) int {
			switch {
			case Same(a, b):
				return 0
			case math.IsNaN(a) || math.IsNaN(b):
				return cmp.Compare(b, a) // which puts NaN last
			}
			return cmp.Compare(a, b)
		})
	})
	return ranking
}
