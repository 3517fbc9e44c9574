package env

import (
	"math"
	"math/rand/v2"
)

// Step is what an agent sees of one transition.
type Step struct {
	Reward     float64
	Next       int32 // the observation of the true successor, even when the episode ends
	Terminated bool  // the episode ended, and Next adds no value
	Truncated  bool  // the time limit cut it off, and Next keeps its value; never with Terminated
}

// Env is one copy of a world, always in the middle of an episode.
type Env struct {
	stream      Stream
	state       int32
	observation int32
	stepsLeft   int64   // below 1 only if a change has shortened the time limit
	earned      float64 // in this episode
	rewardBits  uint64  // the OR of every reward so far

	// These repeat the simulator's slices, to save Step a pointer load for each.
	firstPair []int32
	choices   []choice // nil for a bandit, and while the simulator is attended
	outcomes  []Outcome
	looks     []int32 // Observations.Of
	visits    []int64

	simulator *Simulator
	normal    *rand.Rand // draws from stream
	successor int32      // of the last step that ended an episode
	endedWell bool       // whether that step reached a goal
	fetched   int32      // by Prefetch, so that the compiler keeps its reads
}

// Observation returns what the agent sees now. After an episode's end, that is the next one's start.
func (e *Env) Observation() int32 { return e.observation }

// State returns the true state, for display. An agent must not read it.
func (e *Env) State() int { return int(e.state) }

// LastEnd returns the state in which the last finished episode ended, and whether
// its last step reached a goal. It is for display, and is not saved.
func (e *Env) LastEnd() (state int, goal bool) { return int(e.successor), e.endedWell }

// Step takes an action, and starts a new episode if that ends this one.
// It panics on an action that the state lacks.
func (e *Env) Step(action int) Step {
	state := int(e.state)
	first := int(e.firstPair[state])
	if uint(action) >= uint(int(e.firstPair[state+1])-first) {
		panic("env: the state has no such action")
	}
	e.visits[state]++
	pair := first + action
	if uint(pair) >= uint(len(e.choices)) || e.choices[pair].first == notPlain {
		return e.slowStep(pair)
	}
	outcome := &e.outcomes[e.choices[pair].pick(uint32(e.stream.Uint64()))]
	if outcome.Terminated || outcome.Goal || e.stepsLeft <= 1 {
		return e.follow(outcome, outcome.Reward)
	}
	return e.move(outcome.Next, outcome.Reward)
}

// cachedOutcomes is about how many outcomes stay in a core's own cache.
const cachedOutcomes = 1 << 14

// Prefetch reads what each copy's next step, with its action, will read. It changes no step. In a large world
// one Step after another waits for memory in turn, where this short loop waits for many copies at once.
func Prefetch(envs []*Env, actions []int32) {
	if len(envs) < 2 || len(envs[0].outcomes) <= cachedOutcomes {
		return
	}
	for i, e := range envs {
		if pair := int(e.firstPair[e.state] + actions[i]); pair < len(e.choices) && e.choices[pair].first != notPlain {
			ahead := e.stream
			e.fetched = e.looks[e.outcomes[e.choices[pair].pick(uint32(ahead.Uint64()))].Next] + int32(e.visits[e.state])
		}
	}
}

func (e *Env) move(next int32, reward float64) Step {
	observation := e.looks[next]
	e.state, e.observation = next, observation
	e.stepsLeft--
	e.earned += reward
	e.rewardBits |= math.Float64bits(reward)
	return Step{Reward: reward, Next: observation}
}

// slowStep samples a bandit's arm, a row that is not plain, or any row while the simulator is attended.
func (e *Env) slowStep(pair int) Step {
	s := e.simulator
	first, end := s.mdp.FirstOutcome[pair], s.mdp.FirstOutcome[pair+1]
	index := int(first)
	switch {
	case s.attended && s.arms == nil && s.sampler.choices[pair].first != notPlain:
		index = s.sampler.choices[pair].pick(uint32(e.stream.Uint64()))
	case end-first == 1:
	case s.arms != nil: // drift may have moved the probabilities
		for u := e.stream.Float64(); index < int(end)-1 && u >= e.outcomes[index].Prob; index++ {
			u -= e.outcomes[index].Prob
		}
	default:
		index += invert(s.sampler.cumulative[first:end], e.stream.Float64())
	}
	reward := e.outcomes[index].Reward
	if s.mdp.Noise != nil && s.mdp.Noise[index] != 0 {
		reward += float64(s.mdp.Noise[index] * e.normal.NormFloat64()) // the conversion forbids a fused multiply-add
	}
	if s.arms != nil {
		s.arms.pull(pair)
	}
	if s.attended {
		return e.attendedStep(pair, &e.outcomes[index], reward)
	}
	return e.follow(&e.outcomes[index], reward)
}

// attendedStep counts down to a change, and tells whoever watches.
func (e *Env) attendedStep(pair int, outcome *Outcome, reward float64) Step {
	s := e.simulator
	move := Move{State: int(e.state), Action: pair - int(e.firstPair[e.state])}
	if s.untilChange == 1 {
		move.Step = e.lastStep(outcome, reward)
	} else {
		s.untilChange = max(s.untilChange-1, 0)
		move.Step = e.follow(outcome, reward)
	}
	if s.watch != nil {
		s.watch(move)
	}
	return move.Step
}

// lastStep is the last before a change. An episode that it ends is followed by one from the new world's start.
func (e *Env) lastStep(outcome *Outcome, reward float64) Step {
	s, stream := e.simulator, e.stream
	step := e.follow(outcome, reward)
	if s.enter(s.period + 1); step.Terminated || step.Truncated {
		e.stream = stream
		e.restart()
	}
	return step
}

// follow moves to an outcome that may reach a goal or end the episode.
func (e *Env) follow(outcome *Outcome, reward float64) Step {
	s := e.simulator
	if s.mdp.Decay != 0 {
		reward *= s.mdp.Decayed(s.maxSteps-e.stepsLeft+1, s.maxSteps)
	}
	step := e.move(outcome.Next, reward)
	s.sawGoal = s.sawGoal || outcome.Goal
	if outcome.Terminated || e.stepsLeft <= 0 {
		step.Terminated, step.Truncated = outcome.Terminated, !outcome.Terminated
		slot := uint64(s.episodes) % recentEpisodes
		s.returns[slot], s.lengths[slot] = e.earned, float64(s.maxSteps-e.stepsLeft)
		s.episodes++
		s.endedSteps += s.maxSteps - e.stepsLeft
		s.totalReturn += e.earned
		e.successor, e.endedWell = outcome.Next, outcome.Goal
		e.restart()
	}
	return step
}

func (e *Env) restart() {
	e.state = e.simulator.sampler.start(&e.stream)
	e.observation, e.stepsLeft, e.earned = e.looks[e.state], e.simulator.maxSteps, 0
}
