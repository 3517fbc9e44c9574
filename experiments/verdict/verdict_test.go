package verdict_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/experiments/measure"
	"github.com/gridtruth/gridtruth/experiments/verdict"
)

var declarations = slices.Concat(agent.BuiltinMetrics(), measure.Declared())

func runOf(seed int, values map[string]float64) verdict.Run {
	return verdict.Run{Seed: uint64(seed), Value: func(metric agent.Metric) float64 {
		if value, has := values[metric.Name]; has {
			return value
		}
		return math.NaN()
	}}
}

func runsOf(metric string, values ...float64) (runs []verdict.Run) {
	for seed, value := range values {
		runs = append(runs, runOf(seed, map[string]float64{metric: value}))
	}
	return runs
}

// studyOf has a variant for each sample.
func studyOf(metric string, samples ...[]float64) verdict.Study {
	study := verdict.Study{Metrics: declarations}
	for i, sample := range samples {
		group := verdict.Group{Variant: fmt.Sprint(i), Objective: metric, Runs: runsOf(metric, sample...)}
		study.Groups = append(study.Groups, group)
	}
	return study
}

func around(random *rand.Rand, center float64, seeds int) []float64 {
	sample := make([]float64, seeds)
	for i := range sample {
		sample[i] = center + random.NormFloat64()
	}
	return sample
}

func TestRanking(t *testing.T) {
	lost := math.Inf(-1)
	for _, c := range []struct {
		metric  string
		samples [][]float64
		want    []int
	}{
		{"exact/value", [][]float64{{lost, lost, 8, 8}, {5, 5, 5, lost}, {5, 5, 5, 0}, {5, 5, 5, 5}, {6, 6, 6, 0}, nil},
			[]int{4, 3, 2, 1, 0}},
		{"exact/gap", [][]float64{{2}, {1}}, []int{1, 0}},
		{"train/policy_objective", [][]float64{{1}, {2}}, []int{1, 0}},
		// Their IQMs are in the other order.
		{"exact/regret", [][]float64{{1, 1, 1, 100}, {5, 5, 5, 5}}, []int{1, 0}},
		{"exact/success", [][]float64{{0, 0.8, 0.8, 0.8}, {0.7, 0.7, 0.7, 0.7}}, []int{1, 0}},
	} {
		if got := studyOf(c.metric, c.samples...).Problems()[0].Ranking; !slices.Equal(got, c.want) {
			t.Errorf("by %s: %v, want %v", c.metric, got, c.want)
		}
	}
}

func TestVerdictsAgreeWithTheRankingAndTheirIntervals(t *testing.T) {
	random, verdicts := rand.New(rand.NewPCG(1, 2)), 0
	for trial := range 20 {
		metric, samples := []string{"exact/value", "exact/regret"}[trial%2], make([][]float64, 2+trial)
		for i := range samples {
			samples[i] = around(random, 4*random.NormFloat64(), 4+random.IntN(12))
		}
		decision := studyOf(metric, samples...).Decide()
		ranking := decision.Problems[0].Ranking
		for _, c := range decision.Verdicts() {
			verdicts++
			d := c.Difference
			inOrder := slices.Index(ranking, c.Better) < slices.Index(ranking, c.Worse)
			if !inOrder || c.Shared < 5 || d.Low >= d.Value || d.Value >= d.High || d.Value != c.OfBetter-c.OfWorse {
				t.Errorf("%+v, in the ranking %v", c, ranking)
			}
		}
		for group := range samples {
			won := slices.ContainsFunc(decision.Verdicts(), func(c verdict.Comparison) bool { return c.Better == group })
			if decision.Wins(group, metric, false) != won || decision.Wins(group, metric, true) {
				t.Errorf("trial %d: Wins disagrees with the verdicts on group %d", trial, group)
			}
		}
	}
	if verdicts < 50 {
		t.Errorf("only %d verdicts were tried", verdicts)
	}
}

func TestIntervalsHoldTogether(t *testing.T) {
	for _, seeds := range []int{5, 20} {
		random, held, trials := rand.New(rand.NewPCG(1, 2)), 0, 3**studies
		for range trials {
			samples := make([][]float64, 5)
			for i := range samples {
				samples[i] = around(random, float64(i), seeds)
			}
			if !slices.ContainsFunc(studyOf("exact/value", samples...).Decide().Comparisons,
				func(c verdict.Comparison) bool {
					truth := float64(c.Better - c.Worse)
					return truth < c.Difference.Low || truth > c.Difference.High
				}) {
				held++
			}
		}
		t.Logf("at %d seeds, all 10 intervals held in %.1f%% of studies", seeds, 100*float64(held)/float64(trials))
		if held < trials*85/100 {
			t.Errorf("at %d seeds, all intervals held in only %d of %d studies", seeds, held, trials)
		}
	}
}

func TestReservedSeedsPrevail(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	study := studyOf("exact/value", around(random, 10, 20), around(random, 5, 20))
	study.Groups[0].Confirmation = runsOf("exact/value", around(random, 0, 20)...)
	study.Groups[1].Confirmation = runsOf("exact/value", around(random, 5, 20)...)
	decision := study.Decide()
	verdicts, ranking := decision.Verdicts(), decision.Problems[0].Ranking
	if len(verdicts) != 1 || verdicts[0].Better != 1 || !verdicts[0].Confirmation || ranking[0] != 1 {
		t.Errorf("the verdicts are %+v, and the ranking %v", verdicts, ranking)
	}
	if decision.Wins(0, "exact/value", false) || !decision.Wins(1, "exact/value", true) {
		t.Error("the withdrawn verdict still counts as a win, or the reserved one does not")
	}
}

func TestDropsAreComparedOnlyAtEqualSpacing(t *testing.T) {
	for spacing, want := range map[float64]int{100: 1, 200: 0} {
		study := studyOf("exact/value", nil, nil)
		study.Asked = []string{measure.WorstDrop}
		for g, steps := range []float64{100, spacing} {
			for seed := range 10 {
				study.Groups[g].Runs = append(study.Groups[g].Runs, runOf(seed, map[string]float64{
					"exact/value": 1, measure.WorstDrop: float64(100*g + seed), measure.EvalSteps: steps,
				}))
			}
		}
		if got := study.Decide().Verdicts(); len(got) != want {
			t.Errorf("at 100 and %v steps, the verdicts are %+v", spacing, got)
		}
	}
}

func TestABanditIsJudgedByItsRegretAlone(t *testing.T) {
	study := studyOf("exact/regret", nil, nil)
	for g := range study.Groups {
		for seed := range 20 {
			both := float64(100*g + seed)
			run := runOf(seed, map[string]float64{"exact/regret": both, measure.AUC: both})
			study.Groups[g].Runs = append(study.Groups[g].Runs, run)
		}
	}
	if got := study.Decide().Verdicts(); len(got) != 1 || got[0].Better != 0 {
		t.Errorf("the verdicts are %+v", got)
	}
}

func BenchmarkDecide(b *testing.B) {
	for _, s := range []shape{
		{name: "6 worlds of 100 settings", worlds: 6, groups: 100, seeds: 34, sweep: true},
		{name: "200 worlds of 10 settings", worlds: 200, groups: 10, seeds: 10},
	} {
		s.source = synthetic(0.5, 0.1, 0)
		study := s.draw(rand.New(rand.NewPCG(1, 2)), s.seeds, true)
		b.Run(s.name, func(b *testing.B) {
			for b.Loop() {
				study.Decide()
			}
		})
	}
}
