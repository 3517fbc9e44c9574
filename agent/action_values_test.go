package agent

import (
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gridtruth/gridtruth/env"
)

func init() { _ = flag.Set("rapid.seed", "1") } // -rapid.seed=0 draws fresh cases

// The values are few, so that ties come and go.
func TestTheTrackedLeaderAgreesWithAScanOfTheRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		actions := rapid.IntRange(1, 5).Draw(t, "actions")
		q := newActionValues(&env.Observations{Actions: []int32{int32(actions)}, MaxActions: 5}, -1)
		for range 50 {
			q.set(0, rapid.IntRange(0, actions-1).Draw(t, "action"), float64(rapid.IntRange(-3, 2).Draw(t, "value")))
			row, draw := q.row(0), rapid.Uint64().Draw(t, "draw")
			if q.best(0) != slices.Max(row) || q.choose(0, 0.3, draw) != epsilonGreedyAction(row, 0.3, draw) {
				t.Fatalf("the row %v has the leader %+v", row, q.leaders[0])
			}
		}
	})
}

func TestEpsilonGreedyChoosesAsItsProbabilitiesSay(t *testing.T) {
	const draws = 100_000
	values, want := []float64{-1, -2, -1, -3}, []float64{0.45, 0.05, 0.45, 0.05}
	stated, seen, stream := make([]float64, 4), make([]float64, 4), env.NewStream(0, "test")
	epsilonGreedyRow(stated, values, 0.2)
	for range draws {
		seen[epsilonGreedyAction(values, 0.2, stream.Uint64())] += 1.0 / draws
	}
	for action := range want {
		if math.Abs(stated[action]-want[action]) > 1e-15 || math.Abs(seen[action]-want[action]) > 0.006 {
			t.Errorf("action %d has the chance %v and the share %v, want %v", action, stated[action], seen[action], want[action])
		}
	}
}
