package agent

import (
	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
)

// longestEpisode bounds the memory of an agent that waits for an episode's end. A longer
// episode is learned from in pieces, each cut off as by a time limit.
const longestEpisode = 10_000

// transition is one step, with its reward times reward_scale.
type transition struct {
	env.Step
	observation, action int32
	discount            float64 // γᵏ, for the episode's step k from 0
}

// walker steps one copy of the world for an agent that learns from it as it goes.
type walker struct {
	observations       *env.Observations
	env                *env.Env
	stream             env.Stream
	gamma, rewardScale float64
	steps              int64
	discount           float64
}

func newWalker(setup Setup, rewardScale float64) walker {
	return walker{
		observations: setup.Observations, env: setup.Simulator.Open(1)[0], stream: env.NewStream(setup.Seed, "policy"),
		gamma: setup.Gamma, rewardScale: rewardScale, discount: 1,
	}
}

// Steps implements Agent.
func (w *walker) Steps() int64 { return w.steps }

// sample takes an action drawn from a row of probabilities.
func (w *walker) sample(probabilities []float64) transition {
	return w.take(policy.Sample(probabilities, w.stream.Float64()))
}

func (w *walker) take(action int) transition {
	t := transition{observation: w.env.Observation(), action: int32(action), discount: w.discount}
	t.Step = w.env.Step(action)
	t.Reward *= w.rewardScale
	w.steps++
	w.discount *= w.gamma
	if t.Terminated || t.Truncated {
		w.discount = 1
	}
	return t
}

// valueAfter is what follows a transition: nothing after an end, and otherwise, at a time
// limit too, the estimate for the state reached.
func (t *transition) valueAfter(values approximator) float64 {
	if t.Terminated {
		return 0
	}
	return values.at(t.Next)[0]
}

func (w *walker) State(archive *state.Archive) {
	state.Value(archive, "stream", &w.stream)
	state.Value(archive, "steps", &w.steps)
	state.Value(archive, "discount", &w.discount)
	archive.Require("steps", w.steps >= 0)
}

// requireSteps fails a restore unless each observation exists and has its action.
func (w *walker) requireSteps(archive *state.Archive, observations, actions []int32) {
	usable := len(observations) == len(actions)
	for i, observation := range observations {
		usable = usable && uint(observation) < uint(w.observations.Count()) && uint32(actions[i]) < uint32(w.observations.Actions[observation])
	}
	archive.Require("actions", usable)
}

// episode holds the steps that have not been learned from yet.
type episode struct {
	observations, actions []int32
	rewards, discounts    []float64
}

// episodeBytes is the most memory that an episode and the batch made from it take.
const episodeBytes = 64 * longestEpisode

// add appends a step, and reports whether the episode is complete.
func (e *episode) add(t *transition) bool {
	e.observations, e.actions = append(e.observations, t.observation), append(e.actions, t.action)
	e.rewards, e.discounts = append(e.rewards, t.Reward), append(e.discounts, t.discount)
	return t.Terminated || t.Truncated || len(e.rewards) == longestEpisode
}

// newEpisode has room for the longest episode of a run, so that add never allocates.
func newEpisode(steps int64) episode {
	room := int(min(steps, longestEpisode))
	return episode{make([]int32, 0, room), make([]int32, 0, room), make([]float64, 0, room), make([]float64, 0, room)}
}

func (e *episode) reset() {
	*e = episode{e.observations[:0], e.actions[:0], e.rewards[:0], e.discounts[:0]}
}

func (e *episode) state(archive *state.Archive, w *walker) {
	state.Growing(archive, "observations", &e.observations)
	state.Growing(archive, "actions", &e.actions)
	state.Growing(archive, "rewards", &e.rewards)
	state.Growing(archive, "discounts", &e.discounts)
	length := len(e.actions)
	archive.Require("rewards", len(e.rewards) == length && len(e.discounts) == length && length < longestEpisode)
	w.requireSteps(archive, e.observations, e.actions)
}
