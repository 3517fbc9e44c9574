package exact

import (
	"math"

	"github.com/gridtruth/gridtruth/env"
)

type modelErrors struct{ mean, worst, reward float64 }

func (e modelErrors) report(report func(name string, value float64)) {
	report("exact/model_error", e.mean)
	report("exact/model_error_max", e.worst)
	report("exact/reward_error", e.reward)
}

func (t *Truth) modelErrors(estimate *env.MDP) modelErrors {
	var pairs, sum, worst, rewardSquares float64
	t.compareModel(estimate, func(_, _ int, distance, reward float64) {
		pairs, sum, worst, rewardSquares = pairs+1, sum+distance, max(worst, distance), rewardSquares+reward*reward
	})
	return modelErrors{sum / pairs, worst, math.Sqrt(rewardSquares / pairs)}
}

// compareModel sets an agent's estimate of the MDP against the real one, for each action of a reachable state.
// The distance is the total variation between what may follow: each observation, or the end.
// The reward is the error in its mean.
func (t *Truth) compareModel(estimate *env.MDP, visit func(observation, action int, distance, reward float64)) {
	mdp, observations := t.model.MDP, t.world.Observations
	end := int32(observations.Count())
	difference := make([]float64, end+1)
	var touched []int32
	var reward float64
	add := func(o env.Outcome, observation int32, sign float64) {
		if o.Terminated {
			observation = end
		}
		difference[observation] += sign * o.Prob
		reward += sign * o.Prob * o.Reward
		touched = append(touched, observation)
	}
	for _, s := range t.reachable {
		for a := range mdp.Actions(int(s)) {
			touched, reward = touched[:0], 0
			for _, o := range mdp.Row(int(s), a) {
				add(o, observations.Of[o.Next], -1)
			}
			for _, o := range estimate.Row(int(observations.Of[s]), a) {
				add(o, o.Next, 1)
			}
			distance := 0.0
			for _, observation := range touched {
				distance += math.Abs(difference[observation]) / 2
				difference[observation] = 0
			}
			visit(int(observations.Of[s]), a, distance, reward)
		}
	}
}
