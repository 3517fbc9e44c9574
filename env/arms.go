package env

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridtruth/gridtruth/env/state"
)

// LeastChance is the nearest that a drifting Bernoulli arm comes to 0 or 1,
// since a table holds no outcome of probability 0.
const LeastChance = 1e-12

// arms keeps a bandit's exact regret, and makes its means drift.
type arms struct {
	mdp       *MDP
	means     []float64
	best      float64
	regret    float64
	bestPulls int64

	drift  float64
	stream Stream     // apart from the rewards', so that every agent meets the same drift at a seed
	normal *rand.Rand // draws from stream
}

func newArms(w *World, seed uint64) *arms {
	a := &arms{mdp: w.MDP, means: make([]float64, w.MDP.Actions(0)), drift: w.Drift}
	for arm := range a.means {
		for _, outcome := range w.MDP.Row(0, arm) {
			a.means[arm] += float64(outcome.Prob * outcome.Reward)
		}
	}
	a.best = slices.Max(a.means)
	if a.drift > 0 {
		a.stream = NewStream(seed, "drift")
		a.normal = rand.New(&a.stream)
	}
	return a
}

func (a *arms) pull(arm int) {
	a.regret += a.best - a.means[arm]
	if a.means[arm] == a.best {
		a.bestPulls++
	}
	if a.drift > 0 {
		for i := range a.means {
			a.means[i] += float64(a.drift * a.normal.NormFloat64())
		}
		a.writeMeans()
	}
}

// writeMeans puts the means into the table. A Bernoulli arm's is reflected at 0 and 1.
func (a *arms) writeMeans() {
	a.best = math.Inf(-1)
	for arm, mean := range a.means {
		if row := a.mdp.Row(0, arm); len(row) == 1 {
			row[0].Reward = mean
		} else {
			mean = min(max(math.Abs(math.Remainder(mean, 2)), LeastChance), 1-LeastChance)
			a.means[arm], row[0].Prob, row[1].Prob = mean, mean, 1-mean
		}
		if mean > a.best {
			a.best = mean
		}
	}
}

func (a *arms) state(archive *state.Archive) {
	state.Value(archive, "regret", &a.regret)
	state.Value(archive, "best_pulls", &a.bestPulls)
	if a.drift == 0 {
		return
	}
	state.Value(archive, "stream", &a.stream)
	state.Slice(archive, "means", a.means)
	if archive.Restoring() {
		archive.Require("means", AllFinite(a.means))
		a.writeMeans()
	}
}
