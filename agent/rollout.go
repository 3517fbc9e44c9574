package agent

import (
	"math"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
)

// rollout is a batch of experience under one policy. Sample t·envs + e is step t of copy e.
type rollout struct {
	observations, actions []int32
	steps                 []env.Step // with rewards as the agent learns from them
	logProbs              []float32  // of the action taken
	values, nextValues    []float32  // the critic's, of the state and of its true successor
	advantages, returns   []float32
}

func newRollout(size int) rollout {
	column := func() []float32 { return make([]float32, size) }
	return rollout{
		observations: make([]int32, size), actions: make([]int32, size), steps: make([]env.Step, size),
		logProbs: column(), values: column(), nextValues: column(), advantages: column(), returns: column(),
	}
}

// estimateAdvantages is generalised advantage estimation (Schulman et al., 2016). An episode
// that is cut off, by the time limit or by the rollout's end, bootstraps from the state it reached.
func (r *rollout) estimateAdvantages(envs int, gamma, lambda float64) {
	for i := len(r.steps) - 1; i >= 0; i-- {
		step := r.steps[i]
		advantage := step.Reward - float64(r.values[i])
		if !step.Terminated {
			advantage += gamma * float64(r.nextValues[i])
			if !step.Truncated && i+envs < len(r.steps) {
				advantage += gamma * lambda * float64(r.advantages[i+envs])
			}
		}
		r.advantages[i] = float32(advantage)
		r.returns[i] = r.advantages[i] + r.values[i]
	}
}

// explainedVariance is 1 − Var(return − value) / Var(return), and NaN if the returns are all equal.
func (r *rollout) explainedVariance() float64 {
	_, unexplained := meanAndVariance(r.advantages)
	_, total := meanAndVariance(r.returns)
	if total == 0 {
		return math.NaN()
	}
	return 1 - unexplained/total
}

// meanAndVariance divides by n − 1.
func meanAndVariance(values []float32) (mean, variance float64) {
	for _, value := range values {
		mean += float64(value)
	}
	mean /= float64(len(values))
	for _, value := range values {
		variance += (float64(value) - mean) * (float64(value) - mean)
	}
	return mean, variance / float64(len(values)-1)
}

// standardize gives advantages a mean of 0 and a standard deviation of 1. It leaves a single one as it is.
func standardize(advantages []float32) {
	if len(advantages) < 2 {
		return
	}
	mean, variance := meanAndVariance(advantages)
	scale := 1 / (math.Sqrt(variance) + 1e-8)
	for i, advantage := range advantages {
		advantages[i] = float32((float64(advantage) - mean) * scale)
	}
}

// take sets the start of dst to the chosen entries of column, and returns that part.
func take[T int32 | float32](dst, column []T, chosen []int32) []T {
	dst = dst[:len(chosen)]
	for i, sample := range chosen {
		dst[i] = column[sample]
	}
	return dst
}

// collector fills rollouts. The policy is fixed during one, so the networks run once for each
// distinct observation, in batches, when it is first met.
type collector struct {
	envs          []*env.Env
	actor, critic *nets.MLP
	actions       []int32 // by observation
	stream        env.Stream

	distinct *nets.Distinct
	rows     []int32   // by copy: the row of its present observation
	logProbs []float32 // [row][action]
	bounds   []float64 // [row][action]: the chance of this action or an earlier one
	values   []float32 // by row
	scratch  []float32
}

func newCollector(setup Setup, envs, size int, actor, critic *nets.MLP) *collector {
	count, actions := setup.Observations.Count(), actor.Outputs
	return &collector{
		envs: setup.Simulator.Open(envs), actor: actor, critic: critic,
		actions: setup.Observations.Actions, stream: env.NewStream(setup.Seed, "policy"),
		distinct: nets.NewDistinct(count, 2*size), rows: make([]int32, envs),
		logProbs: make([]float32, min(count, size)*actions), bounds: make([]float64, min(count, size)*actions),
		values: make([]float32, min(count, 2*size)), scratch: make([]float32, actor.Capacity()*actions),
	}
}

// collect fills all of a rollout but its advantages and returns.
func (c *collector) collect(r *rollout, rewardScale float64) {
	c.distinct.Reset()
	actions := c.actor.Outputs
	for i := 0; i < len(r.steps); {
		known := len(c.distinct.Observations())
		for e, world := range c.envs {
			r.observations[i+e] = world.Observation()
			c.rows[e] = c.distinct.Row(r.observations[i+e])
		}
		if len(c.distinct.Observations()) > known {
			c.evaluateActor(known)
		}
		for e, world := range c.envs {
			first, draw, action := int(c.rows[e])*actions, c.stream.Float64(), 0
			for _, bound := range c.bounds[first : first+actions-1] {
				past := 0
				if draw >= bound {
					past = 1
				}
				action += past // without a branch, which would be mispredicted
			}
			r.actions[i], r.logProbs[i], r.steps[i] = int32(action), c.logProbs[first+action], world.Step(action)
			r.steps[i].Reward *= rewardScale
			i++
		}
	}
	c.evaluateCritic(r)
}

// evaluateActor computes the policy on the rows from the given one on.
func (c *collector) evaluateActor(row int) {
	seen, actions := c.distinct.Observations(), c.actor.Outputs
	for ; row < len(seen); row += c.actor.Capacity() {
		logits := c.actor.Forward(seen[row:min(len(seen), row+c.actor.Capacity())])
		logProbs, probs := c.logProbs[row*actions:][:len(logits)], c.scratch[:len(logits)]
		nets.LogSoftmax(logProbs, logits, c.scratch, actions)
		simd.Exp(probs, logProbs)
		for at := 0; at < len(probs); at += actions {
			bounds, sum := c.bounds[row*actions+at:][:actions], 0.0
			for action := range bounds {
				sum += float64(probs[at+action])
				bounds[action] = sum
			}
			for action := range bounds {
				bounds[action] /= sum // exactly 1 from the last possible action on
			}
			// Diverging logits can fall below nets.Masked, and must still pick an action that exists.
			for action := int(c.actions[seen[row+at/actions]]) - 1; action < actions; action++ {
				bounds[action] = 1
			}
		}
	}
}

func (c *collector) evaluateCritic(r *rollout) {
	for _, step := range r.steps {
		if !step.Terminated {
			c.distinct.Row(step.Next)
		}
	}
	seen := c.distinct.Observations()
	for row := 0; row < len(seen); row += c.critic.Capacity() {
		copy(c.values[row:], c.critic.Forward(seen[row:min(len(seen), row+c.critic.Capacity())]))
	}
	for i, step := range r.steps {
		r.values[i] = c.values[c.distinct.Row(r.observations[i])]
		if !step.Terminated {
			r.nextValues[i] = c.values[c.distinct.Row(step.Next)]
		}
	}
}
