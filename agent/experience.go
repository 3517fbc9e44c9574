package agent

import (
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
)

// experience is the maximum-likelihood model of the steps seen so far. It grows with the
// distinct outcomes, never with the steps. An entry is an observation and an action, numbered
// as in actionValues.
type experience struct {
	observations *env.Observations

	// By outcome, in order of first sight. The rest follows from these.
	entries    []int32
	successors []int32
	ended      []bool
	counts     []int64
	rewards    []float64 // the mean

	earlier []int32 // by outcome: the one of the same entry that was seen before it, or noOutcome
	newest  []int32 // by entry: its last new outcome, or noOutcome
	tries   []int64 // by entry
	tried   []pair  // in order of first sight
}

type pair struct{ observation, action int32 }

const noOutcome = -1

// experienceBytes is what an experience keeps for an entry that has three outcomes.
const experienceBytes = 20 + 3*29

func newExperience(observations *env.Observations) *experience {
	entries := observations.Count() * observations.MaxActions
	e := &experience{observations: observations, newest: make([]int32, entries), tries: make([]int64, entries)}
	e.reindex()
	return e
}

func (e *experience) record(entry int, step env.Step) {
	i := e.newest[entry]
	for i != noOutcome && (e.successors[i] != step.Next || e.ended[i] != step.Terminated) {
		i = e.earlier[i]
	}
	if i == noOutcome {
		i = int32(len(e.entries))
		e.entries, e.successors, e.ended = append(e.entries, int32(entry)), append(e.successors, step.Next), append(e.ended, step.Terminated)
		e.counts, e.rewards = append(e.counts, 0), append(e.rewards, 0)
		e.link(i)
	}
	e.tries[entry]++
	e.counts[i]++
	e.rewards[i] = toward(e.rewards[i], step.Reward, 1/float64(e.counts[i]))
}

// link adds an outcome to the list of its entry.
func (e *experience) link(outcome int32) {
	entry, width := e.entries[outcome], int32(e.observations.MaxActions)
	if e.newest[entry] == noOutcome {
		e.tried = append(e.tried, pair{entry / width, entry % width})
	}
	e.earlier = append(e.earlier, e.newest[entry])
	e.newest[entry] = outcome
	e.tries[entry] += e.counts[outcome]
}

func (e *experience) reindex() {
	e.earlier, e.tried = e.earlier[:0], e.tried[:0]
	for entry := range e.newest {
		e.newest[entry], e.tries[entry] = noOutcome, 0
	}
	for outcome := range e.entries {
		e.link(int32(outcome))
	}
}

func (e *experience) step(outcome int32) env.Step {
	return env.Step{Reward: e.rewards[outcome], Next: e.successors[outcome], Terminated: e.ended[outcome]}
}

// sample draws an outcome of a tried entry, as often as it was seen.
func (e *experience) sample(entry int, stream *env.Stream) env.Step {
	i := e.newest[entry]
	if e.earlier[i] != noOutcome {
		for skip := int64(stream.IntN(int(e.tries[entry]))); skip >= e.counts[i]; i = e.earlier[i] {
			skip -= e.counts[i]
		}
	}
	return e.step(i)
}

// backup returns the mean of r + γ max Q(s′, ·) over a tried entry's outcomes.
func (e *experience) backup(entry int, q *actionValues, gamma float64) float64 {
	sum := 0.0
	for i := e.newest[entry]; i != noOutcome; i = e.earlier[i] {
		sum += float64(e.counts[i]) * q.greedyTarget(e.step(i), gamma)
	}
	return sum / float64(e.tries[entry])
}

// mdp returns the model as a table, in which an action that was never tried ends the episode and pays untried.
func (e *experience) mdp(start []float64, untried float64) *env.MDP {
	m := &env.MDP{Start: start, MaxActions: e.observations.MaxActions, FirstPair: []int32{0}, FirstOutcome: []int32{0}}
	for observation, actions := range e.observations.Actions {
		for action := range int(actions) {
			entry := observation*m.MaxActions + action
			if e.tries[entry] == 0 {
				m.Outcomes = append(m.Outcomes, env.Outcome{Prob: 1, Reward: untried, Next: int32(observation), Terminated: true})
			}
			for i := e.newest[entry]; i != noOutcome; i = e.earlier[i] {
				prob := float64(e.counts[i]) / float64(e.tries[entry])
				m.Outcomes = append(m.Outcomes, env.Outcome{Prob: prob, Reward: e.rewards[i], Next: e.successors[i], Terminated: e.ended[i]})
			}
			m.FirstOutcome = append(m.FirstOutcome, int32(len(m.Outcomes)))
		}
		m.FirstPair = append(m.FirstPair, int32(len(m.FirstOutcome)-1))
	}
	return m
}

func (e *experience) State(archive *state.Archive) {
	state.Growing(archive, "entries", &e.entries)
	state.Growing(archive, "successors", &e.successors)
	state.Growing(archive, "ended", &e.ended)
	state.Growing(archive, "counts", &e.counts)
	state.Growing(archive, "rewards", &e.rewards)
	if !archive.Restoring() {
		return
	}
	usable := e.consistent()
	archive.Require("entries", usable)
	if usable {
		e.reindex()
	}
}

// consistent reports whether restored outcomes can belong to this world.
func (e *experience) consistent() bool {
	n, width := len(e.entries), e.observations.MaxActions
	if len(e.successors) != n || len(e.ended) != n || len(e.counts) != n || len(e.rewards) != n {
		return false
	}
	for i, entry := range e.entries {
		if uint(entry) >= uint(len(e.tries)) || int(entry)%width >= int(e.observations.Actions[int(entry)/width]) ||
			uint(e.successors[i]) >= uint(e.observations.Count()) || e.counts[i] < 1 {
			return false
		}
	}
	return true
}
