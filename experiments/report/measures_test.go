package report

import (
	"math"
	"testing"

	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/experiments/results"
)

func TestOutcomesOnTheCliff(t *testing.T) {
	const optimal = -12.25
	endless := math.Inf(-1)
	for _, c := range []struct {
		name            string
		values, chances []float64
		outcome         string
		falseOnes       float64 // of the two logged drops
	}{
		{"solves it", []float64{-1072, -100, -13}, []float64{0, 0, 1}, solved, 2},
		{"learns only to avoid the cliff", []float64{-1072, -100, -100}, []float64{0, 0, 0}, "", 2},
		{"finds the goal and loses it", []float64{-1072, -13, -100}, []float64{0, 1, 0}, collapsed, 1},
		{"barely moves", []float64{-1072, -1060, -1050}, []float64{0, 0, 0}, stalled, 2},
		{"loses only the luck of a random walk", []float64{-1072, -1071.5, -1072.5}, []float64{0.13, 0.17, 0}, stalled, 1},
		{"never ends", []float64{endless, endless, endless}, []float64{0, 0, 0}, stalled, 2},
		{"ends, then no longer does", []float64{endless, -20, endless}, []float64{0, 0, 0}, collapsed, 1},
	} {
		r := &run{&results.Run{Status: results.Done, Optimal: optimal, Final: results.Metrics{gap: optimal - c.values[2]}}, map[string]float64{}}
		r.measureControl(&results.Curve{
			Steps: []int64{0, 1, 2}, Names: []string{value, success, trueReturn, loggedReturn},
			Columns: [][]float64{c.values, c.chances, c.values, {3, 2, 1}},
		}, configs.DefaultReport())
		for _, outcome := range []string{solved, collapsed, stalled} {
			if got := r.score(outcome); got != indicator(outcome == c.outcome) {
				t.Errorf("a run that %s has %s = %v", c.name, outcome, got)
			}
		}
		if r.score(loggedDrops) != 2 || r.score(falseDrops) != c.falseOnes {
			t.Errorf("a run that %s has %v logged drops, %v of them false", c.name, r.score(loggedDrops), r.score(falseDrops))
		}
	}
}
