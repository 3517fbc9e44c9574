package onpolicy

import (
	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
)

// collector fills rollouts. The policy is fixed during one, so the networks run once for each
// distinct observation, in batches, when it is first met.
type collector struct {
	envs    []*env.Env
	actor   nets.Batched
	critic  *nets.MLP
	pair    *nets.Pair // of those two; nil with an OwnActor
	actions []int32    // by observation
	stream  env.Stream

	distinct *nets.Distinct
	rows     []int32   // by copy: the row of its present observation
	logProbs []float32 // [row][action]
	bounds   []float64 // [row][action]: the chance of this action or an earlier one
	values   []float32 // by row
	valued   int       // the rows that have their value
	scratch  []float32

	byObservation []float32 // logProbs again, [observation][action]; nil unless a loss reads it

	evidence *agent.Evidence // nil unless it is kept
}

func newCollector(setup agent.Setup, envs []*env.Env, size int, actor *Actor, critic *nets.MLP) *collector {
	count, actions := setup.Observations.Count(), actor.Network.Width()
	var pair *nets.Pair
	if actor.MLP != nil {
		pair = nets.NewPair(actor.MLP, critic, setup.Idle)
	}
	return &collector{
		envs: envs, actor: actor.Network, critic: critic, pair: pair,
		actions: setup.Observations.Actions, stream: env.NewStream(setup.Seed, "policy"),
		distinct: nets.NewDistinct(count, 2*size), rows: make([]int32, len(envs)),
		logProbs: make([]float32, min(count, size)*actions), bounds: make([]float64, min(count, size)*actions),
		values: make([]float32, min(count, 2*size)), scratch: make([]float32, actor.Network.Capacity()*actions),
	}
}

// collect fills all of a rollout but its advantages and returns.
func (c *collector) collect(r *Rollout, rewardScale float64) {
	c.distinct.Reset()
	c.valued = 0
	actions := c.actor.Width()
	for i := 0; i < len(r.Steps); {
		known := len(c.distinct.Observations())
		for e, world := range c.envs {
			r.Observations[i+e] = world.Observation()
			c.rows[e] = c.distinct.Row(r.Observations[i+e])
		}
		if len(c.distinct.Observations()) > known {
			c.evaluateActor(known)
		}
		for e := range c.envs {
			first, draw, action := int(c.rows[e])*actions, c.stream.Float64(), 0
			for _, bound := range c.bounds[first : first+actions-1] {
				past := 0
				if draw >= bound {
					past = 1
				}
				action += past // without a branch, which would be mispredicted
			}
			r.Actions[i+e], r.LogProbs[i+e] = int32(action), c.logProbs[first+action]
		}
		env.Prefetch(c.envs, r.Actions[i:])
		for _, world := range c.envs {
			action := int(r.Actions[i])
			if c.evidence == nil {
				r.Steps[i] = world.Step(action)
			} else {
				r.Steps[i] = witnessedStep(c.evidence, i, world, action)
			}
			r.Steps[i].Reward *= rewardScale
			i++
		}
	}
	if c.byObservation != nil {
		for row, observation := range c.distinct.Observations() {
			copy(c.byObservation[int(observation)*actions:], c.logProbs[row*actions:][:actions])
		}
	}
	c.evaluateCritic(r)
}

// evaluateActor computes the policy on the rows from the given one on.
func (c *collector) evaluateActor(row int) {
	seen, actions := c.distinct.Observations(), c.actor.Width()
	for ; row < len(seen); row += c.actor.Capacity() {
		logits := c.logits(seen[row:min(len(seen), row+c.actor.Capacity())])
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

// logits runs the actor on a batch. With a core to spare, the critic meanwhile catches up on as many rows.
func (c *collector) logits(batch []int32) []float32 {
	if !c.pair.Gains(len(batch)) {
		return c.actor.Forward(batch)
	}
	logits, values := c.pair.Forward(batch, c.distinct.Observations()[c.valued:][:len(batch)])
	c.valued += copy(c.values[c.valued:], values)
	return logits
}

// evaluateCritic fills a rollout's Values and NextValues.
func (c *collector) evaluateCritic(r *Rollout) {
	for _, step := range r.Steps {
		if !step.Terminated {
			c.distinct.Row(step.Next)
		}
	}
	seen := c.distinct.Observations()
	for row := c.valued; row < len(seen); row += c.critic.Capacity() {
		copy(c.values[row:], c.critic.Forward(seen[row:min(len(seen), row+c.critic.Capacity())]))
	}
	for i, step := range r.Steps {
		r.Values[i] = c.values[c.distinct.Row(r.Observations[i])]
		if !step.Terminated {
			r.NextValues[i] = c.values[c.distinct.Row(step.Next)]
		}
	}
}
