package report

import (
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
	"github.com/gridtruth/gridtruth/experiments/stats"
)

// The metrics that the report knows.
const (
	value         = "exact/value"
	gap           = "exact/gap"
	greedyValue   = "exact/greedy_value"
	trueReturn    = "exact/return"
	success       = "exact/success"
	valueError    = "exact/value_error"
	worstError    = "exact/value_error_max"
	modelError    = "exact/model_error"
	regret        = "exact/regret"
	bestArm       = "exact/best_arm"
	testValue     = "exact/test_value"
	testSuccess   = "exact/test_success"
	improvement   = "exact/improvement"
	predicted     = "exact/predicted_improvement"
	exactKL       = "exact/kl_mean"
	worstStateKL  = "exact/kl_max"
	largestRatio  = "exact/ratio_max"
	cosine        = "exact/gradient_cosine"
	loggedReturn  = "rollout/ep_rew_mean"
	parameterStep = "train/step_norm"
)

// The measures, which the report works out from a run's whole curve. They double as CSV headers.
const (
	solved        = "solved"    // 1 or 0
	collapsed     = "collapsed" // 1 or 0
	stalled       = "stalled"   // 1 or 0
	area          = "area_under_curve"
	stepsToSolve  = "steps_to_solve"
	shareWorse    = "share_worse"
	worstDrop     = "worst_drop"
	dispersion    = "dispersion_across_time"
	shortTermRisk = "short_term_risk"
	longTermRisk  = "long_term_risk"
	errorSlope    = "error_slope"
	meanKL        = "mean_kl"
	meanWorstKL   = "mean_worst_state_kl"
	typicalRatio  = "median_largest_ratio"
	meanCosine    = "mean_gradient_cosine"
	realised      = "realised_share_of_prediction"
	loggedDrops   = "logged_drops" // a count
	falseDrops    = "false_drops"  // of those, the ones where the true return did not fall
	successGap    = "success_gap"  // training levels minus held-out ones
)

// run is a finished run.
type run struct {
	*results.Run
	measures map[string]float64
}

func (r *run) diverged() bool { return r.Status == results.Diverged }

// score returns a measure or a final metric, or NaN.
func (r *run) score(name string) float64 {
	if measure, ok := r.measures[name]; ok {
		return measure
	}
	if _, final := r.Final[name]; r.diverged() && final {
		return worst(name)
	}
	return stats.Final{Metrics: r.Final}.Score(name)
}

func isChance(metric string) bool {
	return metric == success || metric == testSuccess || metric == bestArm
}

// worst is what a diverged run scores.
func worst(metric string) float64 {
	if isChance(metric) {
		return 0
	}
	return stats.Worst(metric)
}

// column returns a metric's curve without the rows where it has no value.
func column(curve *results.Curve, metric string) stats.Curve {
	values := curve.Column(metric)
	c := stats.Curve{Steps: make([]float64, 0, len(values)), Values: make([]float64, 0, len(values))}
	for row, x := range values {
		if !math.IsNaN(x) {
			c.Steps, c.Values = append(c.Steps, float64(curve.Steps[row])), append(c.Values, x)
		}
	}
	return c
}

// klMetric names the best measure of an update's KL that a run has, or nothing.
func klMetric(curve *results.Curve) string {
	for _, metric := range []string{exactKL, "train/kl_divergence_loss", "train/approx_kl"} {
		if slices.ContainsFunc(curve.Column(metric), func(kl float64) bool { return kl >= 0 }) {
			return metric
		}
	}
	return ""
}

func (g *group) measure(r *run, curve *results.Curve) {
	r.measures = map[string]float64{}
	if !g.predicts() && (!g.config.World.Bandit || curve.Column(improvement) != nil && g.config.World.Drift == 0) {
		r.measureControl(curve, g.rules)
	}
	if errors := column(curve, valueError); len(errors.Values) > 0 {
		if r.measures[errorSlope] = errors.LogLogSlope(); r.diverged() {
			r.measures[errorSlope] = math.Inf(1)
		}
	}
	if metric := klMetric(curve); metric != "" {
		r.measures[meanKL] = stats.Mean(column(curve, metric).Values)
	}
	if gains := column(curve, predicted).Values; len(gains) > 0 {
		r.measures[meanWorstKL] = stats.Mean(column(curve, worstStateKL).Values)
		r.measures[typicalRatio] = stats.Quantile(column(curve, largestRatio).Values, 0.5)
		r.measures[meanCosine] = stats.Mean(column(curve, cosine).Values)
		if promised := stats.Mean(gains); promised > 0 {
			r.measures[realised] = stats.Mean(column(curve, improvement).Values) / promised
		}
	}
	if held := r.score(testSuccess); !math.IsNaN(held) {
		r.measures[successGap] = r.score(success) - held
	}
}

func (r *run) measureControl(curve *results.Curve, rules configs.Report) {
	values, inf := column(curve, value), math.Inf(1)
	if logged, truth := curve.Column(loggedReturn), curve.Column(trueReturn); logged != nil && truth != nil {
		for row := 1; row < len(logged); row++ {
			if logged[row] < logged[row-1] {
				r.measures[loggedDrops]++
				r.measures[falseDrops] += indicator(truth[row] >= truth[row-1])
			}
		}
	}
	if r.diverged() || len(values.Values) == 0 {
		r.set([]string{area, shortTermRisk}, -inf)
		r.set([]string{stepsToSolve, worstDrop, dispersion, longTermRisk}, inf)
		r.set([]string{solved, stalled}, 0)
		r.set([]string{collapsed, shareWorse}, 1)
		return
	}
	optimal := float64(r.Optimal)
	tolerance := max(rules.Solved*math.Abs(optimal), 1e-9*max(math.Abs(optimal), 1))
	reliability := values.Reliability()
	r.measures[solved] = indicator(r.score(gap) <= tolerance)
	start, end := values.Values[0], values.Values[len(values.Values)-1]
	nearStart := func(x float64) bool { return math.IsInf(x, -1) || x-start < rules.Solved*(optimal-start) }
	// A fall in success counts too: where steps cost, the value of never finishing is far above
	// the value at the start, so losing the goal gives back little of the gain. A run that
	// never left its start has lost only a random walk's luck.
	lostGoal := !nearStart(slices.Max(values.Values)) && gaveBack(column(curve, success), rules.Collapsed, rules.Solved)
	r.measures[collapsed] = indicator(gaveBack(values, rules.Collapsed, tolerance) || lostGoal)
	r.measures[stalled] = indicator(r.measures[solved]+r.measures[collapsed] == 0 && nearStart(end))
	r.measures[area], r.measures[stepsToSolve] = values.Area(), values.StepsTo(optimal-tolerance)
	r.measures[shareWorse], r.measures[worstDrop] = values.ShareWorse(), values.WorstDrop()
	r.measures[dispersion], r.measures[shortTermRisk], r.measures[longTermRisk] = reliability.Dispersion, reliability.ShortTermRisk, reliability.LongTermRisk
}

func (r *run) set(names []string, x float64) {
	for _, name := range names {
		r.measures[name] = x
	}
}

// gaveBack reports whether a curve ends below its peak by a share of its gain, and by more than
// a floor, without which the jitter of a run that never learned would pass for a collapse.
func gaveBack(curve stats.Curve, share, floor float64) bool {
	first := slices.IndexFunc(curve.Values, func(x float64) bool { return !math.IsInf(x, 0) })
	if first < 0 {
		return false
	}
	peak := slices.Max(curve.Values)
	fall := peak - curve.Values[len(curve.Values)-1]
	return fall > floor && fall >= share*(peak-curve.Values[first])
}

func indicator(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
